import type { Api } from '../../model/capture';
import { asObject, type JsonObject, type JsonPath } from '../../model/json';
import type { Prompt, ToolSpec } from '../../model/prompt';
import { readAnthropicPrompt } from '../anthropic/read-request';
import { readChatPrompt } from '../chat/read-request';
import { asText, memberName } from '../common/content';
import { messagesReader, partsOf, promptOf, readEach, toolSpec } from '../common/requests/read-prompt';
import { apiOfRequest } from '../request-shape';
import { readConverseBlock } from './content';
import { readConverseGeneration } from './generation';

function readTool(tool: JsonObject, path: JsonPath): ToolSpec[] {
  const type = memberName(tool, 'cachePoint');
  if (!type) return [];
  const spec = asObject(tool[type]);
  return [toolSpec(type === 'toolSpec' ? 'function' : type, spec, asObject(spec.inputSchema).json, path)];
}

const readMessages = messagesReader(readConverseBlock);

function readConversePrompt(body: JsonObject): Prompt {
  return promptOf(body, ['system', 'messages', 'toolConfig'], {
    generation: readConverseGeneration(body),
    system: partsOf(body.system, ['system'], readConverseBlock),
    tools: readEach(asObject(body.toolConfig).tools, ['toolConfig', 'tools'], readTool),
    messages: readMessages(body.messages, ['messages']),
  });
}

/** The API in whose form a request is written. InvokeModel takes each model's own. */
export function formOfRequest(api: Api, body: JsonObject, url: string): Api {
  if (api !== 'bedrock' || !/\/invoke[\w-]*\/?(\?|$)/.test(url)) return api;
  return body.anthropic_version && body.messages ? 'anthropic' : (apiOfRequest(body) ?? 'chat');
}

function readPromptIn(api: Api, body: JsonObject): Prompt {
  if (api === 'anthropic') return readAnthropicPrompt(body);
  if (api === 'bedrock') return readConversePrompt(body);
  const field = ['inputText', 'message'].find((name) => asText(body[name]));
  if (!field) return readChatPrompt(body);
  const parts = partsOf(body[field], [field], readConverseBlock);
  return promptOf(body, [field], { messages: [{ role: 'user', parts, path: [field] }] });
}

export function readBedrockPrompt(body: JsonObject, url: string): Prompt {
  const prompt = readPromptIn(formOfRequest('bedrock', body, url), body);
  return { ...prompt, stream: /-stream\/?(\?|$)/.test(url) };
}
