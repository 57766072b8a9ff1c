import type { RuleReply } from '../../../faults/rule';
import { declaredNames } from '../../../faults/streams/support/declared-tools';
import { asArray, isObject, type JsonObject } from '../../../model/json';
import { CallSorter } from '../call-sorter';
import { withListedCalls } from '../calls';

/** The older `/completions`, whose choices hold text and no message. */
export const isTextCompletion = (url: string): boolean => /(?<!\/chat)\/completions\/?(\?|$)/.test(url);

export const callsOf = (delta: JsonObject): JsonObject[] =>
  delta.tool_calls ? asArray(withListedCalls(delta).tool_calls).filter(isObject) : [];

export const sorterFor = (reply: RuleReply): CallSorter => new CallSorter(() => declaredNames(reply));
