import { Buffer } from 'node:buffer';
import type { Reply } from '../../../model/block';
import {
  type Api,
  type CapturedResponse,
  chunksOf,
  type ResponseHead,
  type Transport,
  transportOf,
} from '../../../model/capture';
import type { DecodedResponse } from '../../../model/decoded';
import { messageOf } from '../../../model/errors';
import type { Frame, Framer, Framing, TimedFrame } from '../../../model/frame';
import { headerValue } from '../../../model/headers';
import { LIMITS } from '../../../model/limits';
import { type ContentDecoder, createContentDecoder } from '../../../wire/encoding';
import { createFramer, framingOf } from '../../../wire/framers';
import { Interpreter } from './interpreter';

/** How many bytes other than white space tell the framings apart. */
export const TELLING_BYTES = 16;

/** With the whole body at hand, the framing is judged from much more of it. */
const STORED_TELLING_BYTES = 64 * 1024;

/** Reads a reply as it arrives. It never throws, and keeps no frames: each call returns those it completed. */
export class ReplyReader {
  frameCount = 0;
  framing: Framing;
  protected readonly interpreter: Interpreter;
  private decoder: ContentDecoder | undefined;
  private framer: Framer | undefined;
  private failure: string | null = null;
  private lastAt: number;
  private wireBytes = 0;
  /** What arrived before the framing was known. */
  private early: { bytes: Uint8Array; at: number }[] = [];

  constructor(
    api: Api,
    protected readonly head: ResponseHead,
    transport: Transport,
    private bytesToTell = TELLING_BYTES,
  ) {
    this.interpreter = new Interpreter(api, head);
    this.lastAt = head.at;
    const onSocket = transportOf(transport, head.headers) === 'websocket';
    this.framing = onSocket ? 'messages' : framingOf(headerValue(head.headers, 'content-type'));
    if (onSocket) this.framer = createFramer('messages');
  }

  /** Its blocks are live: they grow as more is pushed. */
  get reply(): Reply {
    return this.interpreter.reply;
  }

  get problem(): string | null {
    return this.failure ?? this.interpreter.problem;
  }

  /** `encoded` is as on the wire, still content-encoded. On a WebSocket it is one message. */
  push(encoded: Uint8Array, at = 0): TimedFrame[] {
    this.lastAt = at;
    this.wireBytes += encoded.length;
    return this.take(this.decode(encoded), at);
  }

  end(): TimedFrame[] {
    const frames = this.take(this.decode(null), this.lastAt).concat(this.framer ? [] : this.startFraming());
    return frames.concat(this.readAll(this.framer?.end() ?? [], this.lastAt));
  }

  protected read(frame: TimedFrame): void {
    this.interpreter.read(frame, this.framing);
  }

  /** Null stands for the end. After a failure nothing more can be decompressed, but what was read stays. */
  private decode(encoded: Uint8Array | null): Uint8Array {
    try {
      this.decoder ??= createContentDecoder(headerValue(this.head.headers, 'content-encoding'));
      if (!this.failure) return encoded ? this.decoder.push(encoded) : this.decoder.end();
    } catch (error) {
      this.failure ??= messageOf(error);
    }
    return new Uint8Array();
  }

  private take(bytes: Uint8Array, at: number): TimedFrame[] {
    if (this.framer) return this.readAll(this.framer.push(bytes), at);
    this.early.push({ bytes: Buffer.from(bytes), at });
    for (let n = 0; n < bytes.length && this.bytesToTell > 0; n++) if ((bytes[n] ?? 0) > 0x20) this.bytesToTell--;
    return this.bytesToTell > 0 ? [] : this.startFraming();
  }

  private startFraming(): TimedFrame[] {
    const early = this.early.splice(0);
    const start = Buffer.concat(early.map(({ bytes }) => bytes));
    this.framing = framingOf(headerValue(this.head.headers, 'content-type'), start);
    const eventLimit = (): number => Math.min(LIMITS.events, Math.max(LIMITS.expansion.events, this.wireBytes));
    this.framer = createFramer(this.framing, eventLimit);
    return early.flatMap(({ bytes, at }) => this.take(bytes, at));
  }

  private readAll(frames: Frame[], at: number): TimedFrame[] {
    this.frameCount += frames.length;
    for (let n = 0; n < frames.length; n++) {
      const frame = frames[n] as TimedFrame;
      frame.at = at;
      this.read(frame);
    }
    return frames as TimedFrame[];
  }
}

export function decodeResponse(api: Api, response: CapturedResponse, transport: Transport): DecodedResponse {
  const reader = new ReplyReader(api, response, transport, STORED_TELLING_BYTES);
  const frames = [...chunksOf(response.body)].flatMap(({ bytes, at }) => reader.push(bytes, at)).concat(reader.end());
  const [gap] = response.body.gaps;
  const problem = gap ? `${gap.size} bytes after byte ${gap.offset} were not recorded.` : reader.problem;
  return { framing: reader.framing, frames, reply: reader.reply, problem };
}
