/** What a frame's bytes say. */
export interface Payload {
  name?: string | null;
  data: string | null;
  problem?: string;
}

/** One framing's rules. It sees each byte once and keeps none. */
export interface Syntax {
  /** Where in `chunk` the current frame ends, looking from `from`, or -1 when it goes on. */
  findEnd(chunk: Uint8Array, from: number): number;
  /** Whether the bytes left at the end of the body make a whole frame. */
  endsWhole(rest: Uint8Array): boolean;
  read(frame: Uint8Array): Payload;
}

export const LF = 0x0a;
export const CR = 0x0d;
