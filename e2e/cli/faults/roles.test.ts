import { expect } from 'vitest';
import { ASK, anthropic, assistant, chat, developer, system, text, user } from './support/messages';
import { refusal } from './support/replies';
import { useEngine } from './support/rig';
import { requestFaults } from './support/tables';

const connect = useEngine();
const NEXT = user('Never mind, try the tests.');
const holding = (words: string) => expect.toSatisfy((value) => JSON.stringify(value).includes(words));
const NOT_FIRST = 'Jinja Exception: System message must be at the beginning.';
const IMAGE = { type: 'image_url', image_url: { url: 'data:image/png;base64,iVBORw0K' } };

requestFaults(connect, {
  'two system messages lead': {
    api: 'chat',
    request: { messages: [system('Be exact.'), system('Use tabs.'), ASK] },
    refuses: [({ messages }) => messages[1].role === 'system', refusal.llama(NOT_FIRST)],
    becomes: { messages: [system('Be exact.\n\nUse tabs.'), ASK] },
  },
  'developer items follow the instructions and the user': {
    api: 'responses',
    lossy: true,
    request: {
      instructions: 'Be exact.',
      input: [developer([text('Use tabs.', 'input_text')]), ASK, developer('Sandbox is on.')],
    },
    refuses: [/developer|"system"/, refusal.flat(NOT_FIRST)],
    becomes: { instructions: 'Be exact.\n\nUse tabs.', input: [ASK, user(holding('Sandbox is on.'))] },
  },
  'a system message stands among Anthropic messages': {
    api: 'anthropic',
    lossy: true,
    request: { messages: [ASK, assistant([anthropic.call('a')]), system('Plan mode.'), user([anthropic.result('a')])] },
    refuses: [
      /"role":"system"/,
      refusal.plain('messages[2].role: unknown variant `system`, expected `user` or `assistant` at line 1 column 212'),
    ],
    becomes: {
      messages: [ASK, assistant([anthropic.call('a')]), user([anthropic.result('a')]), user(holding('Plan mode.'))],
    },
  },
  'pydantic refuses a trailing system message': {
    api: 'anthropic',
    lossy: true,
    request: { messages: [ASK, system([text('Plan mode.')])] },
    refuses: [
      /"role":"system"/,
      {
        status: 422,
        json: {
          detail: [
            {
              type: 'literal_error',
              loc: ['body', 'messages', 1, 'role'],
              msg: "Input should be 'user' or 'assistant'",
            },
          ],
        },
      },
    ],
    becomes: { messages: [user([text(ASK.content), text(expect.stringContaining('Plan mode.'))])] },
  },
  'the developer role is unknown': {
    api: 'chat',
    request: { messages: [developer('Be exact.'), ASK] },
    refuses: [
      /developer/,
      refusal.plain(
        'messages[0].role: unknown variant `developer`, expected one of `system`, `user`, `assistant`, `tool`',
      ),
    ],
    becomes: { messages: [system('Be exact.'), ASK] },
  },
  'a template knows no developer role, and wants one system message': {
    api: 'chat',
    request: { messages: [system('Be exact.'), developer('Use tabs.'), ASK] },
    refuses: [({ messages }) => messages[1].role !== 'user', refusal.flat('Unexpected message role.')],
    becomes: { messages: [system('Be exact.\n\nUse tabs.'), ASK] },
  },
  'the developer role is refused in words that no check knows': {
    api: 'chat',
    request: { messages: [developer('Be exact.'), ASK] },
    refuses: [/developer/, refusal.bare('no template branch for author "developer"')],
    becomes: { messages: [system('Be exact.'), ASK] },
  },
  'a template knows no developer item': {
    api: 'responses',
    request: { input: [developer('Be exact.'), ASK] },
    refuses: [/developer/, refusal.llama('Unexpected message role.')],
    becomes: { input: [system('Be exact.'), ASK] },
  },
  'text blocks are blank': {
    api: 'anthropic',
    request: {
      messages: [ASK, assistant([text('\n\n'), anthropic.call('a')]), user([anthropic.result('a'), text('')])],
    },
    refuses: [/"text":/, refusal.anthropic('messages: text content blocks must contain non-whitespace text')],
    becomes: { messages: [ASK, assistant([anthropic.call('a')]), user([anthropic.result('a')])] },
  },
  'an interrupted turn is empty': {
    api: 'chat',
    request: { messages: [ASK, assistant(''), NEXT] },
    refuses: [
      /assistant/,
      refusal.openai("Invalid request: the message at position 1 with role 'assistant' must not be empty"),
    ],
    becomes: { messages: [ASK, NEXT] },
  },
  'a Converse text block is blank': {
    api: 'bedrock',
    request: { messages: [user([{ text: '' }, { text: 'Why?' }])] },
    refuses: [
      /"text":""/,
      refusal.bedrock(
        'The text field in the ContentBlock object at messages.0.content.0 is blank. Add text to the text field, and try again.',
      ),
    ],
    becomes: { messages: [user([{ text: 'Why?' }])] },
  },
  'the user speaks right after a tool': {
    api: 'chat',
    lossy: true,
    request: { messages: [ASK, chat.calls(['Zk29aLm01']), chat.result('Zk29aLm01'), NEXT] },
    refuses: [({ messages }) => messages[3].role === 'user', refusal.flat("Unexpected role 'user' after role 'tool'")],
    becomes: {
      messages: [ASK, chat.calls(['Zk29aLm01']), chat.result('Zk29aLm01'), assistant(expect.any(String)), NEXT],
    },
  },
  'the user speaks twice': {
    api: 'chat',
    lossy: true,
    request: { messages: [ASK, NEXT] },
    refuses: [
      ({ messages }) => messages.length > 1,
      refusal.llama(
        'After the optional system message, conversation roles must alternate user/assistant/user/assistant/...',
      ),
    ],
    becomes: { messages: [user(expect.toSatisfy((value) => /build fail.*the tests/.test(JSON.stringify(value))))] },
  },
  'a tool result holds a screenshot': {
    api: 'chat',
    request: { messages: [ASK, chat.calls(['a', 'b']), chat.result('a', [text('Taken.'), IMAGE]), chat.result('b')] },
    refuses: [
      ({ messages }) => JSON.stringify(messages[2]).includes('image_url'),
      refusal.openai(
        "Invalid 'messages[2]'. Image URLs are only allowed for messages with role 'user', but this message with role 'tool' contains an image URL.",
      ),
    ],
    becomes: {
      messages: [
        ASK,
        chat.calls(['a', 'b']),
        chat.result('a', holding('Taken.')),
        chat.result('b'),
        user(expect.arrayContaining([IMAGE])),
      ],
    },
  },
  'a text-only model is sent an image': {
    api: 'chat',
    lossy: true,
    request: { messages: [user([text('What is this?'), IMAGE])] },
    refuses: [
      /image_url/,
      refusal.llama('image input is not supported - hint: if this is unexpected, you may need to provide the mmproj'),
    ],
    becomes: { messages: [user([text('What is this?'), text(expect.stringContaining('image'))])] },
  },
  'DeepSeek has no image part': {
    api: 'chat',
    lossy: true,
    request: { messages: [user([IMAGE])] },
    refuses: [
      /image_url/,
      refusal.openai(
        'Failed to deserialize the JSON body into the target type: messages[0]: unknown variant `image_url`, expected `text`',
      ),
    ],
    becomes: { messages: [user(holding('image'))] },
  },
  'the history ends with the assistant': {
    api: 'chat',
    lossy: true,
    request: { messages: [ASK, assistant('It is')] },
    refuses: [
      ({ messages }) => messages.at(-1).role === 'assistant',
      refusal.flat('Expected last role User or Tool (or Assistant with prefix True) for serving but got assistant'),
    ],
    becomes: { messages: [ASK, assistant('It is'), user('Continue.')] },
  },
});
