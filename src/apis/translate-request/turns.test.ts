import { describe, expect, it } from 'vitest';
import { SERVER_APIS } from '../../model/server';
import { readPrompt } from '..';
import { translateRequest } from '.';

const besides = (api) => SERVER_APIS.filter((other) => other !== api);

/** `lines` has each part that the server reads. Results have no role, since the APIs differ in it. */
function translate(api, request, to, model = 'm') {
  const { body, path, losses } = translateRequest({ api, url: '/', body: { model, ...request } }, to);
  const read = readPrompt(to, body, path);
  const lines = read.messages.flatMap(({ role, parts }) =>
    parts.map((part) => {
      if (part.kind === 'tool_call') return `call ${part.name}`;
      if (part.kind === 'tool_result') return `result ${part.text.replace(/^{"output":"(.*)"}$/, '$1')}`;
      return part.kind === 'other' ? 'file' : `${role === 'system' ? 'user' : role} ${part.text}`;
    }),
  );
  return { body, read, lines, losses, text: JSON.stringify(body), material: losses.filter((loss) => loss.material) };
}

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const call = (name, id = name) => ({ type: 'function_call', call_id: id, name, arguments: '{}' });
const output = (id, output) => ({ type: 'function_call_output', call_id: id, output });
const PNG = 'iVBORw0KGgo=';

describe.each(besides('responses'))('calls and results, toward %s', (to) => {
  const linesOf = (...input) => translate('responses', { input: [user('Go'), ...input] }, to).lines.slice(1);

  it('stay together, whatever the client put between them', () => {
    const notice = { role: 'developer', content: 'Resized' };
    const together = ['call a', 'call b', 'result 1', 'result 2', 'user Resized'];
    expect(linesOf(call('a'), call('b'), output('a', '1'), notice, output('b', '2'))).toEqual(together);
    expect(linesOf(call('a'), call('b'), notice, output('a', '1'), output('b', '2'))).toEqual(together);
  });

  it('are joined though the result came turns later', () => {
    const lines = linesOf(call('a'), call('b'), output('b', '2'), call('c'), output('c', '3'), output('a', '1'));
    expect(lines.slice(2, 4).sort()).toEqual(['result 1', 'result 2']);
    expect(lines.slice(4)).toEqual(['call c', 'result 3']);
  });

  it("leave a result that no call waits for as the user's words", () => {
    const lines = linesOf(
      call('a'),
      output('a', 'Begun'),
      assistant('Hm'),
      output('a', 'Done'),
      output(undefined, 'Hi'),
    );
    expect(lines.filter((line) => line.startsWith('result'))).toEqual(['result Begun']);
    expect(lines.join('\n')).toMatch(/user .*Done.*Hi$/s);
  });

  it('are paired within the latest turn, where the user broke off an earlier call', () => {
    const lines = linesOf(call('a', 'x'), user('No'), call('a', 'x'), output('x', '1'));
    expect(lines).toEqual(['call a', 'user No', 'call a', 'result 1']);
  });

  it('are paired by order where only the result has an id', () => {
    expect(linesOf(call('a', null), output('x', '1'))).toEqual(['call a', 'result 1']);
  });

  it("leave the user's turn last, though its result moved up", () => {
    const lines = linesOf(call('a'), user('Well?'), assistant('Wait'), output('a', '1'));
    expect(lines).toEqual(['call a', 'result 1', 'user Well?', 'assistant Wait', 'user [No text]']);
  });

  it.runIf(to !== 'gemini')('get ids of their own, where the history has one twice', () => {
    const input = [user('Go'), call('a', 'x'), output('x', '1'), call('b', 'x'), output('x', '2')];
    const parts = translate('responses', { input }, to).read.messages.flatMap(({ parts }) => parts);
    expect(parts.slice(1).map(({ callId }) => callId)).toEqual(['x', 'x', 'call_0001', 'call_0001']);
  });
});

describe('a history', () => {
  it.each(besides('chat'))('of instructions alone is not empty, toward %s', (to) => {
    expect(translate('chat', { messages: [{ role: 'system', content: 'Joke' }] }, to).lines).toEqual(['user Joke']);
  });

  it.each(besides('gemini'))('has the pieces of a streamed reply as one text, toward %s', (to) => {
    const contents = ['Hel', 'lo', ' ', 'you'].map((text) => ({ role: 'model', parts: [{ text }] }));
    expect(translate('gemini', { contents }, to).lines).toEqual(['assistant Hello you']);
  });

  it.each(besides('anthropic'))('keeps the order of its blocks toward %s, or lists that it does not', (to) => {
    const content = [
      { type: 'tool_use', id: 'a', name: 'a', input: {} },
      { type: 'text', text: 'After' },
    ];
    const { lines, losses } = translate('anthropic', { messages: [assistant(content)] }, to);
    expect(losses.map(({ place }) => place)).toEqual(lines[0] === 'call a' ? [] : ['messages[0]']);
  });

  it.each(besides('chat'))("still ends on the user's turn where that is empty or blank, toward %s", (to) => {
    for (const words of ['', ' \n']) {
      const { lines, losses } = translate('chat', { messages: [user('Go'), assistant('Yes?'), user(words)] }, to);
      expect([lines.at(-1), losses[0].place]).toEqual(['user [No text]', 'messages[2]']);
    }
  });

  it.each(besides('anthropic'))('has a cited passage as one text, toward %s', (to) => {
    const content = ['It is ', 'green', '.'].map((text, at) => ({ type: 'text', text, citations: at % 2 ? [{}] : [] }));
    const { lines, losses } = translate('anthropic', { messages: [assistant(content)] }, to);
    expect([lines, losses[0].place]).toEqual([['assistant It is green.'], 'messages[0].content[1]']);
  });

  it("loses nothing of a call in Chat's older form", () => {
    const calling = { role: 'assistant', function_call: { name: 'a', arguments: '{}' } };
    const messages = [calling, { role: 'function', name: 'a', content: '1' }];
    expect(translate('chat', { messages }, 'ollama')).toMatchObject({ lines: ['call a', 'result 1'], losses: [] });
  });

  it('lists a role that no API has', () => {
    const { material } = translate('chat', { messages: [{ role: 'narrator', content: 'Hi' }] }, 'ollama');
    expect(material).toMatchObject([{ place: 'messages[0].role' }]);
  });

  it('is refused where it insists on a tool that it does not declare', () => {
    const request = { messages: [user('Go')], tools: [{ name: 'a' }], tool_choice: { type: 'tool', name: 'b' } };
    expect(() => translate('anthropic', request, 'chat')).toThrow('tool b, which it does not declare');
  });

  it('has no text of white space alone, toward Anthropic', () => {
    const input = [user('Go'), assistant('\n\n'), call('a'), output('a', '1')];
    expect(translate('responses', { input }, 'anthropic').lines).toEqual(['user Go', 'call a', 'result 1']);
  });

  it.each([
    [{ type: 'search_result', title: 'T', source: 'S', content: [{ type: 'text', text: 'Fact' }] }, 'T\nS\nFact'],
    [{ type: 'document', title: 'T', context: 'C', source: { type: 'text', data: 'Fact' } }, 'T\nC\nFact'],
    [{ type: 'document', source: { type: 'content', content: [{ type: 'text', text: 'Fact' }] } }, 'Fact'],
    [{ type: 'compaction', content: 'So far' }, 'So far'],
  ])("has the words of Anthropic's block %j", (block, words) => {
    const { lines, losses } = translate('anthropic', { messages: [user([block])] }, 'chat');
    expect([lines, losses]).toEqual([[`user ${words}`], []]);
  });

  it('declares the tool that a system message adds', () => {
    const tool = { type: 'tool_definition', definition: { name: 'late' } };
    const messages = [user('Go'), { role: 'system', content: [{ type: 'tool_addition', tool }] }];
    const { read, losses } = translate('anthropic', { messages }, 'responses');
    expect(read.tools).toMatchObject([{ name: 'late', schema: { type: 'object', properties: {} } }]);
    expect(losses).toEqual([]);
  });
});

it.each([
  ['gemini', { generationConfig: { responseModalities: ['TEXT'] } }, []],
  ['gemini', { generationConfig: { responseModalities: ['TEXT', 'IMAGE'] } }, ['generationConfig.responseModalities']],
  ['gemini', { generation_config: { response_modalities: ['AUDIO'] } }, ['generation_config.response_modalities']],
  ['chat', { modalities: ['text'], logit_bias: {} }, []],
  ['chat', { web_search_options: {} }, ['web_search_options']],
])('lists a field of %s only where it asks for something: %j', (api, fields, places) => {
  const history = api === 'chat' ? { messages: [user('Go')] } : { contents: [{ parts: [{ text: 'Go' }] }] };
  const { losses } = translate(api, { ...history, ...fields }, 'ollama');
  expect(losses).toMatchObject(places.map((place) => ({ place, material: true })));
});

describe('a file', () => {
  const asking = (part) => ({ contents: [{ role: 'user', parts: [part] }] });

  it.each(besides('gemini'))('is in standard base64, toward %s', (to) => {
    const part = { inline_data: { mime_type: 'image/jpg', data: '_9j_4A-Q' } };
    const { text } = translate('gemini', asking(part), to);
    expect(text).toContain('/9j/4A+Q');
    expect(text).not.toContain('image/jpg');
  });

  it.each(besides('gemini'))("that %s cannot take is a loss, and leaves the user's turn standing", (to) => {
    for (const part of [
      { inlineData: { mimeType: 'video/mp4', data: 'AAAA' } },
      { fileData: { mimeType: 'image/png', fileUri: 'gs://bucket/a.png' } },
      { fileData: { fileUri: 'https://www.youtube.com/watch?v=a' } },
    ]) {
      const { lines, material } = translate('gemini', asking(part), to);
      expect(lines).toEqual(['user [A file was left out here.]']);
      expect(material).toMatchObject([{ place: 'contents[0].parts[0]' }]);
    }
  });

  it('in a result is a loss too, where the API cannot take it', () => {
    const file = { type: 'input_file', file_data: 'data:application/msword;base64,UEsD' };
    const { lines, material } = translate('responses', { input: [call('a'), output('a', [file])] }, 'anthropic');
    expect(lines[1]).toBe('result [A file was left out here.]');
    expect(material).toMatchObject([{ place: 'input[1]' }]);
  });

  it.each(besides('responses'))("stays in the model's turn only where the API has it there: %s", (to) => {
    const input = [user('Draw'), { type: 'image_generation_call', result: PNG }, user('Again')];
    const { text, material } = translate('responses', { input }, to);
    expect([text.includes(PNG), material.length]).toEqual(['gemini', 'ollama'].includes(to) ? [true, 0] : [false, 1]);
  });

  it.each([
    [{ type: 'file', file: { file_data: 'JVBERi0x' } }, { inlineData: { mimeType: 'application/pdf' } }],
    [{ type: 'image_url', image_url: { url: 'https://a.test/b.JPG?c' } }, { fileData: { mimeType: 'image/jpeg' } }],
    [{ type: 'video_url', video_url: { url: 'https://a.test/b' } }, { fileData: { mimeType: 'video/mp4' } }],
  ])('gets the type that it lacks: %j', (part, expected) => {
    expect(translate('chat', { messages: [user([part])] }, 'gemini').body.contents[0].parts).toMatchObject([expected]);
  });

  it('has its hints listed as lost', () => {
    const image = (detail) => ({ type: 'image_url', image_url: { url: `data:image/png;base64,${PNG}`, detail } });
    const { losses } = translate('chat', { messages: [user([image('auto'), image('low')])] }, 'anthropic');
    expect(losses).toMatchObject([{ place: 'messages[0].content[1]', material: false }]);
  });
});

describe('a setting that the model would refuse', () => {
  it.each([
    [{ max_tokens: 1 }, 'responses', 'gpt-5', { maxTokens: 16 }, 'became 16'],
    [{ temperature: 1.5 }, 'anthropic', 'm', { temperature: 1 }, 'became 1'],
    [{ reasoning_effort: 'xhigh' }, 'responses', 'm', { effort: 'high' }, 'became "high"'],
    [{ reasoning_effort: 'high' }, 'ollama', 'm', { reasons: true }, 'became "on"'],
    [{ reasoning_effort: 'none' }, 'gemini', 'gemini-2.5-pro', { reasoningBudget: 512 }, '"off"'],
    [{ reasoning_effort: 'none' }, 'gemini', 'gemini-3.1-pro-preview', { effort: 'low' }, '"off"'],
    [{ temperature: 0, top_p: 1 }, 'anthropic', 'claude-haiku-4-5', { temperature: 0 }, 'Top-p'],
  ])('is changed and listed: %j toward %s', (settings, to, model, becomes, words) => {
    const { read, losses } = translate('chat', { messages: [user('Go')], ...settings }, to, model);
    expect(read.generation).toMatchObject(becomes);
    expect(losses).toMatchObject([{ what: expect.stringContaining(words), material: false }]);
  });

  it("includes a call's id that is too long for OpenAI", () => {
    const id = 'c'.repeat(70);
    const messages = [
      { role: 'assistant', tool_calls: [{ id, function: { name: 'a', arguments: '{}' } }] },
      { role: 'tool', tool_call_id: id, content: '1' },
    ];
    const [asked, answered] = translate('chat', { messages }, 'responses', 'gpt-5').body.input;
    expect([asked.call_id.length, answered.call_id]).toEqual([64, asked.call_id]);
  });
});
