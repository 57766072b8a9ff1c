import { asArray } from '../../model/json';
import { countShared, type Message } from '../../model/prompt';
import type { Seen } from './repairs';

/** The turns before the first new message that are looked at again, since a fault may lie between old and new. */
const TURNS_REPEATED = 2;

function startOfTurns(messages: readonly Message[], before: number): number {
  let [start, turns] = [before, 0];
  while (start > 0 && turns < TURNS_REPEATED) {
    start--;
    if (messages[start]?.role === 'assistant' && messages[start - 1]?.role !== 'assistant') turns++;
  }
  return start;
}

/** The request without its messages before `start`. In the body they become null, so that paths stay true. */
function from(start: number, seen: Seen): Seen {
  const messages = seen.prompt.messages.slice(start);
  const [list, at] = messages[0]?.path ?? [];
  const cut = typeof at === 'number' && { [String(list)]: asArray(seen.body[String(list)]).slice().fill(null, 0, at) };
  return { ...seen, prompt: { ...seen.prompt, messages }, body: { ...seen.body, ...cut } };
}

/**
 * `find`, for a fault that lies within a turn or between neighbouring ones. Of a history that begins with the very
 * messages of one in which it found nothing, it is shown only the end, and the whole only if it finds something there.
 */
export function inNewTurns<Found>(find: (seen: Seen) => Found | null): (seen: Seen) => Found | null {
  // By its first message, the last history that was free of the fault.
  const clean = new WeakMap<Message, readonly Message[]>();
  return (seen) => {
    const { messages } = seen.prompt;
    const [first] = messages;
    if (!first || seen.said) return find(seen);
    const start = startOfTurns(messages, countShared(messages, clean.get(first) ?? []));
    const found = start > 0 && !find(from(start, seen)) ? null : find(seen);
    if (!found) clean.set(first, messages);
    return found;
  };
}
