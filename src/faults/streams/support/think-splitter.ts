import type { Piece } from '../../../apis/common/replies/mending';
import { beginsWith, type Ending, findMarker, LONGEST_WAIT, type Splitter } from './markers';

type TagPair = { open: string; close: string };

export const THINK_TAGS: TagPair[] = [
  ...['think', 'thinking', 'thought', 'reasoning', 'seed:think', 'mm:think'].map((name) => ({
    open: `<${name}>`,
    close: `</${name}>`,
  })),
  { open: '[THINK]', close: '[/THINK]' },
  { open: '◁think▷', close: '◁/think▷' },
  { open: '<|START_THINKING|>', close: '<|END_THINKING|>' },
  { open: '<|channel>thought', close: '<channel|>' },
  { open: '<|open|>think<|sep|>', close: '<|close|>think<|sep|>' },
  { open: '<|inner_prefix|>', close: '<|inner_suffix|>' },
];

/** Reasoning that goes on for longer than this is no remark about its tag. */
const LONGEST_REMARK = 1000;

/** Whether the tag that begins a text is the subject of a sentence: words follow on from it, and it never closes. */
export const isSubject = (text: string, { open, close }: TagPair): boolean =>
  text.length < LONGEST_REMARK && /^( [a-z]|[,:])/.test(text.slice(open.length)) && !text.includes(close);

/** An opening tag counts only before the answer has begun, because an answer may well mention one. */
export class ThinkSplitter implements Splitter {
  private state: 'before' | 'inside' | 'answer' = 'before';
  private pending = '';
  private closers: string[] = [];
  /** Text taken for reasoning on the word of `startInside` alone, until a closing tag bears it out. */
  private assumed: string | null = null;
  private readonly openers: string[];

  constructor(
    private readonly tags: TagPair[],
    private startInside: boolean,
    /** Whether the client wants this tag in its answer. */
    private readonly isWanted: (open: string) => boolean = () => false,
  ) {
    this.openers = tags.map((tag) => tag.open);
  }

  get isOver(): boolean {
    return this.state === 'answer';
  }

  push(fragment: string, ending?: Ending): Piece[] {
    this.pending += fragment;
    const pieces: Piece[] = [];
    while (this.state === 'before' ? this.enter(ending) : this.state === 'inside' && this.leave(pieces));
    if (this.state !== 'answer' && !ending) return pieces;
    const text = this.take(this.pending.length);
    pieces.push({ kind: this.state === 'inside' ? 'reasoning' : 'text', text });
    // The model never reasoned after all. What went out as reasoning is the answer, and must not be lost.
    if (this.assumed !== null && ending === 'stop') {
      pieces.push({ kind: 'text', text: this.assumed + text });
      this.assumed = null;
    }
    return pieces;
  }

  private enter(ending: Ending | undefined): boolean {
    if (beginsWith(this.pending, this.openers) === undefined) return false;
    const start = this.pending.trimStart();
    let tag = this.tags.find(({ open }) => start.startsWith(open) && !this.isWanted(open));
    const isAlone = start.length < LONGEST_WAIT && start.trimEnd() === tag?.open;
    if (tag && !ending && (isAlone || isSubject(start, tag))) return false;
    if (tag && ending !== 'limit' && isSubject(start, tag)) tag = undefined;
    if (ending && ending !== 'limit') this.startInside &&= this.tags.some(({ close }) => start.includes(close));
    if (tag) this.pending = start.slice(tag.open.length);
    else if (this.startInside) this.assumed = '';
    this.closers = (tag ? [tag] : this.tags).map(({ close }) => close);
    this.state = tag || this.startInside ? 'inside' : 'answer';
    this.startInside = false;
    return true;
  }

  private leave(pieces: Piece[]): boolean {
    const { at, marker } = findMarker(this.pending, this.closers);
    const text = this.take(at);
    pieces.push({ kind: 'reasoning', text });
    if (!marker) {
      if (this.assumed !== null) this.assumed += text;
      return false;
    }
    this.take(marker.length);
    this.assumed = null;
    this.state = 'before';
    return true;
  }

  private take(length: number): string {
    const taken = this.pending.slice(0, length);
    this.pending = this.pending.slice(length);
    return taken;
  }
}
