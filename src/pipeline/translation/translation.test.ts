import { describe, expect, it } from 'vitest';
import { apiOfUrl, readPrompt, writeRequest } from '../../apis';
import { chatChunks, decoded, outline, sse } from '../../apis/testing/replies';
import { activate } from '../../faults/rules';
import { NO_RECALL } from '../../model/decoded';
import { headerValue } from '../../model/headers';
import { Recent } from '../../model/recent';
import { SERVER_APIS } from '../../model/server';
import { ASK, bridge, called, HOST, SCHEMA, said, streamOf, thought, wholeAsk } from './testing/bridge';
import { readWithSdk } from './testing/sdks';

const directions = SERVER_APIS.flatMap((from) => SERVER_APIS.filter((to) => to !== from).map((to) => [from, to]));
const user = { role: 'user', content: 'Go.' };

/** What each kind of server sends in a turn with reasoning, and wants back. */
const TURNS = {
  chat: [thought('Hm.'), said('Reading.'), called('read')],
  responses: [
    thought('Hm.', { form: 'summary', itemId: 'rs_1', encrypted: 'c2VhbA==' }),
    said('Reading.'),
    called('read'),
  ],
  anthropic: [
    thought('Hm.', { signature: 'c2lnbg==' }),
    thought('', { form: 'encrypted', encrypted: 'c2VhbA==' }),
    said('Reading.'),
    called('read'),
  ],
  gemini: [thought('Hm.'), said('Reading.'), called('read', '{}', { signature: 'c2lnbg==' }), called('list')],
  ollama: [thought('Hm.'), said('Reading.'), called('read')],
};

const essence = (parts) =>
  parts.map(({ kind, text, name, arguments: args, signature, encrypted }) => [
    kind,
    text ?? name,
    args,
    signature,
    encrypted,
  ]);

/** The next request of a client that sends back these blocks, with a result for each call. */
function nextTurn(api, blocks) {
  const first = readPrompt(api, ASK[api], '');
  const parts = blocks.map((block) => ({ ...block, path: [] }));
  const results = blocks
    .filter(({ kind }) => kind === 'tool_call')
    .map(({ callId, name }) => ({
      kind: 'tool_result',
      type: 'tool',
      text: 'ok',
      callId,
      name,
      sources: [],
      path: [],
    }));
  const turns = [
    { role: 'assistant', parts, path: [] },
    { role: 'tool', parts: results, path: [] },
  ];
  return writeRequest(api, { ...first, messages: [...first.messages, ...turns] }).body;
}

const assistantIn = (api, { sent, out }) =>
  readPrompt(api, sent, out.url).messages.find(({ role }) => role === 'assistant').parts;

describe.each(directions)('from %s to %s', (from, to) => {
  const served = streamOf(to, TURNS[to]);
  const wanted = essence(decoded(to, served).reply.choices[0].blocks);

  it('gives the blocks in order, streamed or whole', () => {
    for (const options of [{}, wholeAsk(from)]) {
      const { blocks, usage, terminated } = bridge(from, to, options).reply(served);
      const worded = (list) => outline(list.filter(({ kind, text }) => kind === 'tool_call' || text));
      expect(worded(blocks)).toEqual(worded(TURNS[to]));
      expect({ usage, terminated }).toMatchObject({ usage: { input: 10, output: 5 }, terminated: true });
    }
  });

  it('keeps a long integer in arguments exact', () => {
    const calling = streamOf(to, [called('read', '{"n":12345678901234567891}')]);
    for (const options of [{}, wholeAsk(from)]) {
      expect(bridge(from, to, options).reply(calling).text).toContain('12345678901234567891');
    }
  });

  // Ollama's clients send nothing opaque back.
  if (from !== 'ollama')
    it('takes the reasoning back with nothing but what the client sends', () => {
      const { blocks } = bridge(from, to).reply(served);
      expect(essence(assistantIn(to, bridge(from, to, { body: nextTurn(from, blocks) })))).toEqual(wanted);
    });

  it('takes it back from the record, where the client sends none of it', () => {
    const { blocks } = bridge(from, to).reply(served);
    const bare = blocks.filter(({ kind }) => kind !== 'reasoning').map((block) => ({ ...block, signature: undefined }));
    const replies = [
      { turn: 0, exchange: 1, api: to, upstream: HOST, blocks: decoded(to, served).reply.choices[0].blocks },
    ];
    const next = bridge(from, to, { body: nextTurn(from, bare), recall: { ...NO_RECALL, replies } });
    expect(essence(assistantIn(to, next))).toEqual(wanted);
  });

  it('gives no seal to another server, whether it translates or not', () => {
    const body = nextTurn(from, bridge(from, to).reply(served).blocks);
    const url = `http://other.test${new URL(bridge(to, from).out.url).pathname}`;
    for (const api of [to, from]) {
      const { out } = bridge(from, api, { body, url });
      expect(String(out?.body ?? JSON.stringify(body))).not.toMatch(/c2VhbA|c2lnbg|bWlkc3RyZWFt/);
    }
  });

  it('never makes a success of a reply that is cut anywhere before its ending', async () => {
    const ending = served.search(/"finish_reason":"|"stop_reason":"|finishReason|"done":true|response\.completed/);
    for (const length of [0, ending >> 2, ending >> 1, ending]) {
      for (const clean of [true, false]) {
        await expect(
          readWithSdk(from, bridge(from, to).reply(served.slice(0, length), { clean }), true),
        ).rejects.toThrow();
        expect(bridge(from, to, wholeAsk(from)).reply(served.slice(0, length), { clean }).status).toBe(502);
      }
    }
  });

  it("gives an error its status, its delay and the server's words", async () => {
    const given = bridge(from, to).reply({ error: { message: 'Slow down. Try again in 2.5s.' } }, { status: 429 });
    expect([given.status, headerValue(given.headers, 'retry-after')]).toEqual([429, '3']);
    await expect(readWithSdk(from, given, true)).rejects.toThrow('Slow down.');
  });

  it('refuses a malformed request itself', () => {
    expect(bridge(from, to, { body: '{"model":' }).answer).toMatchObject({
      status: 400,
      error: { message: expect.stringContaining('cut off') },
    });
  });
});

describe('a reply', () => {
  const finish = (reason) => ({ choices: [{ index: 0, delta: {}, finish_reason: reason }] });
  const calling = (name, args, id = 'a') => ({ tool_calls: [{ index: 0, id, function: { name, arguments: args } }] });
  const chat = (reason, ...deltas) => sse(...chatChunks(...deltas), finish(reason), '[DONE]');

  it("gives Codex's custom, namespace and search tools their own forms back", () => {
    const tools = [
      { type: 'custom', name: 'apply_patch' },
      { type: 'namespace', name: 'vcs', tools: [{ type: 'function', name: 'status', parameters: SCHEMA }] },
      { type: 'tool_search', execution: 'client', parameters: SCHEMA },
    ];
    const calls = [called('apply_patch', '{"input":"a\\nb"}'), called('vcs__status'), called('tool_search', '{"q":1}')];
    const { json } = bridge('responses', 'chat', { body: { ...ASK.responses, stream: false, tools } }).reply(
      streamOf('chat', calls),
    );
    expect(json.output).toMatchObject([
      { type: 'custom_tool_call', name: 'apply_patch', input: 'a\nb' },
      { type: 'function_call', namespace: 'vcs', name: 'status' },
      { type: 'tool_search_call', execution: 'client', arguments: { q: 1 } },
    ]);
  });

  it('does not give Codex half a patch to apply', () => {
    const body = { ...ASK.responses, tools: [{ type: 'custom', name: 'apply_patch' }] };
    const { text } = bridge('responses', 'chat', { body }).reply(
      chat('length', calling('apply_patch', '{"input":"*** Beg')),
    );
    expect(text).toContain('response.incomplete');
    expect(text).not.toContain('response.output_item.done');
  });

  it.each([
    [{ stop_reason: 'END' }, '"stop_reason":"stop_sequence","stop_sequence":"END"'],
    [{ matched_stop: 'END' }, '"stop_reason":"stop_sequence","stop_sequence":"END"'],
    [{ matched_stop: '<|im_end|>' }, '"stop_reason":"end_turn","stop_sequence":null'],
    [{ stop_reason: 128009 }, '"stop_reason":"end_turn","stop_sequence":null'],
  ])("names the client's stop string where the server says %j", (said, ending) => {
    const served = { choices: [{ message: { content: 'One' }, finish_reason: 'stop', ...said }] };
    for (const stream of [true, false]) {
      const body = { ...ASK.anthropic, stream, stop_sequences: ['END'] };
      expect(bridge('anthropic', 'chat', { body }).reply(served).text).toContain(ending);
    }
  });

  it('replaces a call id that the history already has', () => {
    const body = nextTurn('anthropic', [called('read', '{}', { callId: 'call_0' })]);
    const { blocks } = bridge('anthropic', 'chat', { body }).reply(chat('stop', calling('read', '{}', 'call_0')));
    expect(blocks[0].callId).toMatch(/^call_u/);
  });

  it('fails on broken arguments where the API needs an object, unless the limit cut them', () => {
    expect(bridge('gemini', 'chat').reply(chat('stop', calling('read', '{"a'))).error.message).toContain('{"a');
    const { reply, passage } = bridge('gemini', 'chat');
    expect(reply(chat('length', calling('read', '{"a')))).toMatchObject({ blocks: [], finishReason: 'MAX_TOKENS' });
    expect(passage.losses).toMatchObject([{ leg: 'reply', place: 'block 0', material: true }]);
  });

  it('reads arguments with a raw line break in a string, where it has to parse them', () => {
    const { blocks } = bridge('gemini', 'chat').reply(chat('stop', calling('write', '{"text":"a\nb"}')));
    expect(JSON.parse(blocks[0].arguments)).toEqual({ text: 'a\nb' });
  });

  it('has one call at most where the client asked for that, though the server did not listen', () => {
    const tools = [{ name: 'read', input_schema: SCHEMA }];
    const body = { ...ASK.anthropic, tools, tool_choice: { type: 'any', disable_parallel_tool_use: true } };
    const { reply, passage } = bridge('anthropic', 'chat', { body });
    expect(outline(reply(streamOf('chat', [called('read'), called('list')])).blocks)).toEqual(['tool_call: read {}']);
    expect(passage.losses).toMatchObject([{ place: 'block 1', material: true }]);
  });

  it.each([
    ['has one call for a Responses client that asked for one', [], 1],
    ['has every call for Codex, which runs them all', [['originator', 'codex_exec']], 2],
  ])('%s', (_name, headers, count) => {
    const tools = [{ type: 'function', name: 'read', parameters: SCHEMA }];
    const body = { ...ASK.responses, tools, parallel_tool_calls: false };
    const { reply, passage } = bridge('responses', 'chat', { body, headers });
    expect(reply(streamOf('chat', [called('read'), called('list')])).blocks).toHaveLength(count);
    expect(passage.losses).toHaveLength(2 - count);
  });

  it('signs plain reasoning in a delta for an agent, and in its opening for a plain chat client', () => {
    const textFor = (more) =>
      bridge('anthropic', 'chat', { body: { ...ASK.anthropic, ...more } }).reply(streamOf('chat', TURNS.chat)).text;
    expect(textFor({ thinking: { type: 'adaptive' } })).toContain('"type":"signature_delta","signature":"bWlk');
    expect(textFor({})).toContain('"thinking":"","signature":"bWlk');
    expect(textFor({})).not.toContain('signature_delta');
  });

  it('takes back a signature that came after its reasoning had gone', () => {
    const detail = (more) => ({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...more }] });
    const served = chat(
      'stop',
      detail({ text: 'Hm.' }),
      { content: 'So.' },
      calling('read', '{}'),
      detail({ signature: 'late' }),
    );
    const { blocks } = bridge('anthropic', 'chat').reply(served);
    const [, turn] = bridge('anthropic', 'chat', { body: nextTurn('anthropic', blocks) }).sent.messages;
    expect(turn.reasoning_details).toEqual([{ type: 'reasoning.text', index: 0, text: 'Hm.', signature: 'late' }]);
  });

  it("is repaired in the server's API before it is translated", () => {
    const plan = { active: activate([{ rule: 'split-think-tags' }]) };
    const { blocks } = bridge('anthropic', 'chat', { plan }).reply(chat('stop', { content: '<think>Hm.</think>Hi' }));
    expect(outline(blocks)).toEqual(['reasoning: Hm.', 'text: Hi']);
  });

  it('gets a status for an error that is the first event of a stream', () => {
    expect(bridge('anthropic', 'chat').reply(sse({ error: { code: 429, message: 'Busy' } })).status).toBe(429);
  });

  it("is kept alive in the client's form while the server sends only comments", () => {
    const pipe = bridge('anthropic', 'chat').passage.reply({
      status: 200,
      headers: [['content-type', 'text/event-stream']],
    });
    pipe.push(Buffer.from(':\n\n'));
    const seconds = Array.from({ length: 10 }, () => String(pipe.tick()));
    expect([seconds[0], seconds[9]]).toEqual(['', expect.stringContaining('event: ping')]);
  });
});

describe('a request', () => {
  it("gives OpenAI's models no reasoning that another server did, and any other model its text", () => {
    const typesFor = (model) => {
      const body = { ...nextTurn('chat', [thought('Hm.'), called('read')]), model };
      return bridge('chat', 'responses', { body }).sent.input.map(({ type }) => type);
    };
    expect(typesFor('gpt-5.5')).not.toContain('reasoning');
    expect(typesFor('gpt-oss-20b')).toContain('reasoning');
  });

  it.each(['qwen3:8b', 'org/qwen', 'hf.co/org/qwen:Q4_K_M'])(
    'is for the model %s, where its path names that',
    (model) => {
      const url = `/v1beta/models/${model}:streamGenerateContent?alt=sse`;
      expect(bridge('gemini', 'chat', { url }).sent.model).toBe(model);
      const mapped = bridge('gemini', 'gemini', { url, plan: { model: 'other' } });
      expect(mapped.path).toBe('/v1beta/models/other:streamGenerateContent?alt=sse');
    },
  );

  it("meets the server's rules after translation", () => {
    const { sent, passage } = bridge('anthropic', 'chat', {
      plan: { active: activate([{ rule: 'rename-max-tokens', options: { to: 'max_completion_tokens' } }]) },
    });
    expect(sent.max_completion_tokens).toBe(100);
    expect(passage.changes.map(({ rule }) => rule)).toEqual(['translate', 'rename-max-tokens']);
  });

  it.each(SERVER_APIS)('in %s passes as it came to a server of that API, but for its model', (api) => {
    expect(bridge(api, api).out).toBeNull();
    const { sent, out } = bridge(api, api, { plan: { model: 'other' } });
    expect(readPrompt(api, sent, out.url).model).toBe('other');
    expect({ ...sent, model: ASK[api].model }).toEqual(ASK[api]);
  });

  it.each(['not base64', 'bWlkc3RyZWFtOjI6e30=', 'bWlkc3RyZWFtOjE6eyJlbnRyaWVzIjo1'])(
    'drops the seal %s, and says so',
    (signature) => {
      const body = nextTurn('anthropic', [thought('Hm.', { signature }), called('read')]);
      const { sent, passage } = bridge('anthropic', 'chat', { body });
      expect(sent.messages[1].reasoning_content).toBe('Hm.');
      expect(passage.losses).toMatchObject([{ place: 'messages[1].content[0]', material: false }]);
    },
  );

  it.each([
    ['/v1/messages?beta=true', 'chat', '/v1/chat/completions'],
    ['/team/v1/responses', 'chat', '/team/v1/chat/completions'],
    ['/serving-endpoints/v1/messages', 'chat', '/serving-endpoints/chat/completions'],
    ['/api/paas/v4/responses', 'chat', '/api/paas/v4/chat/completions'],
    ['/api/paas/v4/chat/completions/v1/messages', 'chat', '/api/paas/v4/chat/completions'],
    ['/v1/account/anthropic/responses', 'anthropic', '/v1/account/anthropic/v1/messages'],
    ['/api/chat', 'anthropic', '/v1/messages'],
    ['/team/v1/messages', 'ollama', '/team/api/chat'],
  ])('finds its path beside the address %s that a client gave, toward %s', (url, to, expected) => {
    expect(bridge(apiOfUrl(url), to, { url }).path).toBe(expected);
  });

  it.each([
    ['', 'chat', '/v1/chat/completions'],
    ['/v1/', 'chat', '/v1/chat/completions'],
    ['/api', 'chat', '/api/v1/chat/completions'],
    ['/api/v1', 'responses', '/api/v1/responses'],
    ['/openai', 'chat', '/openai/v1/chat/completions'],
    ['/openai/v1', 'chat', '/openai/v1/chat/completions'],
    ['/v1beta/openai/?a=1', 'chat', '/v1beta/openai/chat/completions?a=1'],
    ['/api/paas/v4', 'chat', '/api/paas/v4/chat/completions'],
    ['/serving-endpoints', 'chat', '/serving-endpoints/chat/completions'],
    ['/serving-endpoints/m/invocations', 'chat', '/serving-endpoints/chat/completions'],
    ['/backend-api/codex', 'responses', '/backend-api/codex/responses'],
    ['/openai?api-version=1', 'responses', '/openai/responses?api-version=1'],
    ['/models?api-version=1', 'chat', '/models/chat/completions?api-version=1'],
    ['/openai/deployments/d?api-version=1', 'chat', '/openai/deployments/d/chat/completions?api-version=1'],
    ['/anthropic', 'anthropic', '/anthropic/v1/messages'],
    ['/anthropic/v1', 'anthropic', '/anthropic/v1/messages'],
    ['/v1/account/gateway/anthropic', 'anthropic', '/v1/account/gateway/anthropic/v1/messages'],
    ['/v1/account/gateway/google', 'gemini', '/v1/account/gateway/google/v1beta/models/m:generateContent'],
    ['/v1/projects/p/publishers/google', 'gemini', '/v1/projects/p/publishers/google/models/m:generateContent'],
    ['/v1beta/models/', 'gemini', '/v1beta/models/m:generateContent'],
    ['/v1', 'ollama', '/api/chat'],
    ['/v1/chat/completions', 'ollama', '/api/chat'],
    ['/ollama/api', 'ollama', '/ollama/api/chat'],
    ['/api/chat', 'chat', '/v1/chat/completions'],
  ])('finds its path under the base URL "%s", toward %s', (base, to, expected) => {
    const from = to === 'anthropic' ? 'chat' : 'anthropic';
    expect(bridge(from, to, { ...wholeAsk(from), baseUrl: `https://${HOST}${base}` }).path).toBe(expected);
  });

  it.each([
    ['/chat/completions', 'chat'],
    ['/api/chat/completions', 'chat'],
    ['/api/paas/v4/chat/completions', 'chat'],
    ['/openai/responses?api-version=1', 'responses'],
    ['/anthropic/v1/messages', 'anthropic'],
    ['/v1/models/m:generateContent', 'gemini'],
    ['/api/chat', 'ollama'],
  ])('goes to %s, where that whole address is the base URL', (path, to) => {
    const from = to === 'anthropic' ? 'chat' : 'anthropic';
    expect(bridge(from, to, { ...wholeAsk(from), baseUrl: `https://${HOST}${path}` }).path).toBe(path);
  });
});

describe('a credential', () => {
  const GIVEN = {
    chat: { headers: [['Authorization', 'Bearer k3y']] },
    anthropic: {
      headers: [
        ['X-Api-Key', 'k3y'],
        ['anthropic-version', '2023-06-01'],
        ['anthropic-beta', 'x'],
      ],
    },
    gemini: { url: '/v1beta/models/m:generateContent?key=k3y' },
  };
  const TAKEN = {
    chat: { authorization: 'Bearer k3y' },
    anthropic: { 'x-api-key': 'k3y', 'anthropic-version': '2023-06-01' },
    gemini: { 'x-goog-api-key': 'k3y' },
  };

  it.each(directions.filter((pair) => pair.every((api) => GIVEN[api])))('moves from %s to %s', (from, to) => {
    const { headers, url } = bridge(from, to, GIVEN[from]).out;
    expect(Object.fromEntries(headers)).toEqual({ ...TAKEN[to], 'content-type': 'application/json' });
    expect(url).not.toContain('k3y');
  });

  it("stays behind when it is a sign-in with the client's vendor", () => {
    const { out, passage } = bridge('anthropic', 'chat', { headers: [['authorization', 'Bearer sk-ant-oat01-x']] });
    expect(headerValue(out.headers, 'authorization')).toBeUndefined();
    expect(passage.losses).toMatchObject([{ place: 'header authorization' }]);
  });

  it.each(['chat', 'gemini'])("gives way to the server's own variable, toward %s", (to) => {
    const options = { ...GIVEN.gemini, plan: { keyVariable: 'KEY' } };
    const { out } = bridge('gemini', to, { ...options, environment: { KEY: 'own\n' } });
    expect(JSON.stringify([out.url, out.headers])).toMatch(/^(?!.*k3y).*own"/);
    expect(bridge('gemini', to, options).answer.error.message).toContain('KEY, which is not set');
  });
});

describe('side endpoints', () => {
  const listed = { data: [{ id: 'qwen', max_model_len: 8192 }] };
  const get = (api, to, url, headers = []) => bridge(api, to, { method: 'GET', url, headers });

  it.each([
    ['anthropic', '/v1/models', { data: [{ type: 'model', id: 'qwen' }], has_more: false }],
    ['gemini', '/v1beta/models', { models: [{ name: 'models/qwen', inputTokenLimit: 8192 }] }],
    ['gemini', '/v1beta/models/qwen', { name: 'models/qwen' }],
    ['ollama', '/api/tags', { models: [{ name: 'qwen', model: 'qwen' }] }],
  ])("give %s the server's models at %s", (api, url, expected) => {
    const { path, reply } = get(api, 'chat', url, api === 'anthropic' ? [['anthropic-version', '1']] : []);
    expect(path).toBe('/v1/models');
    expect(reply(listed).json).toMatchObject(expected);
  });

  it("give OpenAI's clients Ollama's models, and leave a list in their own form alone", () => {
    const { path, reply } = get('chat', 'ollama', '/v1/models');
    expect([path, reply({ models: [{ name: 'a:latest' }] }).json.data[0].id]).toEqual(['/api/tags', 'a:latest']);
    expect(get('chat', 'responses', '/v1/models').out).toBeNull();
  });

  it("pass on the server's refusal to list its models", () => {
    const given = get('ollama', 'chat', '/api/tags').reply({ error: { message: 'Bad key' } }, { status: 401 });
    expect(given).toMatchObject({ status: 401, json: { error: 'Bad key' } });
  });

  it("tell an Ollama client the version, and a model's abilities and context", () => {
    expect(get('ollama', 'chat', '/api/version').answer.json.version).toMatch(/^\d+\.\d+\.\d+$/);
    const show = (model) => bridge('ollama', 'chat', { url: '/api/show', body: { model } }).reply(listed);
    const { capabilities, model_info: info } = show('qwen:latest').json;
    expect(capabilities).toContain('tools');
    expect(info[`${info['general.architecture']}.context_length`]).toBe(8192);
    expect(show('other').status).toBe(404);
    expect(bridge('ollama', 'chat', { body: { model: 'm', messages: [] } }).answer.json.done_reason).toBe('load');
  });

  it("answer Ollama's own command: its heartbeat, and the model that it calls `name`", () => {
    const show = bridge('ollama', 'chat', { url: '/api/show', body: { model: '', name: 'qwen' } });
    expect(show.reply({ data: [{ id: 'qwen' }] }).json.capabilities).toContain('tools');
    const headers = [['user-agent', 'ollama/0.24.0 (amd64 linux)']];
    expect(bridge('ollama', 'chat', { method: 'HEAD', url: '/', headers }).answer.status).toBe(200);
  });

  it('count tokens on the server, and estimate where it cannot', () => {
    const options = { url: '/v1beta/models/m:countTokens', body: { generateContentRequest: ASK.gemini } };
    const { path, sent, reply } = bridge('gemini', 'anthropic', options);
    expect([path, Object.keys(sent)]).toEqual(['/v1/messages/count_tokens', ['model', 'messages']]);
    expect(reply({ input_tokens: 77 }).json).toEqual({ totalTokens: 77 });
    expect(bridge('gemini', 'anthropic', options).reply('404 page not found', { status: 404 }).json).toEqual({
      totalTokens: 5,
    });
  });

  it('continue from previous_response_id and item references, or say that they cannot', () => {
    const memory = new Recent(1e6);
    const ask = (more) => bridge('responses', 'anthropic', { memory, body: { model: 'm', ...more } });
    const first = ask({ input: 'Go.' }).reply(streamOf('anthropic', TURNS.anthropic)).json;
    const result = { type: 'function_call_output', call_id: 'id_read', output: 'ok' };
    const whole = ask({ input: [user, ...first.output, result] });
    expect(whole.text).toContain('c2lnbg==');
    expect(ask({ previous_response_id: first.id, input: [result] }).text).toBe(whole.text);
    expect(ask({ input: [user, ...first.output.map(({ id }) => ({ type: 'item_reference', id })), result] }).text).toBe(
      whole.text,
    );
    expect(
      bridge('responses', 'chat', { memory, method: 'GET', url: `/v1/responses/${first.id}` }).answer.json,
    ).toEqual(first);
    expect(ask({ previous_response_id: 'resp_gone', input: [result] }).answer).toMatchObject({
      status: 400,
      json: { error: { code: 'previous_response_not_found' } },
    });
  });

  it('compact at /responses/compact, but never to a summary that was cut off', () => {
    const compact = () =>
      bridge('responses', 'chat', { url: '/v1/responses/compact', body: { model: 'm', input: [user] } });
    const { json } = compact().reply(streamOf('chat', [said('So far.')]));
    expect(json).toMatchObject({ object: 'response.compaction', output: [{ role: 'user' }, { type: 'compaction' }] });
    expect(bridge('responses', 'responses', { body: { input: json.output } }).text).toContain('So far.');
    expect(compact().reply(streamOf('chat', [said('So')], { reason: 'length' })).status).toBe(502);
  });
});

it('lists the second call as lost where a client of the older `functions` has a place for one', () => {
  const sent = bridge('chat', 'anthropic', { body: { ...ASK.chat, functions: [{ name: 'ls' }, { name: 'pwd' }] } });
  const { blocks } = sent.reply(streamOf('anthropic', [called('ls'), called('pwd')]));
  expect(blocks.map(({ name }) => name)).toEqual(['ls']);
  expect(sent.passage.losses).toContainEqual(expect.objectContaining({ place: 'block 1', material: true }));
});

it('gives each turn its own reasoning when translation has dropped an empty turn before it', () => {
  const turn = (id) => [
    { role: 'assistant', content: [{ type: 'tool_use', id, name: 'read', input: {} }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: 'ok' }] },
  ];
  const messages = [user, { role: 'assistant', content: [] }, user, ...turn('one'), ...turn('two')];
  const replies = ['one', 'two'].map((id, at) => {
    const served = streamOf('chat', [thought(`For ${id}.`), called('read', '{}', { callId: id })]);
    const { blocks } = decoded('chat', served).reply.choices[0];
    return { turn: at + 1, exchange: at + 2, api: 'chat', upstream: HOST, blocks };
  });
  const { out } = bridge('anthropic', 'chat', {
    body: { ...ASK.anthropic, messages },
    recall: { ...NO_RECALL, replies },
    plan: { active: activate([{ rule: 'restore-reasoning' }]) },
  });
  const calls = JSON.parse(out.body).messages.filter(({ tool_calls }) => tool_calls);
  expect(calls.map(({ reasoning_content }) => reasoning_content)).toEqual(['For one.', 'For two.']);
});
