import { createHash } from 'node:crypto';
import { asBuffer } from '../wire/text';
import { nextCut } from './cutting';

export interface Leaf {
  hash: Buffer;
  bytes: Uint8Array;
}

/** A remembered leaf is looked up by this many of its first bytes. */
const KEY_BYTES = 48;
const REMEMBERED_BYTES = 16 * 1024 * 1024;
const LARGE_BYTES = 256 * 1024;

export const leafOf = (bytes: Uint8Array): Leaf => ({
  hash: createHash('sha256').update('leaf').update(bytes).digest(),
  bytes,
});

/** For a body that no other will repeat. Large leaves compress better, and are quicker to write and read. */
export function largeLeaves(bytes: Uint8Array): Leaf[] {
  const count = Math.ceil(bytes.length / LARGE_BYTES);
  return Array.from({ length: count }, (_, at) => leafOf(bytes.subarray(at * LARGE_BYTES, (at + 1) * LARGE_BYTES)));
}

/** Cuts bodies by content into hashed leaves. One that it has met lately is only compared, which is many times quicker. */
export class Leaves {
  readonly #known = new Map<string, Leaf>();
  #size = 0;

  /** The result never depends on what is remembered. */
  of(body: Uint8Array): Leaf[] {
    const bytes = asBuffer(body);
    const leaves: Leaf[] = [];
    for (let start = 0; start < bytes.length; ) {
      const key = bytes.toString('latin1', start, start + KEY_BYTES);
      let leaf = this.#known.get(key);
      if (!leaf || !bytes.subarray(start, start + leaf.bytes.length).equals(leaf.bytes)) {
        const end = nextCut(bytes, start);
        leaf = leafOf(bytes.subarray(start, end));
        // The last one ends where the body does, and would go on in a longer one.
        if (end < bytes.length) this.#remember(key, leaf);
      }
      leaves.push(leaf);
      start += leaf.bytes.length;
    }
    return leaves;
  }

  #remember(key: string, { hash, bytes }: Leaf): void {
    if (this.#size > REMEMBERED_BYTES) {
      this.#known.clear();
      this.#size = 0;
    }
    // A copy, since a view would keep its whole body alive.
    this.#known.set(key, { hash, bytes: new Uint8Array(bytes) });
    this.#size += bytes.length;
  }
}
