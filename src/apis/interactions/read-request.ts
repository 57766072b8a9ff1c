import { asObject, asString, isObject, type Json, type JsonObject, type JsonPath } from '../../model/json';
import type { Message, Prompt } from '../../model/prompt';
import { defined, extended, filled } from '../common/content';
import { type Fields, readFields } from '../common/requests/generation';
import { historyReader, partsOf, promptOf, readEach, roleOf, toolSpec } from '../common/requests/read-prompt';
import { readStep, SPEAKERS } from './steps';

function readItem(item: JsonObject, path: JsonPath): Message {
  const speaker = SPEAKERS.get(item.type) ?? (item.role ? roleOf(item.role) : undefined);
  if (speaker) return { role: speaker, parts: partsOf(item.content, [...path, 'content'], readStep), path };
  const part = extended(readStep(item), { path });
  if (item.type === 'function_result') return { role: 'tool', parts: [part], path };
  const isUsers = part.kind === 'text' || (part.kind === 'other' && part.media);
  return { role: isUsers ? 'user' : 'assistant', parts: [part], path };
}

const readItems = historyReader(readItem);

/** The input is a text, one part, a list of parts, or a list of steps. Neighbours of one speaker are one message. */
function readInput(input: Json | undefined): Message[] {
  const path = ['input'];
  if (typeof input === 'string') return [{ role: 'user', parts: partsOf(input, path, readStep), path }];
  const messages: Message[] = [];
  for (const message of isObject(input) ? [readItem(input, path)] : readItems(input, path)) {
    const last = messages.at(-1);
    if (last?.role === message.role) for (const part of message.parts) last.parts.push(part);
    else messages.push({ ...message, parts: [...message.parts] });
  }
  return messages;
}

const FIELDS: Fields = {
  maxTokens: 'max_output_tokens',
  temperature: 'temperature',
  topP: 'top_p',
  seed: 'seed',
  stop: 'stop_sequences',
  effort: 'thinking_level',
};

export function readInteractionsPrompt(body: JsonObject): Prompt {
  const previous = 'previous_interaction_id';
  return promptOf(body, ['input', 'system_instruction', 'tools', previous], {
    model: asString(body.model ?? body.agent),
    system: partsOf(body.system_instruction, ['system_instruction'], readStep),
    tools: readEach(body.tools, ['tools'], (tool, path) =>
      toolSpec(asString(tool.type) ?? 'function', tool, tool.parameters, path),
    ),
    messages: readInput(body.input),
    previousResponseId: filled(body[previous]),
    held: body[previous] ? { path: [previous], instructions: false } : undefined,
    generation: defined(readFields(asObject(body.generation_config), FIELDS)),
  });
}
