import { declaring, defineToolConstraint, objectOf } from '../define';

export const describeTools = defineToolConstraint({
  id: 'describe-tools',
  title: 'Give each tool a description',
  description: 'Bedrock and some chat templates need one. A tool that has none is described by its name.',
  fit: (_, { name, description }) => (description || !name ? {} : { description: name }),
  what: () => 'has no description',
  finding: {
    id: 'tool-description-missing',
    title: 'A tool has no description',
    description: 'The APIs allow that, but not every server does.',
    wording:
      /(tool|function).{0,80}description.{0,120}(required|missing|empty|(greater than or equal to|at least|min length:) 1|valid string)|(missing|required|no attribute) .{0,30}description/i,
  },
  examples: {
    'A tool with only a name': {
      prompt: declaring(objectOf({})),
      becomes: declaring(objectOf({}), { description: 'run' }),
      refusal:
        "Value '' at 'toolConfig.tools.1.member.toolSpec.description' failed to satisfy constraint: Member must have length greater than or equal to 1",
    },
  },
});
