import { diffArrays } from 'diff';
import { plural } from './format';

export interface DiffRow {
  type: 'same' | 'removed' | 'added' | 'skipped';
  text: string;
  /** The stretch of `text` in which it differs from its counterpart. */
  mark?: [from: number, to: number];
}

const TIME_LIMIT = 200;
const CONTEXT_LINES = 3;
const CONTEXT_CHARACTERS = 36;
const LONGEST_CONTEXT_LINE = 160;
const LONGEST_LONE_LINE = 400;

/** Blank lines go with the line before them. Alone they would match anywhere, and set events against the wrong ones. */
const linesOf = (text: string): string[] => text.match(/[^\n]*\n(?:\r?\n)*|[^\n]+/g) ?? [];

const withLineEnds = (line: string): string => line.replaceAll('\r', '\\r').replaceAll('\n', '\\n');

function shorten(text: string, start: number, end: number): string {
  return text.length > 1.5 * (start + end) ? `${text.slice(0, start)}…${text.slice(text.length - end)}` : text;
}

/** A line and what it became, with most of what they share left out. */
function pair(before: string, after: string): DiffRow[] {
  const shown = before.trimEnd() === after.trimEnd() ? withLineEnds : (line: string): string => line.trimEnd();
  const [old, now] = [shown(before), shown(after)];
  const shortest = Math.min(old.length, now.length);
  let start = 0;
  let end = 0;
  while (start < shortest && old[start] === now[start]) start++;
  while (end < shortest - start && old.at(-1 - end) === now.at(-1 - end)) end++;
  const head = shorten(old.slice(0, start), CONTEXT_CHARACTERS / 2, CONTEXT_CHARACTERS);
  const tail = shorten(old.slice(old.length - end), CONTEXT_CHARACTERS, 0);
  const row = (type: DiffRow['type'], line: string): DiffRow => {
    const middle = line.slice(start, line.length - end);
    return { type, text: head + middle + tail, mark: [head.length, head.length + middle.length] };
  };
  return [row('removed', old), row('added', now)];
}

function* edited(removed: string[], added: string[], pairUp: boolean): Generator<DiffRow> {
  const paired = pairUp || removed.length === added.length ? Math.min(removed.length, added.length) : 0;
  for (let at = 0; at < paired; at++) {
    const [before = '', after = ''] = [removed[at], added[at]];
    if (before === after) yield* unchanged([before], 1, 0);
    else yield* pair(before, after);
  }
  for (const line of removed.slice(paired))
    yield { type: 'removed', text: shorten(line.trimEnd(), LONGEST_LONE_LINE, CONTEXT_CHARACTERS) };
  for (const line of added.slice(paired))
    yield { type: 'added', text: shorten(line.trimEnd(), LONGEST_LONE_LINE, CONTEXT_CHARACTERS) };
}

function unchanged(lines: string[], first: number, last: number): DiffRow[] {
  const row = (line: string): DiffRow => ({ type: 'same', text: shorten(line.trimEnd(), LONGEST_CONTEXT_LINE, 0) });
  const skipped = lines.length - first - last;
  if (skipped < CONTEXT_LINES) return lines.map(row);
  const note: DiffRow = { type: 'skipped', text: plural(skipped, 'unchanged line') };
  return [...lines.slice(0, first).map(row), note, ...lines.slice(lines.length - last).map(row)];
}

/**
 * A diff for reading. With `pairUp`, for streams, each changed line is followed at once by what it became: a rule
 * often edits every event, and all the old ones above all the new ones would say nothing.
 */
export function diffRows(before: string, after: string, pairUp: boolean): DiffRow[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(old, now, { timeout: TIME_LIMIT });
  if (!parts) return [...edited(old, now, true)];
  return parts.flatMap(({ value, added, removed }, at) => {
    const [previous, next] = [parts[at - 1], parts[at + 1]];
    if (removed) return [...edited(value, next?.added ? next.value : [], pairUp)];
    if (added) return previous?.removed ? [] : [...edited([], value, pairUp)];
    return unchanged(value, previous ? CONTEXT_LINES : 0, next ? CONTEXT_LINES : 0);
  });
}
