import { asObject, asString, type JsonObject, type JsonPath } from '../../model/json';
import type { Prompt, ToolSpec } from '../../model/prompt';
import { filled } from '../common/content';
import { messagesReader, partsOf, promptOf, readEach, toolSpec } from '../common/requests/read-prompt';
import { readAnthropicBlock } from './content';
import { readAnthropicGeneration } from './generation';

const readMessages = messagesReader(readAnthropicBlock);

export function readAnthropicTool(tool: JsonObject, path: JsonPath): ToolSpec {
  const type = asString(tool.type) ?? 'custom';
  return toolSpec(type === 'custom' ? 'function' : type, tool, tool.input_schema, path);
}

export function readAnthropicPrompt(body: JsonObject): Prompt {
  const thread = asObject(body.thread);
  const continued = thread.type === 'continue';
  return promptOf(body, ['system', 'messages', 'tools'], {
    previousResponseId: continued ? filled(thread.previous_message_id) : undefined,
    held: continued ? { path: ['thread'], instructions: true } : undefined,
    generation: readAnthropicGeneration(body),
    system: partsOf(body.system, ['system'], readAnthropicBlock),
    messages: readMessages(body.messages, ['messages']),
    tools: readEach(body.tools, ['tools'], readAnthropicTool),
  });
}
