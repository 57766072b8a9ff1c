import type { Block, Choice, ToolCall } from '../../../model/block';
import type { Subject } from '../../../model/decoded';
import { parseJson } from '../../../model/json';
import { blocksOf, endedAnswerOf } from '../../support/answer';

/** Arguments that were begun and are not JSON. Empty ones belong to a tool that takes none. */
export const isHalfWritten = (text: string): boolean => text.trim() !== '' && parseJson(text) === undefined;

/** Whole arguments, behind a `{}` with which the server opened the call. */
export const hasFalseOpening = (text: string): boolean => /^\{\}\s*\{/.test(text) && !isHalfWritten(text.slice(2));

/** Whether this is a call that the client is to run, and not the server. */
export const isClients = (block: Block | undefined): block is Block & ToolCall =>
  block?.kind === 'tool_call' && block.style !== 'server';

/** The calls of functions in a reply that has ended. */
export const finishedCalls = (subject: Subject): (Block & ToolCall)[] =>
  endedAnswerOf(subject) ? blocksOf(subject, 'tool_call').filter(({ style }) => !style) : [];

/** The calls that the client is to run. None, unless it can run them all. */
export function runnableCalls({ blocks }: Choice): (Block & ToolCall)[] {
  const calls = blocks.filter(isClients);
  return calls.every((call) => call.name && (call.style || !isHalfWritten(call.arguments))) ? calls : [];
}
