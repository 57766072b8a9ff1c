import { describe, expect, it } from 'vitest';
import { formatPath } from '../../model/json';
import { mapParts } from '../../model/prompt';
import { parseBytes } from '../../wire/parse';
import { RepeatParser } from '../../wire/repeats';
import { readPrompt } from '..';
import { writerOf } from '../common/requests/edit-request';
import { recordedRequests } from '../testing/corpus';
import { readExactly, translateRequest } from '.';

const APIS = ['chat', 'responses', 'anthropic', 'gemini', 'ollama'];
const GEMINI_URL = '/v1beta/models/m:generateContent';

function translate(api, body, to, { url = GEMINI_URL, adapt, parse = parseBytes } = {}) {
  const bytes = Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
  const out = translateRequest({ api, url, body: readExactly(bytes, parse(bytes)) }, to, adapt);
  const text = Buffer.from(out.bytes).toString();
  return { ...out, text, body: JSON.parse(text), read: readPrompt(to, JSON.parse(text), out.path) };
}

const PNG = 'iVBORw0KGgo=';
const schema = { type: 'object', properties: { path: { type: 'string' } } };
const CHAT = {
  model: 'm',
  max_tokens: 5000,
  stream: true,
  tools: [{ type: 'function', function: { name: 'read', description: 'Reads.', parameters: schema } }],
  response_format: { type: 'json_schema', json_schema: { name: 'output', schema } },
  messages: [
    { role: 'system', content: 'Be brief.' },
    {
      role: 'user',
      content: [
        { type: 'text', text: 'Look.' },
        { type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}` } },
      ],
    },
    {
      role: 'assistant',
      reasoning_content: 'Hm.',
      content: 'Reading.',
      tool_calls: ['a', 'b'].map((id) => ({
        id,
        type: 'function',
        function: { name: 'read', arguments: `{"path":"${id}"}` },
      })),
    },
    { role: 'tool', tool_call_id: 'a', content: 'first' },
    { role: 'tool', tool_call_id: 'b', content: 'second' },
  ],
};
const withoutIds = (json) =>
  JSON.parse(JSON.stringify(json, (key, value) => (/(^|_)id$/.test(key) ? undefined : value)));
const directions = APIS.flatMap((from) => APIS.filter((to) => to !== from).map((to) => [from, to]));

describe('a tool loop', () => {
  it.each(directions)('says the same from %s to %s', (from, to) => {
    const start = from === 'chat' ? { text: JSON.stringify(CHAT) } : translate('chat', CHAT, from);
    const there = translate(from, start.text, to, { url: start.path });
    const back = to === 'chat' ? there : translate(to, there.text, 'chat', { url: there.path });
    expect(there.losses.filter(({ material }) => material)).toEqual([]);
    expect(withoutIds(back.body)).toMatchObject(withoutIds(CHAT));
    const [, , { tool_calls: calls }, ...results] = back.body.messages;
    expect(results.map((each) => each.tool_call_id)).toEqual(calls.map(({ id }) => id));
  });

  it.each(directions)('gives the same from %s to %s when its history was seen before', (from, to) => {
    const { parse } = new RepeatParser(0);
    const messages = CHAT.messages.map((message) => ({ ...message, mood: 'calm' }));
    for (const length of [2, 3, 5, 4]) {
      const turn = { ...CHAT, messages: messages.slice(0, length) };
      const { text, path: url } = from === 'chat' ? { text: JSON.stringify(turn) } : translate('chat', turn, from);
      const [fresh, repeated] = [{ url }, { url, parse }].map((options) => translate(from, text, to, options));
      expect([repeated.text, repeated.losses]).toEqual([fresh.text, fresh.losses]);
    }
  });

  it.each(APIS.slice(1))('keeps big integers on the way to %s and back', (to) => {
    const source = JSON.stringify(CHAT)
      .replace('\\"a\\"}', '9007199254740993}')
      .replace('"string"', '"integer","maximum":9223372036854775807');
    const there = translate('chat', source, to);
    const { text } = translate(to, there.text, 'chat');
    expect(text).toContain('{\\"path\\":9007199254740993}');
    expect(text).toContain('"maximum":9223372036854775807');
  });
});

describe("Codex's tools", () => {
  const patch = {
    type: 'custom',
    name: 'apply_patch',
    format: { type: 'grammar', syntax: 'lark', definition: 'start: x' },
  };
  const status = { type: 'function', name: 'status', parameters: schema };
  const request = {
    model: 'm',
    tool_choice: 'auto',
    tools: [{ type: 'web_search' }, { type: 'tool_search', execution: 'client', parameters: schema }],
    input: [
      {
        type: 'additional_tools',
        role: 'developer',
        tools: [{ type: 'namespace', name: 'functions', tools: [patch] }],
      },
      { role: 'user', content: 'Go.' },
      {
        type: 'message',
        role: 'assistant',
        content: [{ type: 'output_text', text: 'Patching.' }],
        phase: 'commentary',
      },
      { type: 'custom_tool_call', call_id: 'a', name: 'apply_patch', input: '*** Begin' },
      { type: 'tool_search_call', call_id: 'b', execution: 'client', arguments: { path: 'vcs' } },
      { type: 'custom_tool_call_output', call_id: 'a', output: 'ok' },
      {
        type: 'tool_search_output',
        call_id: 'b',
        execution: 'client',
        tools: [{ type: 'namespace', name: 'vcs', tools: [status] }],
      },
    ],
  };
  const { body, declared, losses } = translate('responses', request, 'chat');

  it('become functions, wherever they were declared', () => {
    expect(body.tools.map((tool) => tool.function.name)).toEqual(['tool_search', 'apply_patch', 'vcs__status']);
    expect(body.tools[1].function.description).toContain('start: x');
    expect(declared.get('vcs__status')).toMatchObject({ namespace: 'vcs', name: 'status' });
  });

  it("leave one assistant message for a turn's text and calls", () => {
    expect(body.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'tool']);
    expect(body.messages[1].tool_calls[0].function).toEqual({
      name: 'apply_patch',
      arguments: '{"input":"*** Begin"}',
    });
  });

  it('lose only the hosted one and the phase, each with its place', () => {
    expect(losses.map(({ place, material }) => [place, material])).toEqual([
      ['input[2].phase', false],
      ['tools[0]', true],
    ]);
  });

  it('take the choice of tool with them when none is left', () => {
    const bare = {
      model: 'm',
      input: 'Hi',
      tools: [{ type: 'web_search' }],
      tool_choice: 'auto',
      parallel_tool_calls: true,
    };
    expect(Object.keys(translate('responses', bare, 'chat').body)).toEqual(['model', 'stream', 'messages']);
    expect(() => translate('responses', { ...bare, tool_choice: 'required' }, 'chat')).toThrow(
      'insists on the built-in tool web_search',
    );
  });
});

describe('a request of Claude Code', () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: PNG } };
  const use = (id) => ({ type: 'tool_use', id, name: 'read', input: {} });
  const request = {
    model: 'm',
    max_tokens: 32000,
    thinking: { type: 'enabled', budget_tokens: 31999 },
    system: [
      { type: 'text', text: 'x-anthropic-billing-header: cch=1;' },
      { type: 'text', text: 'Be brief.', cache_control: { type: 'ephemeral' } },
    ],
    tools: [{ name: 'read', input_schema: schema }],
    messages: [
      { role: 'user', content: 'Look.' },
      { role: 'assistant', content: [{ type: 'thinking', thinking: 'Hm.', signature: 'sealed' }, use('a'), use('b')] },
      {
        role: 'user',
        content: [
          { type: 'tool_result', tool_use_id: 'a', content: [image] },
          { type: 'tool_result', tool_use_id: 'b', content: 'No file', is_error: true },
          { type: 'text', text: 'Go on.' },
        ],
      },
    ],
  };

  it("has its tool's image as an image, after all the results", () => {
    const { body } = translate('anthropic', request, 'chat');
    expect(body.messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'tool', 'user']);
    expect(body.messages[0].content).toBe('Be brief.');
    expect(body.messages[4].content).toBe('Error: No file');
    expect(body.messages[5].content.map(({ type }) => type)).toEqual(['text', 'image_url', 'text']);
    expect(body.reasoning_effort).toBe('high');
  });

  it('says that its tools are not strict, toward Responses', () => {
    expect(translate('anthropic', request, 'responses').body).toMatchObject({
      store: false,
      tools: [{ strict: false }],
    });
  });

  it("passes no other vendor's signature, but does pass one that is restored", () => {
    const plain = translate('anthropic', request, 'gemini');
    expect(plain.text).not.toContain('sealed');
    expect(plain.losses).toMatchObject([
      { place: 'messages[1].content[0]', material: false },
      { place: 'settings', what: expect.stringContaining('"31999", became "24576"') },
    ]);
    const adapt = (prompt) => mapParts(prompt, (part) => (part.signature ? { ...part, signature: 'own' } : part));
    expect(translate('anthropic', request, 'gemini', { adapt }).text).toContain('"thoughtSignature":"own"');
  });
});

describe('toward Anthropic', () => {
  const { max_tokens, ...unlimited } = CHAT;

  it('marks the cache after the instructions and at the last two user messages', () => {
    const { body, text } = translate('chat', CHAT, 'anthropic');
    const ends = [body.system, body.messages[0].content, body.messages[2].content].map((blocks) => blocks.at(-1));
    expect(ends.map((block) => block.cache_control)).toEqual(Array(3).fill({ type: 'ephemeral' }));
    expect(text.match(/cache_control/g)).toHaveLength(3);
  });

  it.each([
    ['claude-sonnet-4-5-20250929', { thinking: { type: 'enabled', budget_tokens: 16384 } }],
    ['claude-opus-4-20250514', { thinking: { type: 'enabled', budget_tokens: 16384 } }],
    ['claude-opus-4-7', { thinking: { type: 'adaptive' }, output_config: { effort: 'high' } }],
  ])('asks %s to think in its own way, with room to answer', (model, expected) => {
    const { body, losses } = translate(
      'chat',
      { ...unlimited, model, reasoning_effort: 'high', temperature: 0.2 },
      'anthropic',
    );
    expect(body).toMatchObject({ max_tokens: 32000, ...expected });
    expect(body.temperature).toBeUndefined();
    expect(losses.map(({ what }) => what)).toEqual([
      'This server takes only reasoning that it signed.',
      'The temperature could not be passed on.',
    ]);
  });
});

describe('a request of Gemini CLI', () => {
  const turn = (name) => [
    { role: 'model', parts: [{ functionCall: { name, args: {} } }] },
    { role: 'user', parts: [{ functionResponse: { name, response: { output: `from ${name}` } } }] },
  ];
  const request = (...turns) => ({
    tools: [
      {
        functionDeclarations: [
          { name: 'a', parameters: { type: 'OBJECT', properties: { n: { type: 'ARRAY', minItems: '1' } } } },
        ],
      },
    ],
    contents: [{ role: 'user', parts: [{ text: 'Go.' }] }, ...turns.flatMap(turn)],
  });

  it('gets ids that differ between turns and stay the same between requests', () => {
    const [short, long] = [request('a'), request('a', 'b')].map(
      (each) => translate('gemini', each, 'chat').body.messages,
    );
    expect(long.slice(0, 3)).toEqual(short);
    expect(long[4]).toEqual({ role: 'tool', tool_call_id: long[3].tool_calls[0].id, content: 'from b' });
    expect(long[4].tool_call_id).not.toBe(long[2].tool_call_id);
  });

  it('has its schemas as JSON Schema', () => {
    const { parameters } = translate('gemini', request(), 'chat').body.tools[0].function;
    expect(parameters).toEqual({ type: 'object', properties: { n: { type: 'array', minItems: 1 } } });
  });
});

describe('what not every server takes', () => {
  const asking = (content, more) => ({ model: 'm', messages: [{ role: 'user', content }], ...more });
  const placesOf = ({ losses }) => losses.map(({ place, material }) => [place, material]);

  it.each(APIS.slice(1))('is text toward %s, where it is a file of text', (to) => {
    const file = { filename: 'a.csv', file_data: `data:text/csv;base64,${btoa('x,y')}` };
    const { read, losses } = translate('chat', asking([{ type: 'file', file }]), to);
    expect([read.messages[0].parts[0].text, losses]).toEqual(['a.csv:\nx,y', []]);
  });

  it("is a result's document as text, and a loss where the result only names a file", () => {
    const content = [
      { type: 'document', source: { type: 'text', media_type: 'text/plain', data: 'Chapter 1' } },
      { type: 'image', source: { type: 'file', file_id: 'file_1' } },
    ];
    const messages = [
      { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'read', input: {} }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content }] },
    ];
    const translated = translate('anthropic', { model: 'm', messages }, 'chat');
    expect(translated.body.messages[1].content).toBe('Chapter 1\n\n[image]');
    expect(placesOf(translated)).toEqual([['messages[1].content[0]', true]]);
  });

  it.each(['chat', 'anthropic', 'ollama'])('is a choice among several tools, so %s is told of those alone', (to) => {
    const request = {
      contents: [{ parts: [{ text: 'Go.' }] }],
      tools: [{ functionDeclarations: ['a', 'b', 'c'].map((name) => ({ name })) }],
      toolConfig: { functionCallingConfig: { mode: 'ANY', allowedFunctionNames: ['a', 'c'] } },
    };
    const { read } = translate('gemini', request, to);
    expect(read.tools.map(({ name }) => name)).toEqual(['a', 'c']);
    expect(read.generation.toolChoice?.names).toBeUndefined();
  });

  it.each(['anthropic', 'gemini', 'ollama'])(
    "is listed toward %s: a speaker's name, an image among the instructions, a strict tool",
    (to) => {
      const messages = [
        { role: 'system', content: [CHAT.messages[1].content[1]] },
        { role: 'user', name: 'ann', content: 'Hi' },
      ];
      const tools = [{ type: 'function', function: { name: 'read', strict: true } }];
      expect(placesOf(translate('chat', { model: 'm', messages, tools }, to))).toEqual([
        ['messages[1].name', false],
        ['messages[0].content[0]', true],
        ['tools[0]', false],
      ]);
    },
  );
});

it.each(['chat', 'anthropic', 'gemini', 'ollama'])("gives %s a computer's screenshot as an image", (to) => {
  const output = { type: 'computer_screenshot', image_url: `data:image/png;base64,${PNG}` };
  const input = [
    { role: 'user', content: 'Look.' },
    { type: 'computer_call', call_id: 'a', action: { type: 'screenshot' } },
    { type: 'computer_call_output', call_id: 'a', output },
  ];
  const parts = translate('responses', { model: 'm', input }, to).read.messages.flatMap(({ parts }) => parts);
  const pieces = parts.flatMap((part) => part.content ?? part);
  expect(pieces.flatMap(({ media }) => media?.data ?? [])).toEqual([PNG]);
  expect(pieces.filter(({ text }) => text?.includes(PNG))).toEqual([]);
});

describe('what cannot be said', () => {
  it.each([
    ['{"model":', /body/],
    ['', /no body/],
    ['[]', /not a JSON object/],
    [{ instructions: 'Be brief.', input: { role: 'user', content: 'Hi' } }, /input is not a list/],
    [{ instructions: 'Be brief.', input: ['Hi'] }, /input\[0] is not an object/],
    [{ input: [{ role: 'user', content: { text: 'Hi' } }] }, /input\[0].content is neither/],
    [{ input: 'Hi', tools: { name: 'read' } }, /tools is not a list/],
    [{ input: 'Hi', tools: [{ type: 'function' }] }, /tools\[0] has no name/],
    [{ model: 'm' }, /no messages/],
    [{ input: 'Hi', previous_response_id: 'resp_1' }, /previous_response_id/],
  ])('is refused with its cause: %j', (body, words) => {
    expect(() => translate('responses', body, 'chat')).toThrow(words);
  });

  it('is listed: a setting, an unknown field, an unknown part and a file', () => {
    const content = [
      { type: 'hologram' },
      { type: 'file', file: { file_data: 'data:application/pdf;base64,JVBE' } },
      { type: 'text', text: 'Hi' },
    ];
    const { losses } = translate(
      'chat',
      { model: 'm', n: 2, logit_bias: { 1: 5 }, messages: [{ role: 'user', content }] },
      'ollama',
    );
    expect(losses.filter(({ material }) => material).map(({ place }) => place)).toEqual([
      'logit_bias',
      'messages[0].content[0]',
      'messages[0].content[1]',
      'settings',
    ]);
  });
});

const recorded = recordedRequests().filter(({ api, status }) => api !== 'bedrock' && status === 200);

describe.skipIf(recorded.length === 0)('recorded requests', () => {
  const words = (prompt, kind) =>
    [prompt.system, ...prompt.messages.map(({ parts }) => parts)]
      .flat()
      .filter((part) => part.kind === kind && part.style !== 'server')
      .map((part) => (kind === 'tool_call' ? part.name : part.text.replace(/\s/g, '')))
      .join('');

  it.each(recorded)('$name comes back from each other API, or says what it lost', ({ api, url, body }) => {
    const asked = readPrompt(api, body, url);
    if (asked.held)
      return expect(() => translate(api, body, api === 'chat' ? 'ollama' : 'chat', { url })).toThrow('only names');
    for (const to of APIS.filter((other) => other !== api)) {
      const there = translate(api, body, to, { url });
      const { read } = translate(to, there.text, api, { url: there.path });
      expect(words(read, 'text')).toBe(words(writerOf(api).leave?.(asked) ?? asked, 'text'));
      expect(words(read, 'tool_call')).toBe(words(asked, 'tool_call'));
      expect(words(there.read, 'reasoning') === words(asked, 'reasoning') || there.losses.length > 0).toBe(true);
      const dropped = there.losses.filter(({ what }) => !what.includes('enforce'));
      const lostTools = asked.tools.filter(({ path }) => dropped.some(({ place }) => place === formatPath(path)));
      expect(there.read.tools.length + lostTools.length).toBe(asked.tools.length);
    }
  });
});
