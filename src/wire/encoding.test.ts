import { brotliCompressSync, constants, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { wholeBody } from '../model/capture';
import { UserError } from '../model/errors';
import { LIMITS } from '../model/limits';
import { createContentDecoder, decodeBody, decodeContent, unpacked } from './encoding';
import { utf8 } from './text';

const TEXT = Array.from({ length: 400 }, (_, n) => `data: {"n":${n * n},"é":"✓"}\n\n`).join('');

/** A zstd frame of one stored block, since Node 20 cannot compress to zstd. */
function storedZstd(text) {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0]);
  header.writeUIntLE((Buffer.byteLength(text) << 3) | 1, 6, 3);
  return Buffer.concat([header, Buffer.from(text)]);
}

describe.each([
  ['gzip', gzipSync(TEXT)],
  ['deflate', deflateSync(TEXT)],
  ['deflate', deflateRawSync(TEXT)],
  ['br', brotliCompressSync(TEXT)],
  ['zstd', storedZstd(TEXT)],
  ['GZIP, br', brotliCompressSync(gzipSync(TEXT))],
  ['identity', Buffer.from(TEXT)],
])('%s', (encoding, bytes) => {
  it('decodes whole', () => expect(utf8(decodeContent(bytes, encoding))).toBe(TEXT));

  it('decodes a byte at a time', () => {
    const decoder = createContentDecoder(encoding);
    const pieces = [...bytes].map((byte) => decoder.push(Uint8Array.of(byte)));
    expect(utf8(Buffer.concat([...pieces, decoder.end()]))).toBe(TEXT);
  });

  it('gives a prefix when the end is cut', () => {
    const decoded = Buffer.from(decodeContent(bytes.subarray(0, bytes.length - 40), encoding));
    expect(decoded).toEqual(Buffer.from(TEXT).subarray(0, decoded.length));
  });
});

it('decodes a zstd frame shorter than the longest header', () => {
  expect(utf8(decodeContent(storedZstd('{}'), 'zstd'))).toBe('{}');
});

it.each(['gzip', 'br', 'zstd', 'compress'])('names %s when it cannot be read', (encoding) => {
  const read = () => decodeContent(Buffer.from(TEXT), encoding);
  expect(read).toThrow(UserError);
  expect(read).toThrow(encoding);
});

it('stops at the size limit', () => {
  const bomb = gzipSync(Buffer.alloc(LIMITS.decompressedBytes + 1), { level: 1 });
  expect(() => unpacked(bomb)).toThrow('128 MiB');
});

it.each([
  ['gzip', (bytes) => gzipSync(bytes)],
  ['br', (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } })],
])('stops early at a %s body that is packed as no traffic is', (encoding, pack) => {
  const { bytes } = LIMITS.expansion;
  expect(decodeContent(pack(Buffer.alloc(bytes)), encoding).length).toBe(bytes);
  expect(() => decodeContent(pack(Buffer.alloc(bytes + 1)), encoding)).toThrow('packed more than 40 times');
});

it('reads a large body that is packed as traffic is, and a file however it is packed', () => {
  const size = LIMITS.expansion.bytes + 1;
  expect(decodeContent(gzipSync(Buffer.alloc(size, TEXT), { level: 1 }), 'gzip').length).toBe(size);
  expect(unpacked(gzipSync(Buffer.alloc(size))).length).toBe(size);
});

it('keeps the time at which each piece became readable', () => {
  const first = deflateRawSync('one', { finishFlush: constants.Z_SYNC_FLUSH });
  const second = deflateRawSync('three');
  const chunks = [
    { size: first.length, at: 5 },
    { size: second.length, at: 9 },
  ];
  const body = decodeBody({ ...wholeBody(Buffer.concat([first, second])), chunks }, [['Content-Encoding', 'deflate']]);
  expect(body.chunks).toEqual([
    { size: 3, at: 5 },
    { size: 5, at: 9 },
  ]);
});

it('decodes compressed zstd blocks as each arrives', () => {
  // Node 24's encoder wrote these, with a checksum and a flush after the first thirty events.
  const pieces = [
    'KLUv/QRYdAQA8sQRG8AlHb/rXRtBr6RBK0ur5W0pZZJpy0RF9voZAlbNy/wTD9W27cd3VvHuu7fPmKm//sG7ra0UpBLAoFAFBDUYVEUdAkpGIgIeAKDDwMbAxsBGEDJgN2A3YDew28YKBVgGWAZY8NYQL1bIwNKA3YDdtobiYYUYLBgsGCwYLNhnwSxeECwMLALWtY05Bg==',
    'rQMAI8QI6vNzfOfYObZn9Eye+eEZnzln7szO3Jpa3o4+dmZmxox9lwgfAKAbwB7AHsAewFxgD2APYA9gDxBiYA9gD2APsEfJCnENOcT9RYjFRcgaC6bxEKFsFMyJEwxLJZgGR4TthjDCf0NcvCFmXCEGNoLAYCAEyrnreA==',
  ];
  const events = TEXT.split(/(?<=\n\n)/);
  const decoder = createContentDecoder('zstd');
  const [first, second] = pieces.map((piece) => utf8(decoder.push(Buffer.from(piece, 'base64'))));
  expect([first, second + utf8(decoder.end())]).toEqual([events.slice(0, 30).join(''), events.slice(30, 60).join('')]);
});
