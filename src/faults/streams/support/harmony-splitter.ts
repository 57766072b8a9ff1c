import type { Piece } from '../../../apis/common/replies/mending';
import { beginsWith, type Ending, findMarker, LONGEST_WAIT, type Splitter } from './markers';

const HARMONY_OPENERS = ['<|channel|>', '<|start|>', 'to=self<|message|>'];
const BODY_START = '<|message|>';
const BODY_ENDS = ['<|end|>', '<|return|>', '<|call|>', '<|eom|>', '<|eot|>'];

/** Reads gpt-oss messages: a header that names a channel or a recipient, then a body. One addressed to a tool stays as written. */
export class HarmonySplitter implements Splitter {
  private body: 'reasoning' | 'text' | 'call' | null = null;
  private pending = '';
  private lastSent = '';
  /** Only an answer that begins with the markup is read. Another may well mention it. */
  private applies: boolean | undefined;

  get isOver(): boolean {
    return this.applies === false;
  }

  push(fragment: string, ending?: Ending): Piece[] {
    this.pending += fragment;
    this.applies ??= beginsWith(this.pending, HARMONY_OPENERS);
    const pieces: Piece[] = [];
    while (this.applies && (this.body ? this.readBody(pieces, Boolean(ending)) : this.readHeader(pieces)));
    if (this.applies !== false && !ending) return pieces;
    const text = this.pending;
    this.pending = '';
    const isBareHeader = this.applies && !this.body && /^\s*(<\|\w+\|>\w*\s*)*$/.test(text);
    return isBareHeader ? pieces : [...pieces, { kind: this.body === 'reasoning' ? 'reasoning' : 'text', text }];
  }

  private readHeader(pieces: Piece[]): boolean {
    // Some servers strip the header of the final message and leave the rest.
    if (beginsWith(this.pending, HARMONY_OPENERS) === false) {
      this.body = 'text';
      return true;
    }
    const end = this.pending.indexOf(BODY_START);
    if (end < 0 && this.pending.length > LONGEST_WAIT) {
      this.body = 'text';
      return this.send(pieces, this.pending.length);
    }
    if (end < 0) return false;
    const header = this.pending.slice(0, end + BODY_START.length);
    this.pending = this.pending.slice(header.length);
    if (/\bto=(?!(self|user)<)/.test(header)) {
      this.body = 'call';
      pieces.push({ kind: 'text', text: header });
    } else this.body = /<\|channel\|>\s*analysis|\bto=self</.test(header) ? 'reasoning' : 'text';
    return true;
  }

  private readBody(pieces: Piece[], isOver: boolean): boolean {
    const { at, marker } = findMarker(this.pending, [...BODY_ENDS, ...HARMONY_OPENERS]);
    // A marker that is all of a code span is being talked about. Only what follows it tells that from the end of a span.
    const isBehindTick =
      marker !== undefined && this.body === 'text' && (this.pending[at - 1] ?? this.lastSent) === '`';
    const next = this.pending[at + (marker?.length ?? 0)];
    if (isBehindTick && next === undefined && !isOver) return false;
    if (isBehindTick && next === '`') return this.send(pieces, at + marker.length);
    const end = marker && BODY_ENDS.includes(marker) ? at + marker.length : at;
    this.send(pieces, this.body === 'call' ? end : at, end);
    if (marker) this.body = null;
    return marker !== undefined;
  }

  /** Gives out the text up to `end`, and goes on at `next`. */
  private send(pieces: Piece[], end: number, next = end): true {
    const text = this.pending.slice(0, end);
    pieces.push({ kind: this.body === 'reasoning' ? 'reasoning' : 'text', text });
    this.lastSent = text.at(-1) ?? this.lastSent;
    this.pending = this.pending.slice(next);
    return true;
  }
}
