import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Leaves } from './leaves';

const NOISE = createHash('shake256', { outputLength: 100_000 }).digest();
const hashes = (leaves) => leaves.map(({ hash }) => hash.toString('hex'));

it('gives the same leaves whatever it remembers', () => {
  const offset = fc.nat(NOISE.length - 1);
  fc.assert(
    fc.property(fc.array(fc.tuple(offset, offset), { minLength: 2, maxLength: 4 }), (versions) => {
      const remembering = new Leaves();
      for (const [length, flipped] of versions) {
        const body = Buffer.from(NOISE)
          .fill(0, flipped, flipped + 1)
          .subarray(0, length);
        const leaves = remembering.of(body);
        expect(Buffer.concat(leaves.map(({ bytes }) => bytes)).equals(body)).toBe(true);
        expect(hashes(leaves)).toEqual(hashes(new Leaves().of(body)));
      }
    }),
    { numRuns: 30 },
  );
});

it('does not hash again what a body repeats, after an edit at its start too', () => {
  const leaves = new Leaves();
  const first = leaves.of(NOISE);
  const second = leaves.of(Buffer.concat([Buffer.from('new'), NOISE]));
  const hashedAgain = second.filter(({ hash }) => !first.some((leaf) => leaf.hash === hash));
  expect([second.length > 10, hashedAgain.length]).toEqual([true, 2]);
});
