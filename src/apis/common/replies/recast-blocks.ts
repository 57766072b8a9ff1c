import type { Block } from '../../../model/block';
import { asString, type JsonObject, pathTo, withElements } from '../../../model/json';
import type { Piece, Recaster, Step } from './mending';

/** How an API whose stream opens, fills and closes numbered blocks spells them. */
export interface BlockForm {
  indexField: string;
  /** The same for all events of one block. Undefined for an event about none. */
  keyOf(event: JsonObject): string | undefined;
  opened(event: JsonObject): JsonObject | undefined;
  /** Whether a block is text and nothing else. Citations point into the text as it is. */
  isPlainText(block: JsonObject): boolean;
  /** A finished block. `earlier` counts those of its kind that were already made of `original`. */
  blockOf(piece: Piece, original: JsonObject, earlier: number): JsonObject;
  /** The events that stream a finished block. Exactly one of them has a `delta`. */
  eventsOf(block: JsonObject, index: number): JsonObject[];
}

/** The blocks that one block of text becomes. White space alone opens none. */
class Recast {
  readonly made: Piece[] = [];
  /** Set once the server's own events for the block no longer fit. */
  isReplaced = false;
  /** The block that the client has open in its place. */
  open: { piece: Piece; index: number } | undefined;
  private space = '';

  constructor(
    private readonly form: BlockForm,
    private readonly original: JsonObject,
  ) {}

  /** Adds a piece to the last block or to a new one, and gives the text that the block gains. */
  add(piece: Piece): string {
    const last = this.made.at(-1);
    if (last?.kind === piece.kind && piece.kind !== 'call') {
      last.text += piece.text;
      return piece.text;
    }
    const text = (piece.kind === 'text' ? this.space : '') + piece.text;
    if (piece.kind === 'text') this.space = text.trim() ? '' : text;
    if (!text.trim()) return '';
    this.made.push({ ...piece, text });
    return text;
  }

  block(piece: Piece, text = piece.text, original = this.original): JsonObject {
    const earlier = this.made.slice(0, this.made.indexOf(piece)).filter(({ kind }) => kind === piece.kind);
    return this.form.blockOf({ ...piece, text }, original, earlier.length);
  }

  /** The events of the open block, parted at its delta. */
  events(text?: string): Record<'opening' | 'delta' | 'closing', JsonObject[]> {
    const events = this.open ? this.form.eventsOf(this.block(this.open.piece, text), this.open.index) : [];
    const at = events.findIndex((event) => 'delta' in event);
    return { opening: events.slice(0, at), delta: events.slice(at, at + 1), closing: events.slice(at + 1) };
  }
}

/** Replaces a block of text with the blocks that it should have been, and renumbers those after them. */
export function recastBlocks(form: BlockForm): Recaster {
  const byKey = new Map<string | undefined, Recast>();
  const byBlock = new Map<Block | undefined, Recast>();
  const sentAs = new Map<string | undefined, number>();
  const sample = form.eventsOf(form.blockOf({ kind: 'text', text: '' }, {}, 0), 0);
  const openAndCloseText = new Set(sample.filter((event) => !('delta' in event)).map(({ type }) => type));
  let nextIndex = 0;

  function write(recast: Recast, piece: Piece, from: JsonObject): JsonObject[] {
    const [text, last] = [recast.add(piece), recast.made.at(-1)];
    if (!text || !last) return [];
    const events: JsonObject[] = [];
    if (last !== recast.open?.piece) {
      events.push(...recast.events().closing);
      sentAs.set(form.keyOf(from), nextIndex);
      recast.open = { piece: last, index: nextIndex++ };
      events.push(...recast.events().opening);
    }
    const [delta = {}] = recast.events(text).delta;
    return [...events, delta.type === from.type ? { ...from, ...delta } : delta];
  }

  function open(step: Step, key: string | undefined, block: JsonObject): void {
    const recast = new Recast(form, block);
    byKey.set(key, recast);
    recast.isReplaced = step.json === null;
    if (recast.isReplaced) return;
    const own = step.event[form.indexField];
    const index = byBlock.size === 0 && typeof own === 'number' ? own : nextIndex;
    sentAs.set(key, index);
    nextIndex = index + 1;
    recast.open = { piece: { kind: 'text', text: '' }, index };
    recast.made.push(recast.open.piece);
  }

  /** An event goes on under the number that the client knows its block by, unless it has been replaced. */
  function pass(step: Step, key: string, isRetold: boolean): void {
    const { event, json, spots } = step;
    const [recast, own, index] = [byKey.get(key), event[form.indexField], sentAs.get(key)];
    const delta = spots.find(({ role, block }) => role === 'delta' && block?.kind === 'text');
    if (recast && delta && !isRetold) {
      const piece: Piece = { kind: 'text', text: asString(delta.value) ?? '' };
      if (recast.isReplaced) step.before.push(...write(recast, piece, event));
      else recast.add(piece);
    }
    if (recast?.isReplaced && (delta || openAndCloseText.has(event.type))) step.json = null;
    else if (json && own !== undefined && (index ?? own) !== own) step.json = { ...json, [form.indexField]: index };
  }

  return {
    takes: ({ role, block, holder }) =>
      !block?.sources.includes('refusal') && (role === 'delta' || form.isPlainText(holder)),
    opens(event) {
      const block = form.opened(event);
      return block && (form.isPlainText(block) ? 'text' : 'other');
    },
    retell(step, retellings) {
      const [key, opened] = [form.keyOf(step.event), form.opened(step.event)];
      for (const { event, spot, pieces } of retellings) {
        const recast = spot.role === 'whole' ? new Recast(form, spot.holder) : byKey.get(form.keyOf(event));
        if (!recast) continue;
        recast.isReplaced = true;
        byBlock.set(spot.block, recast);
        for (const piece of pieces) {
          if (spot.role === 'whole') recast.add(piece);
          else step.before.push(...write(recast, piece, event));
        }
        // A block that the server left open when the stream was cut stays open.
        if (event === step.event || !(opened || spot.block?.closed)) continue;
        step.before.push(...recast.events().closing);
        recast.open = undefined;
      }
      if (opened) open(step, key, opened);
      if (key !== undefined) return pass(step, key, retellings.length > 0);
      // What is about no single block may list them all.
      for (const { block, holder } of step.spots.filter(({ role }) => role === 'whole').reverse()) {
        const recast = byBlock.get(block);
        const path = recast && pathTo(step.event, holder);
        if (!path) continue;
        const blocks = recast.made.map((piece) => recast.block(piece, piece.text, holder));
        step.json &&= withElements(step.json, path, blocks);
      }
    },
  };
}
