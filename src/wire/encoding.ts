import { Buffer } from 'node:buffer';
import { Decompress } from 'fzstd';
import { BrotliDecompress, Gunzip, Inflate, InflateRaw } from 'minizlib';
import { type Body, type Chunk, chunksOf } from '../model/capture';
import { messageOf, UserError } from '../model/errors';
import { type HeaderList, headerValue } from '../model/headers';
import { LIMITS } from '../model/limits';
import { asBuffer } from './text';

/** Each call returns what can be decoded so far, or throws a `UserError`. A stream that stops early is no error. */
export interface ContentDecoder {
  push(bytes: Uint8Array): Uint8Array;
  end(): Uint8Array;
}

/**
 * What the limits on decompressed size apply to. A caller that keeps nothing needs none on the whole. A file may expand
 * any number of times, since a recording repeats its history.
 */
type Limited = 'the whole' | 'each call' | 'a file';
type Sink = (bytes: Uint8Array) => void;
type Codec = (sink: Sink, mostAtOnce: Limit) => { write: Sink; close(): void };

interface Limit {
  bytes: number;
  reason: string;
}

const limitOf = (bytes: number, condition = ''): Limit => ({
  bytes,
  reason: `it expands past the limit of ${bytes / 2 ** 20} MiB${condition}`,
});
const ANY_BODY = limitOf(LIMITS.decompressedBytes);
const DENSE_BODY = limitOf(
  LIMITS.expansion.bytes,
  ` for a body that is packed more than ${LIMITS.expansion.times} times`,
);
/** Input is taken in steps of this size, so that a bomb shows before much of it is unpacked. */
const STEP_BYTES = 8 * 1024;

/** Node's own zlib streams answer a tick later; minizlib drives the same engines synchronously. */
const zlibCodec =
  (Engine: typeof Gunzip | typeof Inflate | typeof InflateRaw | typeof BrotliDecompress): Codec =>
  (sink, mostAtOnce) => {
    const options: object = { maxOutputLength: mostAtOnce.bytes };
    const engine = new Engine(options);
    let failure: unknown;
    engine.on('data', sink).on('error', (error) => {
      failure ??= error;
    });
    return {
      write(bytes) {
        if (!failure) engine.write(asBuffer(bytes));
        if (failure) throw /Buffer larger/.test(messageOf(failure)) ? new Error(mostAtOnce.reason) : failure;
      },
      close: () => engine.close(),
    };
  };

/** `deflate` should carry a zlib header, whose first byte names method 8, but some servers send the raw stream. */
const deflate: Codec = (sink, mostAtOnce) => {
  let inner: ReturnType<Codec> | undefined;
  return {
    write(bytes) {
      inner ??= zlibCodec(((bytes[0] ?? 0) & 0x8f) === 8 ? Inflate : InflateRaw)(sink, mostAtOnce);
      inner.write(bytes);
    },
    close: () => inner?.close(),
  };
};

const ZSTD_CUT_SHORT = 5;

const zstd: Codec = (sink) => {
  const engine = new Decompress(sink);
  return {
    // The engine keeps what it cannot use yet, and the caller may reuse its bytes.
    write: (bytes) => engine.push(new Uint8Array(bytes)),
    close() {
      try {
        engine.push(new Uint8Array(), true);
      } catch (error) {
        if ((error as { code?: number }).code !== ZSTD_CUT_SHORT) throw error;
      }
    },
  };
};

const CODECS = new Map<string, Codec>([
  ['gzip', zlibCodec(Gunzip)],
  ['x-gzip', zlibCodec(Gunzip)],
  ['deflate', deflate],
  ['br', zlibCodec(BrotliDecompress)],
  ['zstd', zstd],
]);

function createLayer(name: string, limited: Limited): ContentDecoder {
  let output: Uint8Array[] = [];
  let [taken, total] = [0, 0];
  const whenDense = limited === 'a file' ? ANY_BODY : DENSE_BODY;
  const keep: Sink = (bytes) => {
    total += bytes.length;
    const limit = total > taken * LIMITS.expansion.times ? whenDense : ANY_BODY;
    if (total > limit.bytes) throw new Error(limit.reason);
    output.push(bytes);
  };
  const codec = CODECS.get(name)?.(keep, whenDense);
  if (!codec) throw new UserError(`The content encoding "${name}" is not supported.`);
  const writeInSteps = (bytes: Uint8Array): void => {
    for (let at = 0; at < bytes.length; at += STEP_BYTES) {
      const step = bytes.subarray(at, at + STEP_BYTES);
      taken += step.length;
      codec.write(step);
    }
  };
  const collect = (work: () => void): Uint8Array => {
    if (limited === 'each call') [taken, total] = [0, 0];
    try {
      work();
      return Buffer.concat(output);
    } catch (error) {
      throw new UserError(`The ${name} body could not be decompressed: ${messageOf(error)}.`);
    } finally {
      output = [];
    }
  };
  return {
    push: (bytes) => (bytes.length ? collect(() => writeInSteps(bytes)) : bytes),
    end: () => collect(codec.close),
  };
}

/** The encodings to undo, last applied first. */
function layersOf(contentEncoding = ''): string[] {
  const names = contentEncoding.split(',').map((name) => name.trim().toLowerCase());
  return names.filter((name) => name && name !== 'identity').reverse();
}

/** Throws a `UserError` for an unknown encoding. With no encoding, bytes come back as they are. */
export function createContentDecoder(
  contentEncoding: string | undefined,
  limited: Limited = 'the whole',
): ContentDecoder {
  const layers = layersOf(contentEncoding).map((name) => createLayer(name, limited));
  if (layers.length === 0) return { push: (bytes) => bytes, end: () => new Uint8Array() };
  return {
    push: (bytes) => layers.reduce((input, layer) => layer.push(input), bytes),
    end: () =>
      layers.reduce<Uint8Array>((input, layer) => Buffer.concat([layer.push(input), layer.end()]), new Uint8Array()),
  };
}

export function decodeContent(bytes: Uint8Array, contentEncoding: string | undefined, limited?: Limited): Uint8Array {
  if (layersOf(contentEncoding).length === 0) return bytes;
  const decoder = createContentDecoder(contentEncoding, limited);
  return Buffer.concat([decoder.push(bytes), decoder.end()]);
}

/** The compression that these bytes announce by their first few. */
export function compressionOf(bytes: Uint8Array): 'gzip' | 'zstd' | undefined {
  const magic = asBuffer(bytes).toString('hex', 0, 4);
  if (magic.startsWith('1f8b08')) return 'gzip';
  return magic === '28b52ffd' ? 'zstd' : undefined;
}

/** The contents of a `.gz` or `.zst` file, or any other file as it is. */
export const unpacked = (file: Uint8Array): Uint8Array => decodeContent(file, compressionOf(file), 'a file');

/** The body without its content encoding. Each piece keeps the time of the chunk that made it readable. */
export function decodeBody(body: Body, headers: HeaderList): Body {
  const contentEncoding = headerValue(headers, 'content-encoding');
  if (layersOf(contentEncoding).length === 0) return body;
  const decoder = createContentDecoder(contentEncoding);
  const pieces: Uint8Array[] = [];
  const chunks: Chunk[] = [];
  const keep = (bytes: Uint8Array, at: number): void => {
    if (bytes.length === 0) return;
    pieces.push(bytes);
    chunks.push({ size: bytes.length, at });
  };
  // Compressed bytes after a gap cannot be read.
  const [gap] = body.gaps;
  let readable = gap?.offset ?? Infinity;
  for (const { bytes, at } of chunksOf(body)) {
    if (readable > 0) keep(decoder.push(bytes.subarray(0, readable)), at);
    readable -= bytes.length;
  }
  keep(decoder.end(), body.chunks.at(-1)?.at ?? 0);
  const bytes = Buffer.concat(pieces);
  return { bytes, chunks, gaps: gap ? [{ offset: bytes.length, size: gap.size }] : [] };
}
