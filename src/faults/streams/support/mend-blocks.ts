import { Assembler } from '../../../apis/common/replies/assembler';
import { errorIn } from '../../../apis/common/replies/errors';
import { isDone } from '../../../apis/common/replies/events';
import type { Step } from '../../../apis/common/replies/mending';
import { dialectOf } from '../../../apis/dialects';
import { isObject, type JsonObject, pathTo, withValue } from '../../../model/json';
import { changes } from '../../../wire/changes';
import { type Emit, pass, type StreamEvent } from '../../events';
import type { ReplyRewriter, RuleReply } from '../../rule';
import { EventWriter } from './event-writer';

/** A repair of what a reply says, for any API, streamed or whole. It sets what a spot `becomes`. */
export interface Mender {
  /** Sees each event once the API's reader has. A whole reply is one event. */
  see(step: Step): void;
  /** While this is true, events wait, and their spots can still be changed. They pass byte for byte if none is. */
  waits?(): boolean;
  /**
   * No more words will come. `step` is the event that says so, or an empty one after the last.
   * `isMarked` unless the stream just stopped, or failed.
   */
  end?(step: Step, isMarked: boolean): void;
  /** Is given each step as it goes out, to change more than spots. */
  send?(step: Step): void;
}

/** Runs a mender over a reply, and puts what it changed back into the bytes. */
export function mendBlocks({ request }: RuleReply, mender: Mender, reading = new Assembler()): ReplyRewriter {
  const read = dialectOf(request.api).readReply(reading);
  return mendEvents(mender, (step, name) => {
    reading.cursor.spots = step.spots;
    read(step.event, name);
    return reading.terminated;
  });
}

/** The same, for a mender that needs no reader. `read` fills in a step's spots, and says whether the reply is over. */
export function mendEvents(mender: Mender, read?: (step: Step, name: string | null) => boolean): ReplyRewriter {
  const writer = new EventWriter();
  const held: { event: StreamEvent; step: Step | undefined }[] = [];

  function see(event: JsonObject, name: string | null): Step {
    const step: Step = { event, spots: [], before: [], json: event };
    const isOver = read?.(step, name);
    mender.see(step);
    if (isOver || (held.length > 0 && errorIn(event, name))) mender.end?.(step, Boolean(isOver));
    return step;
  }

  function mended(step: Step): Step {
    for (const { holder, member, value, becomes } of step.spots) {
      if (becomes === undefined || becomes === value) continue;
      const path = pathTo(step.event, holder);
      if (path) step.json &&= withValue(step.json, [...path, member], becomes);
    }
    mender.send?.(step);
    return step;
  }

  /** Undefined for an event that goes on as it came. */
  function send(event: StreamEvent, step: Step | undefined): Emit[] | undefined {
    if (!step) return undefined;
    const { json, before } = mended(step);
    return json === event.json && before.length === 0 && !writer.shifted
      ? undefined
      : writer.write(event, json, before);
  }

  const flush = (): Emit[] => held.splice(0).flatMap(({ event, step }) => send(event, step) ?? pass(event));

  function release(isMarked = false): Emit[] {
    const last: Step = { event: {}, spots: [], before: [], json: null };
    mender.end?.(last, isMarked);
    return [...flush(), ...writer.add(mended(last).before)];
  }

  return {
    inPlace: true,
    body(json) {
      if (!isObject(json)) return [];
      const step = see(json, null);
      mender.end?.(step, true);
      return changes(json, mended(step).json);
    },
    event(event) {
      if (isDone(event.data)) return [...release(true), pass(event)];
      const step = isObject(event.json) ? see(event.json, event.name) : undefined;
      const waits = mender.waits?.();
      if (!waits && held.length === 0) return send(event, step);
      held.push({ event, step });
      return waits ? [] : flush();
    },
    release,
  };
}
