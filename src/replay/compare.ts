import { PLACEHOLDER } from '../fixtures/redaction/placeholders';
import { formatPath, isObject, type Json, type JsonPath } from '../model/json';
import { isVolatileMember, steadied } from './volatile';

/** One way in which a request is unlike a recorded one. The values are excerpts. */
export interface Difference {
  place: string;
  recorded: string;
  received: string;
}

const EXCERPT = 100;

/** A placeholder stands for any text: whatever secret the client holds now. */
export function fits(recorded: string, received: string): boolean {
  const [first = '', ...rest] = recorded.split(PLACEHOLDER);
  const last = rest.pop();
  if (last === undefined) return recorded === received;
  let at = received.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    const found = at < 0 ? -1 : received.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && received.slice(at).endsWith(last);
}

function excerpt(value: Json | undefined, from = 0): string {
  if (value === undefined) return 'nothing';
  const text = JSON.stringify(typeof value === 'string' ? value.slice(from) : value);
  return `${from > 0 ? '…' : ''}${text.slice(0, EXCERPT)}${text.length > EXCERPT ? '…' : ''}`;
}

function* textDifferences(recorded: string, received: string, path: JsonPath): Generator<Difference> {
  if (fits(recorded, received)) return;
  const [expected, actual] = [steadied(recorded), steadied(received)];
  if (fits(expected, actual)) return;
  let at = 0;
  while (at < expected.length && expected[at] === actual[at]) at++;
  const from = at < EXCERPT / 2 ? 0 : at - EXCERPT / 4;
  yield { place: formatPath(path), recorded: excerpt(expected, from), received: excerpt(actual, from) };
}

/** Lazy, so that a caller who only asks whether two bodies match stops at the first. Key order is no difference. */
export function* differences(
  recorded: Json | undefined,
  received: Json | undefined,
  path: JsonPath = [],
): Generator<Difference> {
  if (recorded === received) return;
  if (typeof recorded === 'string' && typeof received === 'string') {
    yield* textDifferences(recorded, received, path);
  } else if (Array.isArray(recorded) && Array.isArray(received)) {
    // Turns of one conversation differ at their ends.
    for (let at = Math.max(recorded.length, received.length) - 1; at >= 0; at--) {
      yield* differences(recorded[at], received[at], [...path, at]);
    }
  } else if (isObject(recorded) && isObject(received)) {
    for (const key of new Set([...Object.keys(recorded), ...Object.keys(received)])) {
      if (!isVolatileMember(key, path.length)) yield* differences(recorded[key], received[key], [...path, key]);
    }
  } else {
    yield { place: formatPath(path), recorded: excerpt(recorded), received: excerpt(received) };
  }
}
