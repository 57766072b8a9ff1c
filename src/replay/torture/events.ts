import type { Delta, EventVariation } from '../../apis/common/replies/variation';
import { DIALECTS } from '../../apis/dialects';
import { isObject, type JsonObject } from '../../model/json';
import { utf8 } from '../../wire/text';
import { type Maker, type Original, type Varied, withChunks } from './variation';

/** The reply with other events, framed as the recorded ones were. Null when they are the same. */
function withEvents(original: Original, vary: EventVariation['vary']): Varied | null {
  const { reply, framing, frames } = original;
  const recorded = frames.map(({ json }) => json).filter(isObject);
  const copies = structuredClone(recorded);
  const events = vary(copies) ?? copies;
  if (framing === 'eventstream' || JSON.stringify(events) === JSON.stringify(recorded)) return null;
  const named = frames.some(({ name }) => name);
  const texts = events.map((event, at) =>
    JSON.stringify('sequence_number' in event ? { ...event, sequence_number: at } : event),
  );
  if (framing === 'json-array')
    return withChunks(reply, [...texts.map((text, at) => (at ? ',\r\n' : '[') + text), ']']);
  if (framing === 'ndjson')
    return withChunks(
      reply,
      texts.map((text) => `${text}\n`),
    );
  if (framing !== 'sse') return withChunks(reply, texts);
  const closing = frames.slice(frames.findLastIndex(({ json }) => isObject(json)) + 1).map(({ bytes }) => utf8(bytes));
  const framed = texts.map((text, at) => `${named ? `event: ${events[at]?.type}\n` : ''}data: ${text}\n\n`);
  return withChunks(reply, [...framed, ...closing]);
}

/** Gets each event's delta, or null, and gives the events anew. */
type Redeal = (deltas: (Delta | null)[], events: JsonObject[], original: Original) => JsonObject[];

const redealt =
  (redeal: Redeal): Maker['make'] =>
  (original) => {
    const deltaOf = DIALECTS[original.api].variations?.deltaOf;
    if (!deltaOf || original.framing === 'whole') return null;
    return withEvents(original, (events) => redeal(events.map(deltaOf), events, original));
  };

const joined =
  (isArguments: boolean): Redeal =>
  (deltas, events) => {
    const continues = (at: number): boolean =>
      Boolean(
        deltas[at]?.isBare && deltas[at]?.isArguments === isArguments && deltas[at]?.block === deltas[at - 1]?.block,
      );
    return events.flatMap((event, at) => {
      const delta = deltas[at];
      if (!delta || continues(at)) return delta ? [] : [event];
      let text = delta.text;
      for (let next = at + 1; continues(next); next++) text += deltas[next]?.text;
      return text === delta.text ? [event] : delta.inPieces([text]);
    });
  };

const fragmented =
  (isArguments: boolean): Redeal =>
  (deltas, events, { random }) =>
    events.flatMap((event, at) => {
      const delta = deltas[at];
      if (!delta?.text || delta.isArguments !== isArguments) return [event];
      const characters = [...delta.text];
      const pieces: string[] = [];
      for (let from = 0; from < characters.length; ) {
        const to = from + 1 + random(3);
        pieces.push(characters.slice(from, to).join(''));
        from = to;
      }
      return delta.inPieces(pieces);
    });

const cumulative: Redeal = (deltas, events) => {
  const soFar = new Map<string, string>();
  return events.flatMap((event, at) => {
    const delta = deltas[at];
    if (!delta) return [event];
    const text = (soFar.get(delta.block) ?? '') + delta.text;
    soFar.set(delta.block, text);
    return delta.inPieces([text]);
  });
};

const ofDeltas = (name: string, kind: Maker['kind'], description: string, redeal: Redeal): Maker => ({
  name,
  kind,
  description,
  changesEvents: kind === 'fault',
  make: redealt(redeal),
});

const OF_ONE_API = Object.entries(DIALECTS).flatMap(([api, { variations }]) =>
  (variations?.own ?? []).map(
    ({ vary, ...variation }): Maker => ({
      ...variation,
      changesEvents: true,
      make: (original) => (original.api === api ? withEvents(original, vary) : null),
    }),
  ),
);

export const EVENT_VARIATIONS: Maker[] = [
  ofDeltas('whole-text', 'legal', 'Each text and each reasoning comes in one delta', joined(false)),
  ofDeltas('fragmented-text', 'legal', 'Text and reasoning come a few characters at a time', fragmented(false)),
  ofDeltas('whole-arguments', 'legal', "Each call's arguments come in one delta", joined(true)),
  ofDeltas('fragmented-arguments', 'legal', 'Arguments come a few characters at a time', fragmented(true)),
  ofDeltas('cumulative-deltas', 'fault', 'Every delta repeats the text so far', cumulative),
  ...OF_ONE_API,
];
