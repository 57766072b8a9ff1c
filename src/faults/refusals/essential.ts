import { type JsonObject, type JsonPath, valueAt } from '../../model/json';

/** Without one of these, the request would ask for something else. */
const ESSENTIAL = new Set(
  `model messages input contents system systemInstruction system_instruction instructions prompt request tools stream
   previous_response_id conversation thread cachedContent generate max_tokens role content parts type function tool_calls
   tool_call_id tool_use_id call_id arguments output parameters input_schema source data url functionCall functionResponse
   functionDeclarations function_declarations parametersJsonSchema args response toolUse toolResult toolUseId toolConfig
   toolSpec inputSchema inlineData images media_type mimeType tool_name`.split(/\s+/),
);

/** Whether this is a schema, a call's arguments or a result, whose keys are no fields of the API. */
export const holdsUsersData = (path: JsonPath): boolean =>
  /^(parameters|args|arguments|response)$|schema$/i.test(String(path.at(-1))) ||
  (path.at(-1) === 'input' && path.length > 2);

export const isInUsersData = (path: JsonPath): boolean => path.some((_, end) => holdsUsersData(path.slice(0, end)));

/** Whether a field says what the request asks, so that it must not be removed. */
export function isEssential(body: JsonObject, path: JsonPath): boolean {
  const last = path.at(-1);
  if (typeof last !== 'string' || isInUsersData(path)) return true;
  // A message can do without its name and an item without its id, but a call or a tool cannot.
  if (last === 'name') return path[0] !== 'messages' || path.length !== 3;
  // Gemini pairs calls and results by name, and Vertex refuses their ids.
  if (last === 'id') return path.length > 3 && !/^function_?(call|response)$/i.test(String(path.at(-2)));
  const isPayload = path.length > 2 && (last === 'text' || valueAt(body, [...path.slice(0, -1), 'type']) === last);
  return isPayload || ESSENTIAL.has(last);
}

/** Whether a field decides which model answers, from what history, or in which form. It must keep its value. */
export const isFixed = (path: JsonPath): boolean =>
  path.length === 1 && /^(model|stream|previous_response_id|conversation|cachedContent)$/.test(String(path[0]));
