import type { Piece } from '../../../apis/common/replies/mending';
import { beginsWith, type Ending, findMarker, type Splitter } from './markers';

const HARMONY_OPENERS = ['<|channel|>', '<|start|>', 'to=self<|message|>'];
const BODY_START = '<|message|>';
const BODY_ENDS = ['<|end|>', '<|return|>', '<|call|>', '<|eom|>', '<|eot|>'];

/** Reads gpt-oss messages: a header that names a channel or a recipient, then a body. One addressed to a tool stays as written. */
export class HarmonySplitter implements Splitter {
  private body: 'reasoning' | 'text' | 'call' | null = null;
  private pending = '';
  /** Only an answer that begins with the markup is read. Another may well mention it. */
  private applies: boolean | undefined;

  get isOver(): boolean {
    return this.applies === false;
  }

  push(fragment: string, ending?: Ending): Piece[] {
    this.pending += fragment;
    this.applies ??= beginsWith(this.pending, HARMONY_OPENERS);
    const pieces: Piece[] = [];
    while (this.applies && (this.body ? this.readBody(pieces) : this.readHeader(pieces)));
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
    if (end < 0) return false;
    const header = this.pending.slice(0, end + BODY_START.length);
    this.pending = this.pending.slice(header.length);
    if (/\bto=(?!(self|user)<)/.test(header)) {
      this.body = 'call';
      pieces.push({ kind: 'text', text: header });
    } else this.body = /<\|channel\|>\s*analysis|\bto=self</.test(header) ? 'reasoning' : 'text';
    return true;
  }

  private readBody(pieces: Piece[]): boolean {
    const { at, marker } = findMarker(this.pending, [...BODY_ENDS, ...HARMONY_OPENERS]);
    const end = marker && BODY_ENDS.includes(marker) ? at + marker.length : at;
    const text = this.pending.slice(0, this.body === 'call' ? end : at);
    pieces.push({ kind: this.body === 'reasoning' ? 'reasoning' : 'text', text });
    this.pending = this.pending.slice(end);
    if (marker) this.body = null;
    return marker !== undefined;
  }
}
