import {
  anyOf,
  breachesOf,
  choiceOf,
  defineRequestCheck,
  needed,
  type Repair,
  type Rule,
  type Seen,
} from '../../../faults/define';
import { ASK, assistant, NEXT, text, user } from '../../../faults/examples/requests';
import { identifyServer } from '../../../faults/identify-server';
import { wasAccepted } from '../../../faults/refusals';
import type { RuleChoice } from '../../../model/finding';
import { formatPath, type JsonPath } from '../../../model/json';
import { childrenOf, type Entry } from '../../../wire/entries';
import { responsesAssistantItems } from './assistant-items';
import { responsesFlatTools } from './flat-tools';
import { inputOf } from './input';
import { OPTIONAL_FIELDS, responsesRequiredFields } from './required-fields';
import { responsesTextParts } from './text-parts';

interface Shape {
  what: string;
  /** How servers without a schema validator refuse it. */
  wording: RegExp;
  find(seen: Seen): JsonPath | undefined;
}

/** What a schema validator says, whichever shape is at fault. */
const VALIDATOR =
  /validation errors?\b|Input should be|Input tag|Field required|invalid_union|Invalid type for 'input'|untagged enum/i;

const itemWhere = (seen: Seen, test: (item: Entry) => boolean): JsonPath | undefined =>
  inputOf(seen.body).find(test)?.path;
const firstEdited = (seen: Seen, rule: Rule): JsonPath | undefined => breachesOf(seen, rule)[0]?.path;

/** The first two break the API's own rules. OpenAI tolerates the others. */
const SHAPES: Shape[] = [
  {
    what: 'a text part spelled as in Chat Completions',
    wording: /must be one of 'input_text'|content type: text|Invalid value: 'text'/,
    find: (seen) => firstEdited(seen, responsesTextParts.rule)?.slice(0, -1),
  },
  {
    what: 'a tool nested as in Chat Completions',
    wording: /key 'name' not found|tools\W+\d+\W+name|Failed to parse tools|missing field `name`/,
    find: (seen) => firstEdited(seen, responsesFlatTools.rule)?.slice(0, -1),
  },
  {
    what: 'an item that lacks its type or summary',
    wording: /Cannot determine type of 'item'|\.summary/,
    find: (seen) =>
      itemWhere(seen, ({ value: { role, type, summary } }) =>
        type ? type === 'reasoning' && !summary : role === 'assistant',
      ),
  },
  {
    what: 'an assistant message that is not a full output item',
    wording: /must be (one of )?'output_text'|content type: text|Invalid value: '(input_)?text'|annotations/,
    find: (seen) => firstEdited(seen, responsesAssistantItems.rule)?.slice(0, 2),
  },
  {
    what: 'a tool output with a text part spelled as in Chat Completions',
    wording: /should be 'Input text'/,
    find: (seen) => itemWhere(seen, (item) => childrenOf(item, 'output').some(({ value }) => value.type === 'text')),
  },
  {
    what: 'missing a field that this server requires, or has null for it',
    wording: /but is null|text\.format|\bdetail\b|^Required$|must be one of 'input_text'|content type: /m,
    find: (seen) => firstEdited(seen, responsesRequiredFields.rule),
  },
];

function repairs(seen: Seen): RuleChoice[] {
  const plain = [responsesTextParts.rule, responsesFlatTools.rule];
  // OpenAI refuses the first two shapes, so a server that took them does not look ids up.
  if (!seen.said) return needed(seen, ...plain, ...(wasAccepted(seen.subject) ? [responsesAssistantItems.rule] : []));
  const toOpenAi = /Invalid value: '/.test(seen.said) || identifyServer(seen.subject)?.profile === 'openai';
  if (toOpenAi) return needed(seen, ...plain, [responsesAssistantItems.rule, { ids: false }]);
  // The options are spelled out, so that they count over a profile's narrower ones.
  const required: Repair = [responsesRequiredFields.rule, { fields: [...OPTIONAL_FIELDS] }];
  // The next turn will hold an assistant message, if this one does not.
  const now = needed(seen, ...plain, required);
  // A flattened tool may have a null description, which llama.cpp refuses in turn.
  if (/Failed to parse tools|key 'name'/.test(seen.said)) now.push(choiceOf(required));
  return [...now, choiceOf([responsesAssistantItems.rule, { all: true }])];
}

const DONE = assistant([{ type: 'output_text', text: 'Done' }]);
const LAX = { input: [user([text('Run the tests')]), DONE, NEXT] };

export const responsesLaxShape = defineRequestCheck({
  id: 'responses-lax-shape',
  title: 'An input item or a tool has a shape that the server refuses',
  description:
    'The client writes parts, assistant messages or tools as in Chat Completions, or leaves out fields that OpenAI does not insist on.',
  affects: 'vLLM, llama.cpp, Ollama and LM Studio',
  apis: ['responses'],
  wording: anyOf(VALIDATOR, ...SHAPES.map(({ wording }) => wording)),
  unprompted: true,
  local: true,
  find(seen) {
    const { said } = seen;
    const validated = VALIDATOR.test(said) && /\b(input|tools|text|valid string)\b/.test(said);
    const suspects = said ? SHAPES.filter(({ wording }) => validated || wording.test(said)) : SHAPES.slice(0, 2);
    const found = suspects.flatMap(({ what, find }) => {
      const path = find(seen);
      return path ? [{ path, sentence: `${formatPath(path)} is ${what}` }] : [];
    });
    const [first] = found;
    if (!first) return null;
    const byItem = new Map(found.map(({ path, sentence }) => [path.slice(0, 2).join(), sentence]));
    return { path: first.path, message: `${[...byItem.values()].join('; ')}.`, fix: repairs(seen) };
  },
  examples: {
    Ollama: {
      request: LAX,
      refusal: 'input[0]: unknown content type: text',
      says: 'input[0].content[0] is a text part',
    },
    "vLLM's page of validation errors": {
      request: { ...LAX, tools: [{ type: 'function', function: { name: 'run' } }] },
      refusal:
        "212 validation errors: {'type': 'string_type', 'loc': ('body', 'input', 'str'), 'msg': 'Input should be a valid string'}",
      says: 'tools[0] is a tool nested',
    },
    'LM Studio': {
      request: { input: [ASK], text: { verbosity: 'low' } },
      reply: { status: 400, body: { error: { message: 'Required', param: 'text.format' } } },
      finds: 'error',
    },
    'The same words about an unknown item': {
      request: { input: [ASK, { ...DONE, type: 'message' }, { type: 'agent_message' }] },
      refusal: "Cannot determine type of 'item'",
      finds: null,
    },
  },
});
