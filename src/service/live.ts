import type { Block } from '../model/block';
import type { ExchangeSummary } from './captures';

/** How a block of the watched exchange grew. `block` holds only the text or arguments from `offset` on. */
export interface BlockPatch {
  offset: number;
  block: Block;
}

export type Patch =
  | { type: 'exchange'; summary: ExchangeSummary }
  /** The first after a `watch` has every block from offset 0. `count` is how many blocks there are now. */
  | { type: 'blocks'; id: number; blocks: BlockPatch[]; count: number; frameCount: number }
  /** Ask for that again. */
  | { type: 'stale'; what: 'state' | 'sessions' | 'rules' | 'exchanges' }
  | { type: 'progress'; task: string; done: number; total: number };

/** Sent on the WebSocket at `/api/live`, at most once in 8 ms. `seq` counts from 0 on each connection. */
export interface PatchBatch {
  seq: number;
  patches: Patch[];
}

/** Sent by the page. */
export interface Watch {
  watch: number | null;
}
