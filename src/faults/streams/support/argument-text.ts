import type { Block, Choice, ToolCall } from '../../../model/block';
import { parseJson } from '../../../model/json';

/** Arguments that were begun and are not JSON. Empty ones belong to a tool that takes none. */
export const isHalfWritten = (text: string): boolean => text.trim() !== '' && parseJson(text) === undefined;

/** Whether this is a call that the client is to run, and not the server. */
export const isClients = (block: Block | undefined): block is Block & ToolCall =>
  block?.kind === 'tool_call' && block.style !== 'server';

/** The calls that the client is to run. None, unless it can run them all. */
export function runnableCalls({ blocks }: Choice): (Block & ToolCall)[] {
  const calls = blocks.filter(isClients);
  return calls.every((call) => call.name && (call.style || !isHalfWritten(call.arguments))) ? calls : [];
}
