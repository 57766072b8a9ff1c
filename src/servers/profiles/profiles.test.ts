import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeCapture } from '../../apis';
import { recordedRequests } from '../../apis/testing/corpus';
import { requestOf } from '../../faults/examples/constraints';
import { exampleCapture } from '../../faults/examples/exchange';
import { identifyServer } from '../../faults/identify-server';
import { MODEL_APIS } from '../../faults/rule';
import { activate } from '../../faults/rules';
import { textOf } from '../../faults/testing/harness';
import { soundHistory } from '../../faults/testing/histories';
import { serverSaw } from '../../model/capture';
import { rewriteCapture } from '../../pipeline/rewrite-capture';
import { profiles } from '.';

function under(id, api, request, url?) {
  const rules = activate(profiles.find((profile) => profile.id === id).rules);
  const result = rewriteCapture(exampleCapture(api, { request, url }), rules);
  expect(result.notes).toEqual([]);
  return result;
}

it.each(profiles)('each line of $id names a rule once, with its reason and its source', ({ lines, rules }) => {
  expect(activate(rules).filter(({ rule }) => !rule.manual)).toHaveLength(lines.length);
  for (const { rule, scope } of activate(rules).filter(({ scope }) => scope)) {
    expect(rule.request).toBeDefined();
    expect(rule.apis).toEqual(expect.arrayContaining(scope.apis ?? []));
  }
  for (const { why, source } of lines) {
    expect(why).toMatch(/\.$/);
    expect(source).toMatch(/^(https:\/\/\S+|[\w.-]+\/[\w.-]+(#\d+|:\S+))$/);
  }
});

const ask = { role: 'user', content: 'Run the tests' };
const called = (more?) => ({ type: 'function_call', call_id: 'a', name: 'run', arguments: '{}', ...more });
const output = (text) => ({ type: 'function_call_output', call_id: 'a', output: text });
const sealed = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'gAAAAB' };
const used = { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'run', input: {} }] };
const answered = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: 'passed' }] };
const running = { role: 'user', content: [{ ...answered.content[0], status: 'running' }] };
const said = { role: 'assistant', content: 'Done' };
const step = [called({ id: 'fc_a' }), output('passed')];
const image = { type: 'input_image', image_url: 'data:,' };
const unsigned = [
  ask,
  { role: 'assistant', tool_calls: [{ id: 'a', type: 'function', function: { name: 'run', arguments: '{}' } }] },
  { role: 'tool', tool_call_id: 'a', content: 'passed' },
];
const declared = (to, more?) => ({
  tools: [{ functionDeclarations: [{ name: 'run', parameters: { type: 'object', properties: { to }, ...more } }] }],
});
const written = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done' }] };
const calls = (id, more?) => ({ role: 'model', parts: [{ functionCall: { id, name: 'run', args: {} }, ...more }] });
const signedCall = calls('a', { thoughtSignature: 'c2ln' });
const answers = (...all) => ({
  role: 'user',
  parts: all.map((more) => ({ functionResponse: { id: 'a', name: 'run', response: {}, ...more } })),
});
const hosted = (...types) => ({ input: 'Hi', tools: types.map((type) => ({ type })) });

it.each([
  ['kimi', 'tools in a system message', 'chat', { messages: [ask, { role: 'system', tools: [{ type: 'function' }] }] }],
  ['kimi', 'partial mode', 'chat', { messages: [ask, { role: 'assistant', name: 'Bob', content: '', partial: true }] }],
  ['gemini', 'its own store', 'gemini', { contents: [{ role: 'user', parts: [{ text: 'Hi' }] }], store: false }],
  ['mistral', 'a cache key', 'chat', { messages: [ask], prompt_cache_key: 's1' }],
  [
    'mistral',
    'the user twice, then the system',
    'chat',
    { messages: [ask, ask, { role: 'system', content: 'Be quick.' }] },
  ],
  ['mistral', 'a prefix', 'chat', { messages: [ask, { role: 'assistant', content: 'I', prefix: true }] }],
  [
    'mistral',
    'signed thinking',
    'chat',
    {
      messages: [
        ask,
        {
          role: 'assistant',
          content: [
            { type: 'thinking', thinking: [{ type: 'text', text: 'Hm' }], signature: 'c2ln' },
            { type: 'text', text: 'Done' },
          ],
        },
        ask,
      ],
    },
  ],
  ['sglang', 'a freeform tool', 'responses', { input: 'Hi', tools: [{ type: 'custom', name: 'patch' }] }],
  ['sglang', 'the developer in Responses', 'responses', { input: [{ role: 'developer', content: 'Be quick.' }, ask] }],
  ['ollama', 'an output with no call id', 'responses', { input: [ask, { ...output('Done'), call_id: undefined }] }],
  ['openai', 'no schema', 'chat', { messages: [ask], tools: [{ type: 'function', function: { name: 'now' } }] }],
  ['lm-studio', 'MCP tools', 'responses', hosted('mcp')],
  ['ollama', 'the tools that it runs', 'responses', hosted('web_search', 'tool_search')],
  ['vllm', 'the tools that it runs', 'responses', hosted('web_search_preview', 'code_interpreter', 'mcp')],
  ['llama.cpp', 'a tool that we do not know', 'responses', hosted('telescope')],
  [
    'anthropic',
    'an effort in a system message',
    'anthropic',
    { messages: [ask, { role: 'system', output_config: { effort: 'max' } }] },
  ],
  [
    'anthropic',
    'a thread',
    'anthropic',
    { thread: { type: 'continue', previous_message_id: 'msg_a' }, messages: [answered] },
  ],
  [
    'anthropic',
    'a compaction block',
    'anthropic',
    {
      thinking: { type: 'enabled', budget_tokens: 2000 },
      messages: [
        {
          role: 'assistant',
          content: [
            { type: 'compaction', content: 'So far' },
            { type: 'thinking', thinking: 'Hm', signature: 'c2ln' },
            ...used.content,
          ],
        },
        answered,
      ],
    },
  ],
  [
    'openai',
    'reasoning before an unknown item',
    'responses',
    { input: [ask, sealed, { type: 'telescope_view', id: 'tv_1' }] },
  ],
  [
    'openai',
    'a running call',
    'responses',
    { input: [ask, called({ async: true }), { role: 'assistant', content: 'Started.' }, ask] },
  ],
  [
    'openai',
    'a late and a second result',
    'responses',
    { input: [ask, called(), ask, output('half'), ask, output('all')] },
  ],
  ['openai', 'a reference with no type', 'responses', { input: [ask, sealed, { id: 'fc_1' }, output('passed')] }],
  ['openai', 'a text completion', 'chat', { model: 'davinci-002', prompt: 'Once', max_tokens: 8 }],
  ['openai', 'max_tokens on an older model', 'chat', { model: 'gpt-4o', messages: [ask], max_tokens: 8 }],
  [
    'deepseek',
    'no effort, and so no reasoning',
    'responses',
    { reasoning: { effort: 'none' }, input: [ask, called(), output('passed')] },
  ],
  [
    'deepseek',
    'the developer in Responses',
    'responses',
    { input: [{ role: 'developer', content: 'Be quick.' }, ask] },
  ],
  [
    'deepseek',
    'a system message in Messages',
    'anthropic',
    { messages: [ask, { role: 'system', content: 'Be quick.' }] },
  ],
  ['deepseek', 'a conversation without tools', 'chat', { messages: [ask, said, ask] }],
  ['anthropic', 'a later result of a running call', 'anthropic', { messages: [ask, used, running, said, answered] }],
  [
    'anthropic',
    'a paused turn',
    'anthropic',
    {
      resumption: { type: 'enabled', token: 't' },
      messages: [ask, { role: 'assistant', content: ['So far ', '\n'].map((text) => ({ type: 'text', text })) }],
    },
  ],
  ['gemini', 'an unsigned call of an earlier turn', 'chat', { messages: [...unsigned, said, ask] }],
  ['gemini', 'an unsigned call to Gemini 2.5', 'chat', { model: 'gemini-2.5-pro', messages: unsigned }],
  ['gemini', 'a schema in snake case', 'gemini', declared({ any_of: [{ type: 'string', max_length: 3 }] })],
  ['openai', 'a request that stores nothing', 'responses', { model: 'gpt-5', store: false, input: 'Hi' }],
  ['openai', 'the call of a model that never reasons', 'responses', { model: 'gpt-4.1', input: [ask, ...step] }],
  ['openai', 'a call made with no effort', 'responses', { reasoning: { effort: 'none' }, input: [ask, ...step] }],
  [
    'openai',
    'a step without reasoning, behind one with it',
    'responses',
    { input: [ask, sealed, { ...said, id: 'msg_a' }, ask, ...step] },
  ],
  ['vllm', 'a plain message and a text setting', 'responses', { input: [ask, said, ask], text: { verbosity: 'low' } }],
  ['llama.cpp', 'an image with no detail', 'responses', { input: [{ role: 'user', content: [image] }] }],
  ['lm-studio', 'a plain message', 'responses', { input: [ask, said, { role: 'user', content: [image] }] }],
  ['lm-studio', 'no schema', 'chat', { messages: [ask], tools: [{ type: 'function', function: { name: 'now' } }] }],
  [
    'kimi',
    'a turn without a call',
    'chat',
    { tools: [{ type: 'function', function: { name: 'run' } }], messages: [ask, said, ask] },
  ],
  ['vllm', 'its own nulls', 'responses', { input: [ask, called({ status: null }), { ...output('passed'), id: null }] }],
  ['ollama', 'a message with no id', 'responses', { input: [ask, written, ask] }],
  ['llama.cpp', 'a message with no id', 'responses', { input: [ask, written, ask] }],
  ['gemini', 'a turn in several chunks', 'gemini', { contents: [signedCall, calls('b'), answers({}, { id: 'b' })] }],
  ['vllm', 'tools in a system message', 'chat', { messages: [ask, { role: 'system', tools: [{ type: 'function' }] }] }],
  ['vllm', 'an empty list of tools in Responses', 'responses', { input: 'Hi', tools: [], tool_choice: 'auto' }],
  [
    'sglang',
    'a later system message in Messages',
    'anthropic',
    { messages: [ask, { role: 'system', content: 'Go.' }] },
  ],
  [
    'mistral',
    'the user after a tool on a new model',
    'chat',
    { model: 'mistral-small-latest', messages: [...unsigned, ask] },
  ],
  [
    'deepseek',
    'a reference to a deferred tool',
    'anthropic',
    {
      thinking: { type: 'disabled' },
      messages: [
        ask,
        used,
        {
          role: 'user',
          content: [{ ...answered.content[0], content: [{ type: 'tool_reference', tool_name: 'run' }] }],
        },
      ],
    },
  ],
  ['gemini', 'a call that goes on', 'gemini', { contents: [signedCall, answers({ willContinue: true }), answers({})] }],
])('%s keeps %s', (id, _, api, request) => {
  expect(JSON.parse(textOf(serverSaw(under(id, api, request))))).toEqual(request);
});

it('gemini gets a stand-in for a signature where it checks one', () => {
  const { changes } = under('gemini', 'chat', { model: 'gemini-3-pro', messages: [...unsigned, ...unsigned] });
  expect(changes).toMatchObject([
    { rule: 'fill-missing-signatures', places: [expect.stringContaining('messages[4]')] },
  ]);
});

it('a schema in snake case keeps its meaning when gemini gets it as JSON Schema', () => {
  const request = declared({ any_of: [{ type: 'STRING', max_length: '3' }] }, { additionalProperties: false });
  const [{ functionDeclarations }] = JSON.parse(textOf(serverSaw(under('gemini', 'gemini', request)))).tools;
  expect(functionDeclarations[0].parametersJsonSchema.properties.to).toEqual({
    anyOf: [{ type: 'string', maxLength: 3 }],
  });
});

it.each(['sglang', 'deepseek'])('%s gets the developer as the system in Chat Completions', (id) => {
  const request = { messages: [{ role: 'developer', content: 'Be quick.' }, ask] };
  expect(JSON.parse(textOf(serverSaw(under(id, 'chat', request)))).messages[0].role).toBe('system');
});

it('mistral gets short ids and a turn between a tool and the user, on any other model', () => {
  const { changes } = under('mistral', 'chat', { model: 'codestral-latest', messages: [...unsigned, ask] });
  expect(changes.map(({ rule }) => rule).sort()).toEqual(['alternate-roles', 'hash-tool-ids']);
});

it.each([
  ['sglang', 'responses', { input: [ask, called(), output([image])] }],
  [
    'lm-studio',
    'chat',
    {
      messages: [
        ...unsigned.slice(0, 2),
        { ...unsigned[2], content: [{ type: 'image_url', image_url: { url: 'data:,' } }] },
      ],
    },
  ],
])("%s gets a tool's image from the user", (id, api, request) => {
  expect(under(id, api, request).changes).toMatchObject([{ rule: 'move-tool-images' }]);
});

it.each(['ollama', 'vllm'])('%s gets reasoning under the name that it reads, and nothing else changes', (id) => {
  const sent = (fields) => {
    const request = { messages: [ask, { role: 'assistant', content: 'Done', ...fields }, ask] };
    return under(id, 'chat', request);
  };
  const [, restored] = JSON.parse(textOf(serverSaw(sent({ reasoning_content: 'Hm' })))).messages;
  expect(restored).toMatchObject({ reasoning: 'Hm', reasoning_content: 'Hm' });
  expect(sent({ reasoning: 'Hm', reasoning_content: 'Hm' }).changes).toEqual([]);
});

/** Recordings whose address does not tell their server. */
const BEHIND = { crusoe: 'vllm', lmstudio: 'lm-studio', vertex: 'gemini', ollama: 'ollama' };

const accepted = recordedRequests().flatMap(({ name, api, url, status, body }) => {
  const identified = identifyServer(decodeCapture(exampleCapture(api, { url, request: body })));
  const own = BEHIND[name.split('-')[0]] ?? identified?.profile;
  return status === 200 && own ? [{ name, own, api, url, body }] : [];
});

it.skipIf(accepted.length === 0)('no profile changes a recorded request that its own server accepted', () => {
  const changed = accepted.flatMap(({ name, own, api, url, body }) =>
    under(own, api, body, url).changes.map(({ rule, places }) => `${name}: ${rule} at ${places}`),
  );
  expect(changed.join('\n')).toBe('');
});

/** Every object of the API's own in a request, as opposed to the user's data. */
function objectsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  const own = Object.entries(value).filter(
    ([key, member]) => !/^(args|arguments|response)$/.test(key) && !(key === 'input' && !Array.isArray(member)),
  );
  return [...(Array.isArray(value) ? [] : [value]), ...own.flatMap(([, member]) => objectsIn(member))];
}

describe.each(MODEL_APIS)('in any sound %s request', (api) => {
  const survives = (plant) =>
    fc.assert(
      fc.property(soundHistory, fc.nat(), fc.constantFrom(...profiles.map(({ id }) => id)), (sketch, pick, id) => {
        const request = requestOf(api, sketch);
        plant(request, (list) => list[pick % list.length]);
        expect(textOf(serverSaw(under(id, api, request)))).toContain('"novelty":{"kept":7}');
      }),
      { numRuns: 120, seed: 12, includeErrorInReport: true },
    );

  it('an unknown field survives every profile', () =>
    survives((request, oneOf) => Object.assign(oneOf(objectsIn(request)), { novelty: { kept: 7 } })));

  it('an unknown item, message or block survives every profile', () =>
    survives((request, oneOf) => {
      const history = request.messages ?? request.input ?? request.contents;
      const blocks = history.map(({ content, parts }) => content ?? parts).filter(Array.isArray);
      const [list, at] = oneOf(
        [history, ...blocks].flatMap((each) => [...each.keys(), each.length].map((at) => [each, at])),
      );
      const tag = list === history && !request.input ? { role: 'critic' } : { type: 'novel' };
      list.splice(at, 0, { ...tag, novelty: { kept: 7 } });
    }));
});
