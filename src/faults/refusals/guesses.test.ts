import { describe, expect, it } from 'vitest';
import { serverSaw } from '../../model/capture';
import { rewriteCapture } from '../../pipeline/rewrite-capture';
import { diagnose } from '../diagnose';
import { chatTool, completion, refusing } from '../examples/replies';
import { ASK, assistant, calling, developer, NEXT, toolMessage, user } from '../examples/requests';
import { activate, mergeChoices } from '../rules';
import { textOf } from '../testing/harness';
import { subjectOf } from '../testing/subjects';
import { isBesideForm } from './final';

const picture = (data: string) => user([{ type: 'image_url', image_url: { url: `data:image/png;base64,${data}` } }]);
const withSchema = (properties) => ({ tools: [chatTool('run', { type: 'object', properties })] });

/** The findings of a refusal, and the request after all of their fixes. */
function fixed(fields, words: string, more = {}) {
  const { api = 'chat', status = 400, ...rest } = more;
  const request = api === 'gemini' ? fields : { model: 'm', messages: [ASK], ...fields };
  const subject = subjectOf({ api, request, reply: refusing(words, status), ...rest });
  const findings = diagnose(subject).filter(({ id }) => id !== 'server-refused');
  const fixes = mergeChoices(findings.flatMap(({ fix }) => fix ?? []));
  const body = JSON.parse(textOf(serverSaw(rewriteCapture(subject.capture, activate(fixes)))));
  return { findings, rules: fixes.map(({ rule }) => rule), body };
}

it.each([
  ['Each turn needs at least one element.', { messages: [ASK, assistant(''), NEXT] }, 'drop-empty-content'],
  ["messages.content.type 参数非法，取值范围 ['text']", { messages: [picture('AAAA')], user: 'u' }, 'drop-images'],
  ['Could not build a grammar', withSchema({ a: { type: 'string', maxLength: 9e5 } }), 'drop-schema-keywords'],
  ['The schema is not well formed', withSchema({ a: { type: 'int' } }), 'correct-tool-schemas'],
  ['messages[1]: fits none of the forms', { messages: [ASK, picture('AAAA')], seed: 1 }, 'drop-images'],
  [
    'body -> messages -> 0 -> content -> list[union[Text,Image]] -> 0 -> Text -> type: no',
    { messages: [user([{ type: 'chart', bars: 3 }])] },
    'unknown-parts-to-text',
  ],
  [
    'Unsupported MIME type: png',
    { messages: [user([{ type: 'image_url', image_url: { url: 'data:png;base64,iVBORw0KGg' } }])] },
    'correct-image-types',
  ],
  ['Every call has a name', { messages: [ASK, calling('a'), toolMessage('a')] }, 'name-tool-results'],
  ['text is missing', { messages: [ASK, { ...calling('a'), content: null }, toolMessage('a')] }, 'fill-null-content'],
  ['Improperly formed request.', { messages: [ASK, calling('a'), toolMessage('a')] }, 'tool-turns-to-text'],
  ['One or more parameters are not valid (id 7)', { stop: [], seed: null }, 'adjust-request-fields'],
])('after %j, blames what the words are about', (words, fields, rule) => {
  expect(fixed(fields, words).rules).toEqual([rule]);
});

it.each([
  ['Penalties are switched off here', 'presence_penalty'],
  ['Prompt caching is switched off here', 'cache_salt'],
  ['Multiple candidates are switched off here', 'n'],
])('after %j, drops only %s', (words, field) => {
  const options = { presence_penalty: 1, cache_salt: 'a', n: 2 };
  const { body } = fixed(options, words);
  expect(Object.keys(options).filter((name) => !(name in body))).toEqual([field]);
});

it('takes a refusal of prompt caching for that, although it also speaks of the model', () => {
  const messages = [user([{ type: 'text', text: 'Go', cache_control: { type: 'ephemeral' } }])];
  const words = 'You invoked an unsupported model or your request did not allow prompt caching.';
  const { findings, body } = fixed({ messages }, words, { api: 'anthropic' });
  expect(findings.map(({ id }) => id)).toEqual(['stricter-servers-refuse']);
  expect(body.messages[0].content).toEqual([{ type: 'text', text: 'Go' }]);
});

describe('what loses nothing comes first', () => {
  it('of two guesses', () => {
    const { findings, rules } = fixed({ messages: [picture('AAAA'), assistant(''), NEXT] }, 'An image is blank');
    expect(rules).toEqual(['drop-empty-content']);
    expect(findings.at(-1)).toMatchObject({ message: expect.stringContaining('is an image'), fix: null });
  });

  it('when the words name a field', () => {
    expect(fixed({ tool_choice: 'auto' }, 'What is tool_choice for?').rules).toEqual(['drop-unused-tool-settings']);
  });
});

describe("Gemini's refusal of an object without properties keeps the tool", () => {
  const words = 'tools[0].function_declarations[0].parameters.properties: should be non-empty for OBJECT type';
  const open = { type: 'object', properties: { env: { type: 'object' } } };

  it('with no schema, if it takes nothing', () => {
    const { findings, body } = fixed(withSchema({}), words);
    expect(body.tools).toEqual([{ type: 'function', function: { name: 'run' } }]);
    expect(findings[0].fix).toMatchObject([{ lossy: false }]);
  });

  it('with an optional property in an inner object', () => {
    const { env } = fixed(withSchema(open.properties), words).body.tools[0].function.parameters.properties;
    expect([Object.keys(env.properties), env.required]).toEqual([['unused'], undefined]);
  });

  it("with the same schema, on Gemini's own API", () => {
    const contents = [{ role: 'user', parts: [{ text: 'Go' }] }];
    const tools = [{ functionDeclarations: [{ name: 'run', parameters: open }] }];
    const { body } = fixed({ contents, tools }, words, { api: 'gemini' });
    expect(body.tools).toEqual([{ functionDeclarations: [{ name: 'run', parametersJsonSchema: open }] }]);
  });
});

describe('with no reason given', () => {
  const old = [developer('Use tabs.'), ASK];

  it('names an unlikely cause, and fixes only the likelier one', () => {
    const { findings, rules } = fixed({ messages: [old[0], picture('AAAA')] }, 'Bad Request');
    expect(rules).toEqual(['developer-to-system']);
    expect(findings.at(-1)).toMatchObject({ message: expect.stringContaining('is an image'), fix: null });
  });

  it('does not blame what the server took in the turn before', () => {
    const previous = {
      request: { model: 'm', messages: old, seed: 1 },
      reply: { body: completion({ content: 'Done' }) },
    };
    const messages = [...old, assistant('Done'), picture('AAAA')];
    const { findings, rules } = fixed({ messages, seed: 1 }, 'Bad Request', { previous });
    expect([findings.length, rules]).toEqual([1, ['drop-images']]);
  });
});

const RISKY = { messages: [developer('Use tabs.'), picture('AAAA')], store: false, reasoning_effort: 'high' };

it.each([
  [400, 'This organization has been disabled.'],
  [400, 'User location is not supported for the API use.'],
  [400, "You're out of extra usage."],
  [400, 'Budget has been exceeded! Current cost: 10.2'],
  [400, 'The requested model is not supported.'],
  [400, 'The request was rejected because it was considered high risk'],
  [400, 'The system is busy.'],
  [400, '余额不足或无可用资源包,请充值。'],
  [500, '当前分组 default 下对于模型 m 无可用渠道'],
  [500, 'llama runner process has terminated: exit status 2'],
  [403, 'This needs the developer role.'],
  [429, 'Reasoning effort high is limited for now'],
  [503, 'The model does not support image input right now'],
])('offers no fix and no search after %i %j', (status, words) => {
  expect(fixed(RISKY, words, { status }).rules).toEqual([]);
  expect(isBesideForm(subjectOf({ api: 'chat', request: RISKY, reply: refusing(words, status) }))).toBe(true);
});

it.each([404, 405])('does not take %i for a missing API when the model lacks tools', (status) => {
  const { findings } = fixed(withSchema({}), 'Tool calling is not supported for model: m', { status });
  expect(findings.map(({ id }) => id)).toEqual(['tools-not-enabled']);
});

it('does not guess when the words name another cause', () => {
  expect(fixed(RISKY, 'The adapter weights are sharded wrongly').findings).toEqual([]);
});

it.each([
  ['This model supports at most 1 image per prompt.', ['CC']],
  ['The image exceeds 5 MB', ['AA', 'CC']],
  ['messages.0.content.0: failed to decode image', ['BBBBBB', 'CC']],
])('after %j, keeps the images %j', (words, kept) => {
  const { body } = fixed({ messages: ['AA', 'BBBBBB', 'CC'].map(picture) }, words);
  expect(JSON.stringify(body).match(/(?<=base64,)\w+/g)).toEqual(kept);
});

it("takes Gemini's schema away with its JSON mode, and leaves the other settings", () => {
  const generationConfig = { temperature: 0, responseMimeType: 'application/json', responseSchema: { type: 'STRING' } };
  const contents = [{ role: 'user', parts: [{ text: 'Go' }] }];
  const request = { contents, tools: [{ functionDeclarations: [{ name: 'run' }] }], generationConfig };
  const { body } = fixed(request, 'Function calling with a response mime type is unsupported', { api: 'gemini' });
  expect([body.generationConfig, body.tools]).toEqual([{ temperature: 0 }, request.tools]);
  expect(body.contents[0].parts[0].text).toMatch(/^Go.*JSON.*string/is);
});

it('never drops a part of every schema for a complaint about one', () => {
  const tools = [
    chatTool('read', { type: 'object', properties: { a: {} } }),
    chatTool('run', { type: 'object', properties: {} }),
  ];
  const { body } = fixed({ tools }, 'tools[1].function.parameters.properties: not to our taste');
  expect(body.tools).toEqual([tools[0]]);
});

it("counts a gateway's function declarations as the tools", () => {
  const tools = ['read', 'run'].map((name) => chatTool(name, { type: 'object', properties: {} }));
  expect(fixed({ tools }, 'tools[0].function_declarations[1] is bad').body.tools).toEqual([tools[0]]);
});

it.each([
  ['a parameter', withSchema({ $top: { type: 'integer' } }), 'Property keys must be plain', '$top'],
  ['a reserved tool', withSchema({}), "The function 'run' is reserved", undefined],
])('renames %s, and gives the client its own names back', (_, fields, words, key) => {
  const { findings, body } = fixed(fields, words);
  const { name, parameters } = body.tools[0].function;
  const argumentsOf = (each?: string): string => JSON.stringify(each ? { [each]: 5 } : {});
  const made = { name, arguments: argumentsOf(Object.keys(parameters.properties)[0]) };
  expect(made).not.toEqual({ name: 'run', arguments: argumentsOf(key) });

  const reply = { body: completion({ tool_calls: [{ id: 'a', type: 'function', function: made }] }) };
  const { capture } = subjectOf({ api: 'chat', request: { messages: [ASK], ...fields }, reply });
  const { delivered } = rewriteCapture(capture, activate(findings[0].fix));
  const [call] = JSON.parse(textOf(delivered)).choices[0].message.tool_calls;
  expect(call.function).toEqual({ name: 'run', arguments: argumentsOf(key) });
});
