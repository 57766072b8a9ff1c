import type { Spot } from '../apis/common/replies/blocks';
import type { ReplyRewriter, RuleReply } from '../faults/rule';
import { findMarker } from '../faults/streams/support/markers';
import { mendBlocks } from '../faults/streams/support/mend-blocks';
import type { Block } from '../model/block';
import { type JsonObject, type JsonPath, valueAt, withValue } from '../model/json';

/** Fragments of one text that wait together, since each ends in what may begin a match. */
interface Run {
  block: Block | undefined;
  member: string;
  /** What each fragment becomes, if there is a match. */
  outputs: [Spot, string][];
  /** The end that may begin a match. */
  rest: string;
  hasMatch: boolean;
}

/** Replaces text at these places of each event. In the answer, reasoning and arguments, a match may span events. */
export function replaceInStream(
  reply: RuleReply,
  placesIn: (event: JsonObject) => JsonPath[],
  find: string,
  replacement: string,
): ReplyRewriter {
  const runs = new Set<Run>();

  function end(run: Run): void {
    runs.delete(run);
    if (!run.hasMatch) return;
    for (const [at, [spot, text]] of run.outputs.entries()) {
      spot.becomes = at === run.outputs.length - 1 ? text + run.rest : text;
    }
  }

  function follow(spot: Spot, text: string): void {
    const { block, member } = spot;
    const known = [...runs].find((run) => run.block === block && run.member === member);
    const run = known ?? { block, member, outputs: [], rest: '', hasMatch: false };
    const stretches = (run.rest + text).split(find);
    const last = stretches.pop() ?? '';
    const { at } = findMarker(last, [find]);
    run.outputs.push([spot, [...stretches, last.slice(0, at)].join(replacement)]);
    run.hasMatch ||= stretches.length > 0;
    run.rest = last.slice(at);
    if (run.rest) runs.add(run);
    else end(run);
  }

  const deltaAt = (event: JsonObject, spots: Spot[], path: JsonPath): Spot | undefined =>
    spots.find(
      ({ role, holder, member }) =>
        role === 'delta' && member === path.at(-1) && holder === valueAt(event, path.slice(0, -1)),
    );

  return mendBlocks(reply, {
    see({ event, spots }) {
      const kinds = spots.flatMap(({ role, block }) => (role === 'delta' ? [block?.kind] : []));
      for (const run of runs) if (kinds.length > 0 && !kinds.includes(run.block?.kind)) end(run);
      for (const path of placesIn(event)) {
        const [spot, text] = [deltaAt(event, spots, path), valueAt(event, path)];
        if (spot && text && typeof text === 'string') follow(spot, text);
      }
    },
    waits: () => runs.size > 0,
    end: () => runs.forEach(end),
    send(step) {
      for (const path of placesIn(step.event)) {
        const text = valueAt(step.event, path);
        if (typeof text !== 'string' || !text.includes(find) || deltaAt(step.event, step.spots, path)) continue;
        step.json &&= withValue(step.json, path, text.split(find).join(replacement));
      }
    },
  });
}
