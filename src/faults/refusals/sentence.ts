import type { Decoded } from '../../model/decoded';
import { formatPath, type Json, type JsonPath } from '../../model/json';
import { nameTools, placeNamedIn, resolvePath } from './paths';
import type { Refusal } from './refusal';
import type { Violation } from './violations';

const LONGEST = 300;

/** A union reports every member that did not fit. The deepest complaint that is not about a member's tag is the real one. */
function likeliest(violations: Violation[], body: Json | undefined): Violation & { place: JsonPath } {
  const isTag = ({ path }: Violation): boolean => path.at(-1) === 'type' || path.at(-1) === 'role';
  const memberOf = ({ path }: Violation): string => path.slice(0, -1).join('.');
  const misfits = violations.filter(isTag).map(memberOf);
  const scored = violations.map((violation) => {
    const place = resolvePath(body, violation.path);
    const own = memberOf(violation);
    const otherMember = misfits.some((member) => member && own.startsWith(member));
    return { ...violation, place, score: place.length + (!otherMember && place.length > 1 ? 100 : 0) };
  });
  return scored.reduce((best, next) => (next.score > best.score ? next : best));
}

export const asSentence = (words: string): string => (/[.!?…]$/.test(words) ? words : `${words}.`);

function shorten(message: string): string {
  // A chat template's complaint comes after its own source.
  const raised = /Jinja Exception: (.+)/.exec(message)?.[1] ?? message;
  const line = raised
    .slice(0, 10 * LONGEST)
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > LONGEST ? `${line.slice(0, LONGEST)}…` : line;
}

/** What the server said, cut down to one sentence, and where in the request it points. */
export function summarise(refusal: Refusal, { request }: Decoded): { sentence: string; path: JsonPath | undefined } {
  const { violations } = refusal;
  if (!violations.length) {
    const sentence = nameTools(shorten(refusal.message), request.prompt);
    return { sentence, path: placeNamedIn(refusal.text, request.json) };
  }
  const { path, place, message } = likeliest(violations.slice(0, 500), request.json);
  const last = path.at(-1);
  const missing = /required|missing/i.test(message) && last !== undefined && last !== place.at(-1);
  const inBody = missing ? [...place, last] : place;
  // Without the request, or with a place that it lacks, the validator's own terms are all there is.
  const shown = request.json === undefined || inBody.length === 0 ? path : inBody;
  const more = violations.length > 1 ? `, the likeliest of ${violations.length} validation errors` : '';
  const sentence = nameTools(`${shorten(formatPath(shown))}: ${message}${more}`, request.prompt);
  return { sentence, path: place.length ? place : undefined };
}
