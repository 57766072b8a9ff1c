import { asArray, isObject, type JsonObject } from '../../../model/json';
import { withListedCalls } from '../calls';

/** The older `/completions`, whose choices hold text and no message. */
export const isTextCompletion = (url: string): boolean => /(?<!\/chat)\/completions\/?(\?|$)/.test(url);

export const callsOf = (delta: JsonObject): JsonObject[] =>
  delta.tool_calls ? asArray(withListedCalls(delta).tool_calls).filter(isObject) : [];
