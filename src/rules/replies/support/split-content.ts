import { asString, type JsonObject } from '../../../model/json';
import { callsOf } from './choices';
import type { ChoiceEditor } from './edit-choices';
import { fieldWithReasoning, type ReasoningField, withReasoning } from './reasoning-fields';

export interface Piece {
  kind: 'reasoning' | 'text';
  text: string;
}

/** Parts reasoning from the answer in text that arrives in fragments. */
export interface Splitter {
  /** Whether content that starts so needs splitting. Undefined when it is too early to say. */
  applies(start: string, finish: string | null): boolean | undefined;
  push(fragment: string): Piece[];
  /** Gives up what was held because it might have begun a marker. */
  flush(finish: string | null): Piece[];
}

export interface SplitTarget {
  to: ReasoningField | 'thinking';
  keep?: boolean;
}

/** Whether text begins with one of the markers, after white space. Undefined while it still may. */
export function beginsWith(text: string, markers: string[]): boolean | undefined {
  const start = text.trimStart();
  if (markers.some((marker) => start.startsWith(marker))) return true;
  return markers.some((marker) => marker.startsWith(start)) ? undefined : false;
}

/** Where the first marker starts. Failing that, where an end of the text starts that may grow into one. */
export function findMarker(text: string, markers: string[]): { at: number; marker?: string } {
  const found = markers.map((marker) => ({ at: text.indexOf(marker), marker })).filter(({ at }) => at >= 0);
  if (found.length > 0) return found.reduce((first, each) => (each.at < first.at ? each : first));
  let at = Math.max(0, text.length - Math.max(...markers.map((marker) => marker.length)));
  while (at < text.length && !markers.some((marker) => marker.startsWith(text.slice(at)))) at++;
  return { at };
}

export const textOfPieces = (pieces: Piece[], kind: Piece['kind']): string =>
  pieces.map((piece) => (piece.kind === kind ? piece.text : '')).join('');

/** One delta for each piece, since many clients read only one field of a delta. The last keeps the other members. */
export function deltasOf(delta: JsonObject, pieces: Piece[], { to, keep }: SplitTarget): JsonObject[] {
  const said = pieces.filter((piece) => piece.text !== '');
  if (keep) {
    const reasoning = textOfPieces(said, 'reasoning');
    return [reasoning ? withReasoning(delta, to, reasoning) : delta];
  }
  const rest = delta.content ? { ...delta, content: '' } : delta;
  if (said.length === 0) return [rest];
  return said.map(({ kind, text }, at) => {
    const own = at === said.length - 1 ? rest : {};
    const base = said.length > 1 ? { ...own, role: at === 0 ? delta.role : undefined } : own;
    return kind === 'text' ? { ...base, content: text } : withReasoning(base, to, text);
  });
}

/** Runs a splitter over one choice's content, unless the server sends reasoning in a field of its own. */
export function splitContent(splitter: Splitter, target: SplitTarget): ChoiceEditor {
  let applies: boolean | undefined;
  let start = '';
  return {
    waits({ delta, finish }) {
      if (applies !== undefined) return false;
      start += asString(delta.content) ?? '';
      applies = fieldWithReasoning(delta) ? false : splitter.applies(start, finish);
      if (finish || callsOf(delta).length > 0) applies ??= false;
      return applies === undefined && start !== '';
    },
    edit({ delta, finish }) {
      if (!applies || Array.isArray(delta.content)) return [delta];
      const pieces = splitter.push(asString(delta.content) ?? '');
      if (finish || callsOf(delta).length > 0) pieces.push(...splitter.flush(finish));
      return deltasOf(delta, pieces, target);
    },
    release: () => (applies ? deltasOf({}, splitter.flush(null), target).filter((d) => Object.keys(d).length > 0) : []),
  };
}
