import { declaring, defineToolConstraint, objectOf } from '../define';

const open = objectOf({ path: { type: 'string' } });

export const loosenStrictTools = defineToolConstraint({
  id: 'loosen-strict-tools',
  title: 'Switch strict mode off for tools',
  description:
    'A strict tool needs a schema in which every object is closed and every property is required. This declares it as not strict, so the server no longer holds the arguments to the schema.',
  apis: ['chat', 'responses', 'anthropic', 'bedrock'],
  fit: (_, { strict }) => (strict ? { strict: false } : {}),
  what: () => 'is strict',
  loses: 'The arguments are no longer held to the schema.',
  finding: {
    id: 'strict-tool-refused',
    title: 'A strict tool whose schema does not fit strict mode',
    description: 'Some clients mark every tool as strict, whatever its schema.',
    wording:
      /'(additionalProperties|required)' (is required to be supplied|must be explicitly set)|too many strict tools|strict (mode|tools?|function).{0,60}(not supported|requires)|does not support strict|compiled grammar is too large/i,
  },
  examples: {
    'An open object': {
      prompt: declaring(open, { strict: true }),
      becomes: declaring(open, { strict: false }),
      refusal:
        "Invalid schema for function 'run': In context=(), 'additionalProperties' is required to be supplied and to be false.",
    },
  },
});
