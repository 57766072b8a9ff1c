import { expect, it } from 'vitest';
import { serverSaw } from '../../model/capture';
import { headerValue } from '../../model/headers';
import { valueAt } from '../../model/json';
import { rewriteCapture } from '../../pipeline/rewrite-capture';
import { chatTool, refusing } from '../examples/replies';
import { activate } from '../rules';
import { textOf } from '../testing/harness';
import { subjectOf } from '../testing/subjects';
import { isFinal } from './final';
import { leadsOf } from './leads';
import { parsePath } from './paths';

const ASK = { role: 'user', content: 'Run the tests' };
const withSchema = (schema) => ({
  tools: [chatTool('read', { type: 'object' }), chatTool('pods_list', { type: 'object', properties: { to: schema } })],
});
const violation = (loc, msg) => ({ status: 422, body: { detail: [{ type: 'x', loc: ['body', ...loc], msg }] } });

/** The request after each of the leads that the words give. */
function repairs(fields, said, headers = [], api = 'chat') {
  const reply = typeof said === 'string' ? refusing(said) : said;
  const request = api === 'chat' ? { model: 'm', messages: [ASK], ...fields } : fields;
  const subject = subjectOf({ api, headers, request, reply });
  return leadsOf(subject).map(({ step }) => serverSaw(rewriteCapture(subject.capture, activate([step]))));
}

it.each([
  // A field, in any spelling.
  [{ verbosity: 'low' }, 'Option not supported here: verbosity', 'verbosity', undefined],
  [{ top_k: 5 }, 'TopK has no meaning here', 'top_k', undefined],
  [{ parallel_tool_calls: true }, 'Parallel tool calls are unavailable', 'parallel_tool_calls', undefined],
  [{ logit_bias: { 1: 2 } }, 'Le paramètre « logit_bias » est inconnu', 'logit_bias', undefined],
  [{ stream_options: { a_b: 1, c: 2 } }, 'bad value at /stream_options/a_b', 'stream_options', { c: 2 }],
  [{ seed: 7 }, { status: 400, body: { error: { message: 'Nope', param: 'seed' } } }, 'seed', undefined],
  [{ messages: [{ ...ASK, name: 'me' }] }, 'messages -> 0 -> name: rejected', 'messages.0', ASK],
  [{ messages: [{ ...ASK, x_trace: 1 }] }, 'messages.*.x_trace is a mystery', 'messages.0', ASK],
  [{ user: 'u' }, 'The "user" field is reserved', 'user', undefined],
  [{ store: false, user: 'u' }, 'unsupported request field(s): user, store', 'store', undefined],
  [
    { metadata: { user_id: '{}', team: 'a' } },
    "Invalid 'user_id': string does not match pattern.",
    'metadata',
    { team: 'a' },
  ],
  // The value that is asked for.
  [
    { messages: [{ ...ASK, action: { type: 'other' } }] },
    {
      status: 400,
      body: {
        error: {
          message: "Invalid value: 'other'. Supported values are: 'search' and 'open_page'.",
          param: 'messages[0].action.type',
        },
      },
    },
    'messages.0.action.type',
    'search',
  ],
  [{ service_tier: 'flex' }, "service_tier: Input should be 'default' or 'priority'", 'service_tier', 'default'],
  [{ tool_choice: 'required' }, 'tool_choice must be one of none, auto', 'tool_choice', 'auto'],
  [
    { response_format: { type: 'json_schema' } },
    "'response_format.type' must be 'json_object'",
    'response_format.type',
    'json_object',
  ],
  [{ response_format: { type: 'json_schema' } }, 'json_schema is unavailable now', 'response_format', undefined],
  [{ n: 3 }, "'n' must be 1", 'n', 1],
  [{ store: true }, 'Store must be set to false', 'store', false],
  [{}, 'parameter.enable_thinking must be set to false for non-streaming calls', 'enable_thinking', false],
  [{ include: ['a.b', 'c.d'] }, "Unknown value 'c.d'", 'include', ['a.b']],
  [
    { messages: [{ ...ASK, role: 'function' }] },
    'messages[0].role: unknown variant `function`, expected `user` or `assistant`',
    'messages.0.role',
    'user',
  ],
  [
    { safety: [{ kind: 'CIVIC_1' }, { kind: 'HATE_1' }] },
    "Invalid value at 'safety[0].kind'",
    'safety',
    [{ kind: 'HATE_1' }],
  ],
  // A bound.
  [withSchema({}), "Invalid 'tools': array too long. Expected an array with maximum length 1.", 'tools.1', undefined],
  [{ max_tokens: 32000 }, 'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]', 'max_tokens', 8192],
  [{ top_p: 1 }, 'top_p must be less than 1', 'top_p', 0.99],
  [{ top_k: -1 }, violation(['top_k'], 'Input should be greater than or equal to 1'), 'top_k', 1],
  [{ max_tokens: 9000 }, 'max_tokens参数非法：限制数值范围[1,4095]', 'max_tokens', 4095],
  [{ stop: ['a', 'b', 'c'] }, "'stop' : maximum number of items is 2", 'stop', ['a', 'b']],
  // A type, a name, and what is missing.
  [
    { stop: 'END' },
    'json: cannot unmarshal string into Go struct field Request.stop of type []string',
    'stop',
    ['END'],
  ],
  [{ seed: '7' }, violation(['seed'], 'Input should be a valid integer'), 'seed', 7],
  [
    { messages: [{ ...ASK, content: [{ type: 'text', text: 'Hi' }] }] },
    "'messages.0.content' must be a string",
    'messages.0.content',
    'Hi',
  ],
  [{ seed: 7 }, 'seed is obsolete, use `random_seed`', 'random_seed', 7],
  [{ logprobs: null }, 'logprobs: invalid type: null', 'logprobs', undefined],
  [
    { messages: [ASK, { role: 'assistant' }] },
    violation(['messages', 1, 'content'], 'Field required'),
    'messages.1.content',
    '',
  ],
  [{}, 'missing field `max_tokens`', 'max_tokens', 4096],
  [{}, 'messages[0]: missing field `status`', 'messages.0.status', 'completed'],
  [{}, 'It is missing `messages.status` parameter', 'messages.0.status', 'completed'],
  [
    { messages: [{ ...ASK, content: { text: 'Hi' } }] },
    "'messages.[0].content': expected a string",
    'messages.0.content',
    'Hi',
  ],
  [
    { messages: [{ ...ASK, role: 'ai' }] },
    'No role "ai". Allowed roles are "user" or "assistant"',
    'messages.0.role',
    'assistant',
  ],
  [{ max_tokens: 9000 }, 'We cannot write 9000 tokens, only up to 4000', 'max_tokens', 4000],
  // A block, a schema keyword and a tool.
  [
    { messages: [{ ...ASK, content: [{ type: 'input_chart', bars: 3 }] }] },
    'Was ist input_chart?',
    'messages.0.content',
    '[input_chart] {"bars":3}',
  ],
  [
    withSchema({ type: 'array', uniqueItems: true }),
    'cannot compile unique_items in the grammar',
    'tools.1.function.parameters.properties.to.uniqueItems',
    undefined,
  ],
  [
    withSchema({ type: 'string', minLength: 1 }),
    'Unable to submit request because one or more schemas specified unsupported field min_length.',
    'tools.1.function.parameters.properties.to',
    { type: 'string', description: '(minLength: 1)' },
  ],
  [
    withSchema({ type: 'string', $schema: 'x', title: 'To', maxLength: 3 }),
    `Unsupported JSON schema fields: {'$schema', 'title'} in {"maxLength": 3}`,
    'tools.1.function.parameters.properties.to',
    { type: 'string', maxLength: 3 },
  ],
  [
    withSchema({ type: 'string', enum: ['', 'a'] }),
    'tools[1].function.parameters.properties.to.enum[0]: cannot be empty',
    'tools.1.function.parameters.properties.to.enum',
    ['a'],
  ],
  [withSchema({ type: 'array' }), 'pods_list: no', 'tools.1.function.parameters.properties.to.items', {}],
  [withSchema({ type: 'string' }), 'pods_list: no', 'tools.1', undefined],
  [withSchema({ type: 'string' }), 'tools[1] is bad', 'tools.1', undefined],
])('repairs %j after %j', (fields, said, path, value) => {
  const [first] = repairs(fields, said);
  expect(valueAt(JSON.parse(textOf(first)), parsePath(path))).toEqual(value);
});

const answered = (functionResponse, role = 'user') => ({
  contents: [
    { role: 'model', parts: [{ functionCall: { name: 'read', args: {} } }] },
    { role, parts: [{ functionResponse: { name: 'read', response: { id: 4 }, ...functionResponse } }] },
  ],
});
const RESULT = 'contents.1.parts.0.functionResponse';
const IN_PARTS = { messages: [{ ...ASK, content: ['One', 'Two'].map((text) => ({ type: 'text', text })) }] };

it.each([
  [
    'responses',
    { input: '[1]' },
    'input must be an array',
    'input',
    [{ role: 'user', content: [{ type: 'input_text', text: '[1]' }] }],
  ],
  [
    'responses',
    { input: [{ role: 'assistant', content: 'Done' }] },
    'input[0].content: expected a list',
    'input.0.content',
    [{ type: 'output_text', text: 'Done' }],
  ],
  [
    'anthropic',
    { system: 'Be brief', messages: [ASK] },
    'system must be a list',
    'system',
    [{ type: 'text', text: 'Be brief' }],
  ],
  ['anthropic', IN_PARTS, 'Cannot build a Turn from Array value', 'messages.0.content', 'One\n\nTwo'],
  ['chat', IN_PARTS, "Mismatch at '/messages/0/content', 'array' not in 'string'", 'messages.0.content', 'One\n\nTwo'],
  [
    'responses',
    { input: [ASK, { type: 'web_search_call', status: 'completed' }] },
    'input[1].id is required',
    'input.1.role',
    'assistant',
  ],
  [
    'responses',
    { input: [ASK, { type: 'function_call', call_id: 'a', name: 'run', arguments: '{"a":"long"}' }] },
    "Invalid 'input[1].arguments': string too long",
    'input.1.arguments',
    '{}',
  ],
  [
    'gemini',
    answered({}, 'function'),
    "No role 'function' here. Use a valid role: MODEL, USER.",
    'contents.1.role',
    'user',
  ],
  [
    'gemini',
    answered({ id: 'a' }),
    `Unknown name "id" at 'contents[1].parts[0].function_response'`,
    RESULT,
    { name: 'read', response: { id: 4 } },
  ],
  [
    'gemini',
    answered({ response: ['a.txt'] }),
    `"response" at 'contents[1].parts[0].function_response': cannot start list`,
    `${RESULT}.response`,
    { output: ['a.txt'] },
  ],
])('keeps to the shapes of %s in %j after %j', (api, request, said, path, value) => {
  const [first] = repairs(request, said, [], api);
  expect(valueAt(JSON.parse(textOf(first)), parsePath(path))).toEqual(value);
});

it.each([
  ['messages[0].content: unknown variant `tool_reference`, expected `text` at line 1 column 412', ['tool_reference']],
  ['unknown content type: chart', ['chart']],
  ['Unexpected block tool_reference. Supported values are: chart, text', ['tool_reference']],
  ["Input tag 'server_tool_use' does not match", ['server_tool_use', 'web_search_tool_result']],
  ['Unexpected item type in content.', ['server_tool_use', 'web_search_tool_result', 'tool_reference', 'chart']],
  ['The chart of our services is down', undefined],
])('after %j, turns %j into text', (said, types) => {
  const calls = [
    { type: 'server_tool_use', id: 's', name: 'web_search', input: {} },
    { type: 'web_search_tool_result', tool_use_id: 's', content: [] },
    { type: 'tool_use', id: 'a', name: 'find', input: {} },
  ];
  const result = { type: 'tool_result', tool_use_id: 'a', content: [{ type: 'tool_reference', tool_name: 'Fetch' }] };
  const messages = [ASK, { role: 'assistant', content: calls }, { role: 'user', content: [result, { type: 'chart' }] }];
  const [first] = leadsOf(subjectOf({ api: 'anthropic', request: { messages }, reply: refusing(said) }));
  expect(first?.step.options.types).toEqual(types);
});

it('drops a header that is named, and never a credential', () => {
  const headers = [
    ['X-Fast-Lane', '1'],
    ['X-Api-Key', 'k'],
  ];
  const [first, ...rest] = repairs({}, 'x-fast-lane and x-api-key are not understood', headers);
  expect([headerValue(first.headers, 'x-fast-lane'), headerValue(first.headers, 'x-api-key'), rest]).toEqual([
    undefined,
    'k',
    [],
  ]);
});

it.each([
  [{}, "'model' must be 'large'"],
  [{ stream: true }, "'stream' must be set to false"],
  [{}, 'messages[0].content: at most 4 characters'],
  [
    { messages: [ASK, { role: 'assistant', content: [{ type: 'thinking', thinking: 'Hm' }] }] },
    "Invalid value: 'thinking'. Supported values are: 'text' and 'file'.",
  ],
  [{ max_tokens: 900 }, 'max_tokens should be at least 16, got 3'],
  [{ previous_response_id: 'r' }, 'previous_response_id is unknown'],
  [withSchema({}), 'While executing at line 3:\n...{% if tools[0].type %}\nError: No builtins'],
  [{ user: 'u', store: true }, 'This user cannot reach the store'],
])('leaves %j alone after %j', (fields, said) => expect(repairs(fields, said)).toEqual([]));

it.each([
  [401, 'temperature is not allowed'],
  [402, 'max_tokens is more than you can afford'],
  [403, 'tools are not allowed'],
  [429, 'max_tokens is too high for now'],
  [504, ''],
  [400, 'API key not valid.'],
  [400, 'Your credit balance is too low'],
  [500, 'Request timed out'],
  [400, "This model's maximum context length is 8192 tokens. Lower max_tokens."],
  [400, 'The response was filtered due to the prompt triggering our content management policy'],
  [400, 'max_tokens must be at least 1, got -40.'],
  [404, 'The model `m` does not exist'],
])('takes %i %j as final', (status, said) => {
  expect(isFinal(subjectOf({ api: 'chat', request: { messages: [ASK] }, reply: refusing(said, status) }))).toBe(true);
});

it.each([
  "Invalid schema for function 'create_payment': array schema missing items.",
  "Invalid schema for function 'run': In context=('properties', 'quota'), array schema missing items.",
  'tools[0].function_declarations[0].parameters.properties[rate_limit].items: missing field.',
])('does not take a name in a tool for the cause: %s', (said) => {
  const request = { messages: [ASK], tools: [chatTool('create_payment'), chatTool('run')] };
  expect(isFinal(subjectOf({ api: 'chat', request, reply: refusing(said) }))).toBe(false);
});

it('never leads to text in the place of a sealed summary of the conversation', () => {
  const request = { input: [{ type: 'compaction', encrypted_content: 'gAAAAB' }, ASK] };
  expect(repairs(request, "Unsupported item type: 'compaction'", [], 'responses')).toEqual([]);
});

it('takes no advice on another matter for the new name of a field', () => {
  const said = "'stop' is not supported. Use 'max_completion_tokens' to limit the output.";
  expect(
    repairs({ stop: ['END'] }, said)
      .map(textOf)
      .join(),
  ).not.toContain('max_completion_tokens');
});
