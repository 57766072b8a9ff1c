import { createHash, timingSafeEqual } from 'node:crypto';

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Compares in a time that tells nothing of either text, not even its length. */
export const sameSecret = (a: string, b: string): boolean => timingSafeEqual(digest(a), digest(b));
