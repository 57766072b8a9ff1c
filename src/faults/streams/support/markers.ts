import type { Piece } from '../../../apis/common/replies/mending';
import type { Block } from '../../../model/block';
import type { Subject } from '../../../model/decoded';
import type { Prompt } from '../../../model/prompt';
import { answerOf } from '../../support/answer';

/** Why no more text follows for now. `other` is a call, a filter or a cut. */
export type Ending = 'stop' | 'limit' | 'other';

/** Reads markup in text that arrives in fragments. It holds back what may begin a marker, until there is an ending. */
export interface Splitter {
  push(fragment: string, ending?: Ending): Piece[];
  /** All further text is only text. */
  readonly isOver: boolean;
}

/** How much undecided text is held. A model may loop on white space, and each fragment has all of it read again. */
export const LONGEST_WAIT = 1000;

/** Whether text begins with one of the markers, after white space. Undefined while it still may. */
export function beginsWith(text: string, markers: string[]): boolean | undefined {
  const start = text.trimStart();
  if (text.length - start.length > LONGEST_WAIT) return false;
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

export const hasReasoning = (blocks: Block[]): boolean => blocks.some((each) => each.kind === 'reasoning' && each.text);

/** The first text of each choice that has reasoning beside it, or of each that has none. */
export function openingTexts(subject: Subject, besideReasoning = false): (Block & { kind: 'text' })[] {
  return (answerOf(subject)?.reply.choices ?? []).flatMap(({ blocks }) => {
    const text = blocks.find((block) => block.kind === 'text');
    return text && hasReasoning(blocks) === besideReasoning ? [text] : [];
  });
}

/** Code, where markup is mentioned rather than meant. */
export const CODE = /```.*?(?:```|$)|`[^`\n]+`/gs;

export const withoutCode = (text: string): string => text.replace(CODE, ' ');

/** Whether the instructions, a user or the start that the request gives the answer has these words. */
export function promptSays(prompt: Prompt | null, words: string): boolean {
  const given = prompt?.messages.filter(({ role }, at, all) => role !== 'assistant' || at === all.length - 1) ?? [];
  const parts = [...(prompt?.system ?? []), ...given.flatMap((message) => message.parts)];
  return parts.some((part) => part.kind === 'text' && part.text.includes(words));
}
