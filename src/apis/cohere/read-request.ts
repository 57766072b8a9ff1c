import { asNumber, asObject, isObject, type JsonObject } from '../../model/json';
import type { Generation, Prompt } from '../../model/prompt';
import { readChatTool, toolResult } from '../chat/read-request';
import { defined, extended, filled, reasoning } from '../common/content';
import { type Fields, readFields } from '../common/requests/generation';
import { historyReader, partsOf, promptOf, readEach, roleOf } from '../common/requests/read-prompt';
import { PLAN, readCohereCall, readCoherePart } from './content';

const readMessages = historyReader((message, path) => {
  const role = roleOf(message.role);
  if (role === 'tool') return { role, path, parts: [toolResult(message, path)] };
  const { content } = message;
  const planned = filled(message[PLAN]);
  const plan = planned ? [extended(reasoning(planned, PLAN), { path: [...path, PLAN] })] : [];
  const said = isObject(content)
    ? [extended(readCoherePart(content), { path: [...path, 'content'] })]
    : partsOf(content, [...path, 'content'], readCoherePart);
  const calls = readEach(message.tool_calls, [...path, 'tool_calls'], (call, at) =>
    extended(readCohereCall(call), { path: at }),
  );
  return { role, path, parts: [...said, ...plan, ...calls] };
});

const FIELDS: Fields = {
  maxTokens: 'max_tokens',
  temperature: 'temperature',
  topP: 'p',
  topK: 'k',
  seed: 'seed',
  stop: 'stop_sequences',
};

function readGeneration(body: JsonObject): Generation {
  const { type, token_budget } = asObject(body.thinking);
  const format = asObject(body.response_format);
  const mode = (['required', 'none'] as const).find((each) => each.toUpperCase() === body.tool_choice);
  return defined({
    ...readFields(body, FIELDS),
    toolChoice: mode && { mode },
    reasons: type ? type !== 'disabled' : undefined,
    reasoningBudget: asNumber(token_budget),
    output: format.type === 'json_object' ? defined({ schema: format.json_schema }) : undefined,
  });
}

export const readCoherePrompt = (body: JsonObject): Prompt =>
  promptOf(body, ['messages', 'tools'], {
    messages: readMessages(body.messages, ['messages']),
    tools: readEach(body.tools, ['tools'], readChatTool),
    generation: readGeneration(body),
  });
