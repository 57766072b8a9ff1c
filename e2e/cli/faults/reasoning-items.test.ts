import { ASK, anthropic, assistant, chat, responses, text, user } from './support/messages';
import { chunks, completion, message, refusal, response } from './support/replies';
import { useEngine } from './support/rig';
import { requestFaults } from './support/tables';

const connect = useEngine();
const NEXT = user('And the tests?');
const PLAN = 'Start with the Makefile.';
const loop = (fields = {}) => [ASK, chat.calls(['a'], fields), chat.result('a')];
const called = (...deltas: object[]) =>
  chunks([...deltas, { tool_calls: [{ index: 0, ...chat.call('a') }] }], 'tool_calls');
const lacks = (words: string) => (body) => !JSON.stringify(body).includes(words);

const _thought = (...blocks: object[]) => ({ json: message([...blocks, anthropic.call('a')], 'tool_use') });

const PLAIN = responses.reasoning('rs_7', { content: [text(PLAN, 'reasoning_text')] });
const SEALED = responses.reasoning('rs_7', { encrypted_content: 'gAAAAABsealed' });
const CALL = responses.call('a', { id: 'fc_7' });
const DETAILS = [{ type: 'reasoning.encrypted', index: 0, id: 'a', data: 'c2VhbGVk', format: 'google-gemini-v1' }];
const piece = (fields: object) => ({ type: 'reasoning.text', index: 0, ...fields });
const THOUGHTS = [{ type: 'thought', insert_index: 0, text: PLAN, signature: 'c2ln' }];

requestFaults(connect, {
  'a reasoning item has lost what followed it': {
    api: 'responses',
    lossy: true,
    request: { input: [ASK, SEALED, NEXT] },
    refuses: [
      /rs_7/,
      refusal.openai("Item 'rs_7' of type 'reasoning' was provided without its required following item."),
    ],
    becomes: { input: [ASK, NEXT] },
  },
  'a reasoning item has lost the message that was recorded after it': {
    api: 'responses',
    earlier: [[{}, { json: response([SEALED, responses.message('msg_7', 'A tab.')]) }]],
    request: { input: [ASK, SEALED, NEXT] },
    refuses: [
      lacks('msg_7'),
      refusal.openai("Item 'rs_7' of type 'reasoning' was provided without its required following item."),
    ],
    becomes: { input: [ASK, SEALED, responses.message('msg_7', 'A tab.'), NEXT] },
  },
  'a call has lost its recorded reasoning item': {
    api: 'responses',
    earlier: [[{}, { json: response([SEALED, CALL]) }]],
    request: { input: [ASK, CALL, responses.result('a')] },
    refuses: [
      lacks('rs_7'),
      refusal.openai("Item 'fc_7' of type 'function_call' was provided without its required 'reasoning' item: 'rs_7'."),
    ],
    becomes: { input: [ASK, SEALED, CALL, responses.result('a')] },
  },
  'a call has lost a reasoning item that was never seen': {
    api: 'responses',
    lossy: true,
    request: { input: [ASK, CALL, responses.result('a')] },
    refuses: [
      /fc_7/,
      refusal.openai("Item 'fc_7' of type 'function_call' was provided without its required 'reasoning' item: 'rs_7'."),
    ],
    becomes: { input: [ASK, responses.call('a'), responses.result('a')] },
  },
  'a reasoning item was not stored': {
    api: 'responses',
    lossy: true,
    request: { store: false, input: [ASK, responses.reasoning('rs_7'), responses.call('a'), responses.result('a')] },
    refuses: [
      /rs_7/,
      refusal.openai("Item with id 'rs_7' not found. Items are not persisted when `store` is set to false.", {}, 404),
    ],
    becomes: { include: ['reasoning.encrypted_content'], input: [ASK, responses.call('a'), responses.result('a')] },
  },
  'OpenAI is sent the reasoning of a local server': {
    api: 'responses',
    lossy: true,
    request: { input: [ASK, PLAIN, assistant('A tab.'), NEXT] },
    refuses: [
      /reasoning_text/,
      refusal.openai(
        "Invalid 'input[1].content': array too long. Expected an array with maximum length 0, but got an array with length 1 instead.",
      ),
    ],
    becomes: { input: [ASK, assistant('A tab.'), NEXT] },
  },
  'OpenAI cannot verify encrypted reasoning': {
    api: 'responses',
    lossy: true,
    request: { input: [ASK, SEALED, assistant('A tab.'), NEXT] },
    refuses: [
      /gAAAAAB/,
      refusal.openai('The encrypted content gAAA...aled could not be verified.', { code: 'invalid_encrypted_content' }),
    ],
    becomes: { input: [ASK, assistant('A tab.'), NEXT] },
  },
  'vLLM is sent encrypted reasoning': {
    api: 'responses',
    lossy: true,
    request: { input: [ASK, { ...SEALED, summary: [text(PLAN, 'summary_text')] }, assistant('A tab.'), NEXT] },
    refuses: [/encrypted_content/, refusal.flat('Encrypted content is not supported.')],
    becomes: { input: [ASK, { ...PLAIN, summary: [text(PLAN, 'summary_text')] }, assistant('A tab.'), NEXT] },
  },
  'llama.cpp is sent reasoning with no text': {
    api: 'responses',
    lossy: true,
    request: { input: [ASK, SEALED, assistant('A tab.'), NEXT] },
    refuses: [/rs_7/, refusal.llama("item['content'] is not an array", 400)],
    becomes: { input: [ASK, assistant('A tab.'), NEXT] },
  },
  'reasoning details go back in fragments': {
    api: 'chat',
    request: {
      messages: loop({
        reasoning_details: [
          piece({ text: 'Start with ' }),
          piece({ text: 'the Makefile.' }),
          piece({ signature: 'c2ln' }),
          ...DETAILS,
        ],
      }),
    },
    refuses: [
      lacks(PLAN),
      refusal.relayed(refusal.anthropic('messages.1.content.0: Invalid `signature` in `thinking` block')),
    ],
    becomes: { messages: loop({ reasoning_details: [piece({ text: PLAN, signature: 'c2ln' }), ...DETAILS] }) },
  },
  'reasoning details are dropped': {
    api: 'chat',
    earlier: [[{}, called({ reasoning_details: DETAILS })]],
    request: { messages: loop() },
    refuses: [
      lacks('c2VhbGVk'),
      refusal.openai('Gemini models require OpenRouter reasoning details to be preserved in each request.'),
    ],
    becomes: { messages: loop({ reasoning_details: DETAILS }) },
  },
  'TensorZero thoughts are dropped': {
    api: 'chat',
    earlier: [[{}, completion(chat.calls(['a'], { tensorzero_extra_content: THOUGHTS }), 'tool_calls')]],
    request: { messages: loop() },
    becomes: { messages: loop({ tensorzero_extra_content: THOUGHTS }) },
  },
});
