import { type Content, isCall, type ToolResult } from '../model/block';
import { takeUntil } from '../model/lists';
import type { Message, Part } from '../model/prompt';
import type { Trip } from '../model/turn';
import { isClientCall } from './content';

export type ResultPart = Part & ToolResult;

/**
 * The result of each of a reply's calls, among the messages that follow it. Ids may repeat, be missing or have been
 * rewritten by the client, so each result is used once: by id, then by name, then by place.
 */
export function pairResults<Call extends Content>(
  reply: readonly Call[],
  trips: Trip[],
  after: readonly Message[],
): Map<Call, ResultPart> {
  const free = takeUntil(after, ({ role }) => role === 'assistant')
    .flatMap((message) => message.parts)
    .filter((part): part is ResultPart => part.kind === 'tool_result');
  const paired = new Map<Call, ResultPart>();
  const pairBy = (fits: (result: ResultPart, callId: string | undefined, name: string) => boolean): void => {
    for (const block of reply.filter(isClientCall)) {
      const returned = trips.find((trip) => Object.is(trip.block, block))?.part;
      const callId = (returned && isCall(returned) && returned.callId) || block.callId;
      const at = paired.has(block) ? -1 : free.findIndex((result) => fits(result, callId, block.name));
      for (const result of at < 0 ? [] : free.splice(at, 1)) paired.set(block, result);
    }
  };
  pairBy((result, callId) => Boolean(callId) && result.callId === callId);
  pairBy((result, callId, name) => !(callId && result.callId) && result.name === name);
  pairBy((result, callId) => !(callId && result.callId) && !result.name);
  return paired;
}
