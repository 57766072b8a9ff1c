import { expect } from 'vitest';
import { ASK, anthropic, assistant, chat, responses, text, user } from './support/messages';
import { refusal } from './support/replies';
import { APIS, useEngine } from './support/rig';
import { requestFaults } from './support/tables';

const connect = useEngine();
const unknownName = (name: string) => `Invalid JSON payload received. Unknown name "${name}": Cannot find field.`;
const billing = (hash: string) =>
  text(`x-anthropic-billing-header: cc_version=2.1.80.${hash}; cc_entrypoint=sdk-cli; cch=${hash};`);
const CACHED = { ...text('Be exact.'), cache_control: { type: 'ephemeral' } };
const PICTURE = { type: 'input_image', image_url: 'data:image/png;base64,iVBORw0K' };
const LATER = [ASK, assistant('A tab.'), user('Where?')];

requestFaults(connect, {
  'a billing line changes the start of every prompt': {
    api: 'anthropic',
    request: { system: [billing('f00d1'), CACHED] },
    becomes: { system: [CACHED] },
  },
  'a billing line leads a system string': {
    api: 'anthropic',
    request: { system: `${billing('f00d1').text}\nBe exact.` },
    becomes: { system: 'Be exact.' },
  },
  'tools change places between turns': {
    api: 'chat',
    earlier: [
      [
        { tools: [chat.tool('write'), chat.tool('read')] },
        { json: { choices: [{ message: assistant('A tab.'), finish_reason: 'stop' }] } },
      ],
    ],
    request: { messages: LATER, tools: [chat.tool('read'), chat.tool('write')] },
    becomes: { tools: [chat.tool('write'), chat.tool('read')] },
  },
  'tools change places between requests that share no history': {
    api: 'responses',
    earlier: [
      [{ input: 'Who broke it?', tools: [responses.tool('write'), responses.tool('read')] }, APIS.responses.ok],
    ],
    request: { tools: [responses.tool('read'), responses.tool('write')] },
    says: '`read` at place 2 and not 1',
    becomes: { tools: [responses.tool('write'), responses.tool('read')] },
  },
  'a reasoning model refuses max_tokens': {
    api: 'chat',
    request: { max_tokens: 700 },
    refuses: [
      /max_tokens/,
      refusal.openai(
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      ),
    ],
    becomes: { max_tokens: undefined, max_completion_tokens: 700 },
  },
  'Mistral refuses max_completion_tokens': {
    api: 'chat',
    request: { max_completion_tokens: 700 },
    refuses: [/max_completion/, refusal.extraFields('max_completion_tokens')],
    becomes: { max_tokens: 700, max_completion_tokens: undefined },
  },
  'Ollama ignores max_completion_tokens': {
    api: 'chat',
    request: { max_completion_tokens: 2 },
    accepts: {
      json: {
        system_fingerprint: 'fp_ollama',
        choices: [{ message: assistant('It is a tab.'), finish_reason: 'stop' }],
        usage: { prompt_tokens: 9, completion_tokens: 5 },
      },
    },
    becomes: { max_tokens: 2, max_completion_tokens: undefined },
  },
  'a beta field is refused': {
    api: 'anthropic',
    lossy: true,
    headers: { 'anthropic-beta': 'context-management-2025-06-27,files-api-2025-04-14' },
    request: { context_management: { edits: [{ type: 'clear_thinking_20251015' }] } },
    refuses: [/context_management/, refusal.bedrock('context_management: Extra inputs are not permitted')],
    becomes: { context_management: undefined },
    also: ({ arrivedHeaders }) => expect(arrivedHeaders['anthropic-beta']).toBe('files-api-2025-04-14'),
  },
  'a beta field of several tools is refused': {
    api: 'anthropic',
    lossy: true,
    request: { tools: ['read', 'stat'].map((name) => ({ ...anthropic.tool(name), input_examples: [{ path: 'a' }] })) },
    refuses: [/input_examples/, refusal.anthropic('tools.1.custom.input_examples: Extra inputs are not permitted')],
    says: 'stat',
    becomes: { tools: [anthropic.tool('read'), anthropic.tool('stat')] },
  },
  'Google refuses two options, in a list': {
    api: 'chat',
    request: { store: false, prompt_cache_key: 'run-7', seed: 7 },
    refuses: [
      /store|prompt_cache_key/,
      refusal.googleList(`${unknownName('store')}\n${unknownName('prompt_cache_key')}`),
    ],
    becomes: { store: undefined, prompt_cache_key: undefined },
  },
  'Mistral refuses an option': {
    api: 'chat',
    request: { metadata: { run: '7' } },
    refuses: [/metadata/, refusal.extraFields('metadata')],
    becomes: { metadata: undefined },
  },
  'a Responses server refuses an option': {
    api: 'responses',
    request: { safety_identifier: 'u7' },
    refuses: [/safety/, refusal.openai("Unknown parameter: 'safety_identifier'.", { param: 'safety_identifier' })],
    becomes: { safety_identifier: undefined },
  },
  'adaptive thinking is refused': {
    api: 'anthropic',
    lossy: true,
    request: { thinking: { type: 'adaptive' }, temperature: 0.3 },
    refuses: [/adaptive|temperature/, refusal.anthropic('adaptive thinking is not supported on this model')],
    becomes: {
      thinking: { type: 'enabled', budget_tokens: expect.toSatisfy((n) => n >= 1024 && n < 16000) },
      temperature: undefined,
    },
  },
  'a thinking budget is refused': {
    api: 'anthropic',
    lossy: true,
    request: { thinking: { type: 'enabled', budget_tokens: 2048 } },
    refuses: [
      /enabled/,
      refusal.anthropic(
        '"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.',
      ),
    ],
    becomes: { thinking: { type: 'adaptive' } },
  },
  'a temperature is refused beside thinking': {
    api: 'anthropic',
    lossy: true,
    request: { thinking: { type: 'enabled', budget_tokens: 2048 }, temperature: 0 },
    refuses: [/temperature/, refusal.anthropic('`temperature` may only be set to 1 when thinking is enabled.')],
    becomes: { temperature: undefined },
  },
  'Groq knows two efforts': {
    api: 'chat',
    lossy: true,
    request: { reasoning_effort: 'high' },
    refuses: [/high/, refusal.openai('`reasoning_effort` must be one of `none` or `default`')],
    becomes: { reasoning_effort: 'default' },
  },
  'a model lacks the highest effort': {
    api: 'responses',
    lossy: true,
    request: { reasoning: { effort: 'xhigh', summary: 'auto' } },
    refuses: [
      /xhigh/,
      refusal.openai(
        "Unsupported value: 'xhigh' is not supported with the 'm' model. Supported values are: 'low', 'medium', and 'high'.",
        { param: 'reasoning.effort' },
      ),
    ],
    becomes: { reasoning: { effort: 'high', summary: 'auto' } },
  },
  'an Ollama model cannot think': {
    api: 'ollama',
    lossy: true,
    request: { think: true },
    refuses: [/"think":true/, refusal.bare('"m" does not support thinking')],
    becomes: { think: undefined },
  },
  'a Gemini model cannot think': {
    api: 'gemini',
    lossy: true,
    request: { generationConfig: { topK: 4, thinkingConfig: { thinkingLevel: 'high' } } },
    refuses: [/thinkingLevel/, refusal.google('Thinking level is not supported for this model.')],
    becomes: { generationConfig: { topK: 4, thinkingConfig: {} } },
  },
  'only the output allowance overflows': {
    api: 'chat',
    lossy: true,
    request: { max_tokens: 32000 },
    refuses: [
      ({ max_tokens }) => max_tokens > 32768 - 4000,
      refusal.flat(
        "This model's maximum context length is 32768 tokens. However, you requested 32000 output tokens and your prompt contains at least 4000 input tokens",
      ),
    ],
    becomes: { max_tokens: expect.toSatisfy((limit) => limit >= 1000) },
  },
  'Ollama refuses a text part': {
    api: 'responses',
    request: { input: [user([text('Why?')])] },
    refuses: [/"type":"text"/, refusal.openai('input[0]: unknown content type: text')],
    becomes: { input: [user([text('Why?', 'input_text')])] },
  },
  'vLLM refuses every lax shape at once': {
    api: 'responses',
    request: {
      input: [user([text('Why?'), PICTURE]), assistant([text('A tab.')], { id: null }), ASK],
      tools: [chat.tool()],
    },
    refuses: [
      /"type":"text"|"id":null|"function":/,
      refusal.flat(
        "212 validation errors:\n  {'type': 'string_type', 'loc': ('body', 'input', 'str'), 'msg': 'Input should be a valid string'}",
      ),
    ],
    becomes: {
      input: [
        user([text('Why?', 'input_text'), { ...PICTURE, detail: 'auto' }]),
        responses.message(expect.stringMatching(/^msg_/), 'A tab.'),
        ASK,
      ],
      tools: [{ ...responses.tool(), strict: false }],
    },
  },
  'LM Studio wants a text format': {
    api: 'responses',
    request: { text: { verbosity: 'low' } },
    refuses: [
      (body) => !body.text.format,
      refusal.openai('Required', { param: 'text.format', code: 'missing_required_parameter' }),
    ],
    becomes: { text: { verbosity: 'low', format: { type: 'text' } } },
  },
});
