import {
  ASK,
  assistant,
  callItem,
  calling,
  developer,
  GEMINI_ASK,
  GEMINI_CALL,
  GEMINI_RESULT,
  geminiTurn,
  NEXT,
  outputItem,
  reasoningItem,
  runCall,
  system,
  text,
  thinking,
  toolMessage,
  toolResult,
  toolUse,
  user,
} from '../examples/requests';
import { anthropic, bedrock, chat, gemini, responses, testWordings, withFields } from './testing/wordings';

const BUDGET = { thinking: { type: 'enabled', budget_tokens: 2000 } };
const RESULT = user([toolResult('a')]);
const CHAT_IMAGE = { type: 'image_url', image_url: { url: 'data:,' } };
const SHOT = chat(ASK, calling('a'), toolMessage('a', [CHAT_IMAGE]));

testWordings({
  'tool-call-without-result': [
    [chat(ASK, calling('a'), NEXT), 'no result', 'invalid params, tool call and result not match (2013)'],
    [
      gemini(GEMINI_ASK, geminiTurn('model', { function_call: { name: 'run' } }), GEMINI_ASK),
      'no result',
      'The number of function response parts must equal the number of calls.',
    ],
  ],
  'orphan-tool-result': [
    [
      chat(ASK, toolMessage('a')),
      /"tool"/,
      "invalid params, tool result's tool id(a) not found (2013)",
      'Unexpected role RoleEnum.tool',
      '* contents[1].parts[0].function_response.name: Name cannot be empty.',
    ],
    [chat(ASK, calling('a'), toolMessage('a'), toolMessage('a')), 'earlier', "Duplicate value for 'tool_call_id' of a"],
    [
      bedrock(user([{ toolResult: { toolUseId: 'a', content: [{ json: { passed: 3 } }] } }])),
      'passed',
      'The number of toolResult blocks at messages.0.content exceeds the number of toolUse blocks',
    ],
  ],
  'thought-signature-invalid': [
    [
      chat(
        ASK,
        calling('a', { tool_calls: [{ ...runCall('a'), extra_content: { google: { thought_signature: 'c2l' } } }] }),
        toolMessage('a'),
      ),
      'skip_thought_signature_validator',
      'Thought signature is not valid.',
      `Invalid value at 'contents[1].parts[0].thought_signature' (TYPE_BYTES), Base64 decoding failed for "c2l"`,
    ],
    [
      chat(ASK, calling('a', { reasoning_details: [{ type: 'reasoning.encrypted', data: 'c2l' }] }), toolMessage('a')),
      /c2l/,
      'Corrupted thought signature.',
    ],
  ],
  'thinking-signature-invalid': [
    [
      anthropic(ASK, assistant([thinking(''), text('Done')]), NEXT),
      /thinking/,
      'each thinking block must contain thinking',
    ],
    [
      bedrock(
        user([{ text: 'Go' }]),
        assistant([{ reasoningContent: { reasoningText: { text: 'Hm', signature: 'x' } } }, { text: 'Done' }]),
        user([{ text: 'On' }]),
      ),
      /reasoningContent/,
      'The model returned the following errors: messages.1.content.0: Invalid `signature` in `thinking` block',
    ],
  ],
  'thinking-block-lost': [
    [
      withFields(anthropic(ASK, assistant([text('Running.'), thinking('c2ln'), toolUse('a')]), RESULT), BUDGET),
      '"signature":"c2ln"},{"type":"text"',
      'messages.1.content.0: the first block must be `thinking` or `redacted_thinking`. Found `text`.',
    ],
    [
      withFields(anthropic(ASK, assistant([thinking('c2ln'), toolUse('a')]), RESULT), BUDGET),
      /thinking/,
      '`thinking` blocks in the latest assistant message cannot be modified.',
    ],
    [
      withFields(chat(ASK, calling('a'), toolMessage('a')), { reasoning: { effort: 'high' } }),
      /reasoning/,
      'messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.',
    ],
  ],
  'system-message-not-first': [
    [
      anthropic(ASK, system('Offline.')),
      /"system"/,
      "role 'system' is not supported on this model",
      'Unexpected role "system". Use the top-level `system` parameter.',
      'role must be either user or assistant',
      `1 validation error: {'type': 'literal_error', 'loc': ('body', 'messages', 1, 'role'), 'msg': "Input should be 'user' or 'assistant'", 'input': 'system'}`,
    ],
    [
      responses(system('Be exact.'), ASK),
      'instructions',
      'System messages are not allowed',
      'Instructions are required',
    ],
    [
      chat(system('Be exact.'), ASK),
      /"system"/,
      'System role not supported',
      "Unsupported value: 'messages[0].role' does not support 'system' with this model.",
    ],
  ],
  'developer-role': [
    [
      chat(developer('Use tabs.'), ASK),
      /developer/,
      "developer is not one of ['system', 'assistant', 'user', 'tool']",
      'Incorrect role information',
      "A message's 'role' must be in [user, assistant, system, tool]. Got 'developer'.",
      "Unsupported value: 'messages[0].role' does not support 'developer' with this model.",
    ],
  ],
  'role-order': [
    [responses(ASK, NEXT), 'tests\\n\\nNow', 'Jinja Exception: conversation roles must alternate user and assistant'],
    [
      anthropic(ASK, assistant([toolUse('a')]), user([toolResult('a'), text('Stop')])),
      'OK.',
      "Unexpected role 'user' after role 'tool'",
    ],
    [
      bedrock(user([{ text: 'Go' }]), user([{ text: 'On' }])),
      '"Go"},{"text"',
      'A conversation must alternate between user and assistant roles.',
    ],
    [
      gemini(geminiTurn('model', GEMINI_CALL), geminiTurn('user', GEMINI_RESULT)),
      'Continue.',
      'Please ensure that function call turn comes immediately after a user turn.',
    ],
  ],
  'empty-content': [
    [
      gemini(GEMINI_ASK, geminiTurn('model', { text: '' }), geminiTurn('model', {}), geminiTurn('model'), GEMINI_ASK),
      /model/,
      '* contents[3].parts: contents.parts must not be empty.',
      "contents[2].parts[0].data: required oneof field 'data' must have one initialized field",
      'Unable to submit request because it has an empty text parameter.',
    ],
    [
      chat(ASK, assistant('', { reasoning_content: 'Hm' }), NEXT),
      'no content',
      "the message at position 1 with role 'assistant' must not be empty",
    ],
    [chat(ASK, calling('a'), toolMessage('a', '')), 'no content', 'messages: text content blocks must be non-empty'],
    [
      bedrock(
        assistant([{ toolUse: { toolUseId: 'a' } }]),
        user([{ toolResult: { toolUseId: 'a', status: 'error', content: [] } }]),
      ),
      'no content',
      'The content field at messages.1.content.0.toolResult cannot be empty when status value is error.',
    ],
  ],
  'reasoning-field-refused': [
    [
      chat(ASK, assistant('Done', { reasoning_content: 'Hm' }), NEXT),
      /reasoning_content/,
      'Please remove the reasoning_content from your message to continue.',
      "Extra inputs are not permitted, field: 'messages[1].reasoning_content', value: 'Hm'",
    ],
  ],
  'reasoning-not-accepted': [
    [
      anthropic(ASK, assistant([thinking('c2ln'), toolUse('a')]), RESULT),
      /thinking/,
      "messages.1.content.0: Input tag 'thinking' found using 'type' does not match any of the expected tags: 'text'",
      'This model does not support thinking blocks',
    ],
    [
      anthropic(ASK, assistant([text('Done'), thinking('c2ln')]), NEXT),
      /thinking/,
      'messages.1: The final block in an assistant message cannot be `thinking`.',
    ],
    [
      responses(ASK, reasoningItem({ encrypted_content: 'gAAAAB' }), callItem('a'), outputItem('a')),
      /rs_a/,
      'Reasoning input items can only be provided to a reasoning model. Remove reasoning items from your input.',
    ],
  ],
  'item-id-refused': [
    [
      responses(ASK, callItem('a', { id: 'f'.repeat(70) }), outputItem('a')),
      /ffff/,
      "Invalid 'input[1].id': string too long. Expected a string with maximum length 64.",
    ],
    [
      responses(ASK, ...[1, 2].map(() => assistant('Done', { id: 'msg_a' })), NEXT),
      /msg_a.*msg_a/,
      'Duplicate item found with id msg_a.',
    ],
  ],
  'reasoning-item-foreign': [
    [
      responses(ASK, reasoningItem({ encrypted_content: 'c2l' }), assistant('Done'), NEXT),
      /c2l/,
      'Could not decrypt the provided encrypted_content.',
    ],
  ],
  'reasoning-item-not-stored': [
    [responses(ASK, reasoningItem(), assistant('Done'), NEXT), /rs_a/, "Item with id 'rs_a' not found."],
  ],
  'image-not-accepted': [
    [
      SHOT,
      'image follows',
      'Param Incorrect: text is not set',
      'messages[2].content must be a string',
      "Invalid value: 'image_url'. Value must be 'text'.",
    ],
    [
      SHOT,
      /image_url/,
      "messages.content.type is invalid, allowed values: ['text']",
      "This model doesn't accept images",
      "'image_url' is not supported",
    ],
    [chat(user([text('See'), CHAT_IMAGE])), '"See\\n\\n[image removed]"', 'messages[0].content must be a string'],
    [
      anthropic(ASK, assistant([toolUse('a')]), user([{ ...toolResult('a'), content: [{ type: 'image' }] }])),
      'image follows',
      'Input should be a valid string',
      'request.messages.2.content.0.content.0.type: Invalid literal value, expected "text"',
    ],
  ],
});
