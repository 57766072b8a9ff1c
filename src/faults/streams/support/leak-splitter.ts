import type { Piece } from '../../../apis/common/replies/mending';
import { CALL_MARKER, callsIn, mayBeBareCall, type Schemas } from './call-markup';
import { type Ending, LONGEST_WAIT, type Splitter } from './markers';

/** An end of the text that may grow into a marker. */
const MARKER_START = /[<[\]]\S{0,60}(?:(?<=\w) [a-z]{0,4})?$|$/;

/** Holds the text from the first marker on. Only a reply that stops by itself, with no other call, has its calls read. */
export class LeakSplitter implements Splitter {
  isOver = false;
  private sent = '';
  private held = '';
  private hasMarker = false;

  constructor(
    private readonly schemas: Schemas,
    private readonly makeId: (at: number) => string,
  ) {}

  push(fragment: string, ending?: Ending): Piece[] {
    if (this.isOver) return [{ kind: 'text', text: fragment }];
    this.held += fragment;
    if (ending) return this.end(ending);
    if (this.hasMarker) return [];
    if (!this.sent && mayBeBareCall(this.held, this.schemas)) {
      this.hasMarker = /[{(]/.test(this.held);
      if (this.hasMarker || this.held.length < LONGEST_WAIT) return [];
    }
    this.hasMarker = CALL_MARKER.test(this.held);
    const text = this.held.slice(0, this.held.search(this.hasMarker ? CALL_MARKER : MARKER_START));
    this.sent += text;
    this.held = this.held.slice(text.length);
    return [{ kind: 'text', text }];
  }

  private end(ending: Ending): Piece[] {
    this.isOver = true;
    const all = this.sent + this.held;
    const { start, calls = [] } = (ending === 'stop' && callsIn(all, this.schemas)) || {};
    const made = calls.map(
      ({ name, arguments: text }, position): Piece => ({
        kind: 'call',
        id: this.makeId(position),
        name,
        text,
        position,
      }),
    );
    return [{ kind: 'text', text: all.slice(this.sent.length, start) }, ...made];
  }
}
