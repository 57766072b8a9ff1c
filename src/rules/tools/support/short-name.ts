import { createHash } from 'node:crypto';

export const NAME_LIMIT = 64;
const HASH_LENGTH = 8;

/** The start of a name and a hash of `identity`, within the limit. */
export function withHash(name: string, identity: string, limit: number): string {
  const hash = createHash('sha256').update(identity).digest('hex').slice(0, HASH_LENGTH);
  return `${name.slice(0, limit - HASH_LENGTH - 1)}_${hash}`;
}

export const shortName = (name: string, limit: number): string =>
  name.length > limit ? withHash(name, name, limit) : name;

/** Every provider takes such a name, and some take no other. */
export const isPlainName = (name: string): boolean => /^[A-Za-z_][\w-]*$/.test(name);

export function plainName(name: string, limit: number): string {
  if (isPlainName(name) || !name) return shortName(name, limit);
  return withHash(name.replace(/[^\w-]/g, '_').replace(/^(?=[\d-])/, '_'), name, limit);
}
