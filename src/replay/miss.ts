import { firstDifference } from '../conversation/excerpt';
import { asObject, formatPath, type Json, type JsonPath, valueAt } from '../model/json';
import { DEFAULT_SETTINGS } from '../model/settings';
import { PLACEHOLDER } from '../redaction/placeholders';
import { Redactor } from '../redaction/redactor';
import { digitsOf, parseExactly, printExactly } from '../wire/exact-integers';
import { differences } from './compare';
import { blanked, type Lens, unblanked } from './lens';
import { type Outline, type Route, samePath } from './outline';
import { nameOf, type Recorded } from './takes';
import { type Span, spansOf } from './volatile';

/** One way in which a request is unlike a recorded one. The values are excerpts. */
export interface Difference {
  place: string;
  recorded: string;
  received: string;
}

/** A request that no recording answers. */
export interface Miss {
  method: string;
  path: string;
  /** The exchange most like it, counting from 1. Null when the fixture has none. */
  nearest: number | null;
  /** The fixture that holds that exchange, where it is a file. */
  file?: string;
  differences: Difference[];
  message: string;
}

/** A request, and how matching sees it. */
export interface Seen {
  outline: Outline;
  lens: Lens;
}

/** A difference with its whole values. */
interface Mismatch {
  path: JsonPath;
  recorded: Json | undefined;
  received: Json | undefined;
}

const EXCERPT = 100;
const SHOWN_DIFFERENCES = 5;

const isText = (value: Json | undefined): value is string => typeof value === 'string' && !digitsOf(value);

function excerpt(value: Json | undefined, at = 0): string {
  if (value === undefined) return 'nothing';
  const from = at < EXCERPT / 2 ? 0 : at - EXCERPT / 4;
  const text = printExactly(typeof value === 'string' ? value.slice(from) : value);
  return `${from > 0 ? '…' : ''}${text.slice(0, EXCERPT)}${text.length > EXCERPT ? '…' : ''}`;
}

/** The real text is shown, from the first place that counts: what matching overlooks may differ before it. */
function described({ path, ...values }: Mismatch, recordedLens: Lens, receivedLens: Lens): Difference {
  const place = formatPath(path);
  const name = /[\w-]*$/.exec(place)?.[0] ?? '';
  // Misses end up in the logs of CI, so secrets go, and before the cut that would leave half of one.
  const redactor = new Redactor(DEFAULT_SETTINGS.redaction);
  const [recorded, received] = [values.recorded, values.received].map(
    (value) => asObject(parseExactly(redactor.text(printExactly({ [name]: value }))))[name],
  );
  if (!isText(recorded) || !isText(received))
    return { place, recorded: excerpt(recorded), received: excerpt(received) };
  const overlooked = (text: string, lens: Lens): Span[] => [
    ...lens.spansIn(text, path),
    ...spansOf(text, [PLACEHOLDER]),
  ];
  const [before, after] = [overlooked(recorded, recordedLens), overlooked(received, receivedLens)];
  const at = firstDifference(blanked(recorded, before), blanked(received, after));
  return {
    place,
    recorded: excerpt(recorded, unblanked(at, before)),
    received: excerpt(received, unblanked(at, after)),
  };
}

/** A saved reply has no request, and some recorders drop its body. */
export const takesAnyBody = ({ method, body }: Outline): boolean => body === '' && method === 'POST';

function mismatches(recorded: Seen, received: Seen): Mismatch[] {
  const [was, is] = [recorded.outline, received.outline];
  const [before, after] = [recorded.lens.view(), received.lens.view()];
  const inPart = (part: 'head' | 'body'): Mismatch[] =>
    Array.from(differences(before[part], after[part]), (path) => ({
      path,
      recorded: valueAt(was[part], path),
      received: valueAt(is[part], path),
    }));
  return [
    ...(was.method === is.method ? [] : [{ path: ['method'], recorded: was.method, received: is.method }]),
    ...(samePath(was.path, is.path) ? [] : [{ path: ['path'], recorded: was.path, received: is.path }]),
    ...inPart('head'),
    ...(takesAnyBody(was) ? [] : inPart('body')),
  ];
}

const opening = ({ method, path }: Route): string => `No recorded request matches ${method} ${path}.`;

/** `candidates` are the likeliest first. `advice` says what to do, given whether the path was recorded. */
export function missOf(
  received: Seen,
  candidates: (Seen & { recorded: Recorded })[],
  advice: (knownPath: boolean) => string | undefined,
): Miss {
  const { method, path } = received.outline;
  const [nearest] = candidates
    .map((candidate) => ({ ...candidate, found: mismatches(candidate, received) }))
    .sort((a, b) => a.found.length - b.found.length);
  if (!nearest) {
    const message = [`${opening(received.outline)} The fixture is empty.`, advice(false) ?? []].flat().join('\n');
    return { method, path, nearest: null, differences: [], message };
  }
  const { recorded, outline, lens, found } = nearest;
  const shown = found.slice(0, SHOWN_DIFFERENCES).map((mismatch) => described(mismatch, lens, received.lens));
  const lines = [
    `${opening(received.outline)} The nearest is ${nameOf(recorded)}, ${outline.method} ${outline.path}, which differs at:`,
    ...shown.map(({ place, recorded, received }) => `  ${place}: recorded ${recorded}, received ${received}`),
    found.length > shown.length ? `  and ${found.length - shown.length} more places` : [],
    advice(outline.method === method && samePath(outline.path, path)) ?? [],
  ];
  const message = lines.flat().join('\n');
  return { method, path, nearest: recorded.number, file: recorded.file, differences: shown, message };
}
