import { expect, test } from 'vitest';
import { ASK, anthropic, assistant, chat, gemini, responses, text, user } from './support/messages';
import { candidate, completion, message, response } from './support/replies';
import { useEngine } from './support/rig';

const connect = useEngine();
const THOUGHT = { reasoning_content: 'Read it.' };
const SIGNED = anthropic.thinking('Read it.', 'c2ln');
const BLOCKS = [SIGNED, text('Looking.'), anthropic.call('a')];
const SEALED = responses.reasoning('rs_1', { encrypted_content: 'gAAAAABsealed' });

const replies = {
  chat: completion(chat.calls(['a'], THOUGHT), 'tool_calls'),
  anthropic: { json: message(BLOCKS, 'tool_use') },
  responses: { json: response([SEALED, responses.call('a')]) },
  gemini: { json: candidate(gemini.call('read', { thoughtSignature: 'c2+/bg==' })) },
};
const back = {
  chat: (turn: object, next: object = chat.result('a')) => ({ messages: [ASK, turn, next] }),
  anthropic: (...blocks: object[]) => ({ messages: [ASK, assistant(blocks), user([anthropic.result('a')])] }),
  responses: (...items: object[]) => ({ input: [ASK, ...items, responses.result('a')] }),
  gemini: (fields: object) => ({
    contents: [gemini.ask, gemini.model(gemini.call('read', fields)), gemini.user(gemini.result('read'))],
  }),
};
const withArguments = (args: string) => back.chat(assistant('', { ...THOUGHT, tool_calls: [chat.call('a', args)] }));

test.for([
  ['reasoning is dropped', 'chat', back.chat(chat.calls(['a'])), ['reasoning-dropped']],
  ['a reasoning item is dropped', 'responses', back.responses(responses.call('a')), ['reasoning-dropped']],
  ['reasoning is renamed', 'chat', back.chat(chat.calls(['a'], { reasoning: 'Read it.' })), ['reasoning-renamed']],
  [
    'a signature is changed',
    'anthropic',
    back.anthropic({ ...SIGNED, signature: 'b3RoZXI=' }, ...BLOCKS.slice(1)),
    ['signature-lost'],
  ],
  ['a signature is lost', 'gemini', back.gemini({}), ['signature-lost']],
  ['blocks are reordered', 'anthropic', back.anthropic(BLOCKS[1], BLOCKS[0], BLOCKS[2]), ['blocks-reordered']],
  ['arguments are altered', 'chat', withArguments('{"path":"makefile"}'), ['arguments-altered']],
  [
    'a call has no result',
    'chat',
    back.chat(chat.calls(['a'], THOUGHT), user('Stop.')),
    [expect.stringMatching(/call-without-result/)],
  ],
  ['arguments are only re-spelled', 'chat', withArguments('{ "path": "\\u004dakefile" }'), []],
  ['a signature is only re-spelled', 'gemini', back.gemini({ thoughtSignature: 'c2-_bg' }), []],
  [
    'a cache marker is added',
    'anthropic',
    back.anthropic(...BLOCKS.slice(0, 2), { ...BLOCKS[2], cache_control: { type: 'ephemeral' } }),
    [],
  ],
] as const)('show warns of what came back: %s', async ([, api, request, warnings]) => {
  const { send, engine } = await connect(api);
  const first = await send({}, replies[api]);
  const { id } = await send(request);
  const [shown] = await engine.json('show', String(id));
  expect(shown.conversation).toBe(first.conversation);
  const raised = shown.findings.filter(({ severity }) => severity !== 'info');
  expect(raised).toMatchObject(warnings.map((name) => ({ id: name, severity: 'warning' })));
});
