import { z } from 'zod';
import { type Generation, mapParts, type Prompt } from '../../model/prompt';
import { anyOf, blame, defineConstraint, objectOf, type Repair, type Rule, type Seen } from '../define';
import { complaintOf } from '../refusals/wishes';
import { ASK, functionTool, result, tool, user } from '../support/sketch';

const options = z.object({
  keep: z
    .enum(['schema', 'mode', 'nothing'])
    .default('nothing')
    .describe('What the server is still asked for: the schema without `strict`, any JSON, or nothing.'),
  besideTools: z.boolean().default(false).describe('Only in a request that declares tools.'),
});

const FIELDS = ['response_format', 'text', 'output_config', 'output_format', 'generationConfig', 'format'];

/** Servers look for the word in the history, and not in the API's own field for instructions. */
function lacksTheWord({ messages }: Prompt): boolean {
  const texts = messages.flatMap(({ parts }) => parts.filter((part) => part.kind === 'text'));
  return texts.length > 0 && !texts.some(({ text }) => /json/i.test(text));
}

/** The words go behind the first text of the history, which is the same on every turn. */
function inWords(prompt: Prompt, output: Generation['output']): Prompt {
  const { schema } = prompt.generation.output ?? {};
  const words = `Give your final answer as JSON alone${schema ? `, in this schema: ${JSON.stringify(schema)}` : '.'}`;
  const host = prompt.messages.flatMap(({ parts }) => parts).find(({ kind }) => kind === 'text');
  const told = mapParts(prompt, (part) =>
    part === host && part.kind === 'text' ? { ...part, text: `${part.text}\n\n${words}` } : part,
  );
  const messages = host ? told.messages : [...prompt.messages, user(words)];
  return { ...prompt, messages, generation: { ...prompt.generation, output } };
}

/** The steps that the words allow, the mildest first. Each spells out `keep`, so that it overrides an earlier one. */
function stepsFor({ said, prompt }: Seen, rule: Rule): Repair[] {
  if (prompt.tools.length > 0 && /\btools?\b|function.call/i.test(said))
    return [[rule, { keep: 'nothing', besideTools: true }]];
  const strict: Repair[] = /schema for|strict|additionalProperties/i.test(said) ? [[rule, { keep: 'schema' }]] : [];
  const all: Repair = [rule, { keep: 'nothing', besideTools: false }];
  const mode: Repair = [rule, { keep: 'mode' }];
  if (/json_schema|\bword\b/.test(complaintOf(said))) return [...strict, mode];
  return [...strict, ...(prompt.generation.output?.schema && /json_object/.test(said) ? [mode] : []), all];
}

const schema = objectOf({ passed: { type: 'boolean' } });
const TOLD = user(`Run the tests\n\nGive your final answer as JSON alone, in this schema: ${JSON.stringify(schema)}`);
const tools = [functionTool('run')];

export const describeOutputFormat = defineConstraint({
  id: 'describe-output-format',
  title: 'Ask for JSON in words',
  description:
    'For a server that cannot hold a reply to JSON or to a schema, or not beside tools: the setting goes, and the prompt asks for the same in words.',
  group: 'Request fields',
  apis: ['chat', 'responses', 'anthropic', 'gemini', 'ollama'],
  loses: 'The server no longer enforces the format of the reply.',
  options,
  find(prompt, { body, options: { keep, besideTools } }) {
    const { output } = prompt.generation;
    if (!output || (besideTools && prompt.tools.length === 0) || (keep === 'schema' && !output.strict)) return [];
    if (keep === 'mode' && !output.schema && !lacksTheWord(prompt)) return [];
    const what = `asks for JSON${output.schema ? ` in a ${output.strict ? 'strict ' : ''}schema` : ''}`;
    return [
      { path: FIELDS.filter((field) => body[field]).slice(0, 1), what: besideTools ? `${what} beside tools` : what },
    ];
  },
  repair(prompt, _, { options: { keep } }) {
    if (keep !== 'schema') return inWords(prompt, keep === 'mode' ? {} : undefined);
    return { ...prompt, generation: { ...prompt.generation, output: { ...prompt.generation.output, strict: false } } };
  },
  finding: {
    id: 'output-format-refused',
    title: 'The server cannot hold the reply to JSON in this way',
    description: 'Structured output is missing from many servers, limited to plain JSON, or not allowed beside tools.',
    affects: 'Gemini and Groq beside tools, DeepSeek, and smaller servers',
    wording: anyOf(
      /response.?(format|mime|(json.?)?schema)|text\.format|output_(config\.)?format/,
      /json.mode|json_(object|schema)|structured.output|controlled generation/,
    ),
    find: (seen, rule) =>
      stepsFor(seen, rule)
        .map((step) => blame(seen, [step], { because: 'which this server does not take' }))
        .find(Boolean) ?? null,
  },
  examples: {
    'A schema beside tools': {
      options: { besideTools: true },
      prompt: { messages: [ASK], tools, generation: { output: { schema } } },
      becomes: { messages: [TOLD], tools },
      refusal: "Function calling with a response mime type: 'application/json' is unsupported",
    },
    'A history without text': {
      apis: ['responses'],
      prompt: { messages: [tool(result('a'))], generation: { output: {} } },
      becomes: [tool(result('a')), user('Give your final answer as JSON alone.')],
    },
    'A server that has JSON mode and no schemas': {
      apis: ['chat', 'responses'],
      options: { keep: 'mode' },
      prompt: { messages: [ASK], generation: { output: { schema } } },
      becomes: { messages: [TOLD], generation: { output: {} } },
      refusal: 'This model does not support response format `json_schema`.',
    },
  },
});
