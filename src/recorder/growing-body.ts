import type { Body, Chunk, Gap } from '../model/capture';

/** How much of a body a reader has had. */
export interface Mark {
  bytes: number;
  chunks: number;
  gaps: number;
}

export const START: Mark = { bytes: 0, chunks: 0, gaps: 0 };

/** A body that is still arriving, in one buffer. Bytes never change once added, so views of them stay true. */
export class GrowingBody {
  #buffer = Buffer.alloc(0);
  #size = 0;
  readonly #chunks: Chunk[] = [];
  readonly #gaps: Gap[] = [];

  get mark(): Mark {
    return { bytes: this.#size, chunks: this.#chunks.length, gaps: this.#gaps.length };
  }

  /** `expected` is the final size where it is known, which saves growing in steps. */
  add(bytes: Uint8Array, at: number, expected = 0): void {
    const size = this.#size + bytes.length;
    if (size > this.#buffer.length) {
      const larger = Buffer.allocUnsafe(expected >= size ? expected : size * 2);
      this.#buffer.copy(larger, 0, 0, this.#size);
      this.#buffer = larger;
    }
    this.#buffer.set(bytes, this.#size);
    this.#size = size;
    this.#chunks.push({ size: bytes.length, at });
  }

  skip(size: number): void {
    this.#gaps.push({ offset: this.#size, size });
  }

  since({ bytes, chunks, gaps }: Mark): Body {
    return {
      bytes: this.#buffer.subarray(bytes, this.#size),
      chunks: this.#chunks.slice(chunks),
      gaps: joinGaps(this.#gaps.slice(gaps)),
    };
  }
}

function joinGaps(gaps: Gap[]): Gap[] {
  const sizes = new Map<number, number>();
  for (const { offset, size } of gaps) sizes.set(offset, (sizes.get(offset) ?? 0) + size);
  return [...sizes].map(([offset, size]) => ({ offset, size }));
}
