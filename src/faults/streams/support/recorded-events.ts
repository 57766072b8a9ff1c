import { withBareError } from '../../../apis/common/replies/events';
import type { Block } from '../../../model/block';
import type { Frame } from '../../../model/frame';
import type { Json, JsonObject } from '../../../model/json';
import { utf8 } from '../../../wire/text';
import type { StreamEvent } from '../../events';
import { answerOf, shared } from '../../support/answer';

export class RecordedEvent implements StreamEvent {
  readonly frame;
  readonly name;
  readonly data;
  readonly json;

  constructor(frame: Frame) {
    this.frame = withBareError(frame);
    ({ name: this.name, data: this.data, json: this.json } = this.frame);
  }

  get raw(): string {
    return utf8(this.frame.bytes);
  }
}

export const allEvents = shared((subject) =>
  (answerOf(subject)?.frames ?? []).map((frame) => new RecordedEvent(frame)),
);

/** Members that say what an event is, and where it belongs. */
const TELLING = /(id|index|type|name|role|reason)$/i;

/** Whether two values differ in nothing but words and counters. */
function isAlike(one: Json | undefined, other: Json | undefined, member = ''): boolean {
  if (one === other) return true;
  if (!one || !other || typeof one !== typeof other) return false;
  if (typeof one !== 'object') return !TELLING.test(member) && Number.isInteger(one) === Number.isInteger(other);
  const names = Object.keys(one);
  return (
    names.length === Object.keys(other).length &&
    names.every((name) => isAlike((one as JsonObject)[name], (other as JsonObject)[name], name))
  );
}

/** More deltas than any rule waits for before it judges them. */
const FIRST_ALIKE = 16;

/** The frames in the middle of a block's runs of like deltas. */
function middleOf(block: Block, frames: Frame[]): number[] {
  const middle: number[] = [];
  for (const [first, last] of block.frames) {
    for (let at = first + 1, alike = 0; at <= last; at++) {
      const [before, frame] = [frames[at - 1], frames[at]];
      // Only with all of a block's fragments does it show that this one has them again.
      if (block.kind === 'tool_call' && (frame?.data?.length ?? 0) > block.arguments.length) return [];
      if (before?.name === frame?.name && 'text' in block && (frame?.data?.length ?? 0) > block.text.length / 2)
        return [];
      alike = frame?.json && before?.name === frame.name && isAlike(before.json, frame.json) ? alike + 1 : 0;
      if (alike > FIRST_ALIKE) middle.push(at - 1);
    }
  }
  return middle;
}

/** A reply without the bulk of its plain deltas. A rule that meets nothing here would meet nothing in those. */
export const tellingEvents = shared((subject) => {
  const { frames = [], reply } = answerOf(subject) ?? {};
  const blocks = reply?.choices.flatMap((choice) => choice.blocks) ?? [];
  const skipped = new Set(blocks.flatMap((block) => middleOf(block, frames)));
  if (skipped.size === 0) return allEvents(subject);
  return frames.filter((_frame, at) => !skipped.has(at)).map((frame) => new RecordedEvent(frame));
});
