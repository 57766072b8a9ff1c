import { randomUUID } from 'node:crypto';
import { type Json, parseJson } from '../model/json';
import { LONG_INTEGER_MARK } from '../model/long-integers';
import { replaceNumbers } from './json-scanner';

/** No captured text can hold it, so only what `parseExactly` marked is ever printed as a number. */
const MARK = `integer-${randomUUID()}:`;
const MARKED = new RegExp(String.raw`\\*"${MARK}(-?\d+)\\*"`, 'g');
const LONG_INTEGER = /[:,[]\s*(-?\d{16,})\s*[,}\]]/g;

const isRounded = (number: string): boolean => /^-?\d{16,}$/.test(number) && !Number.isSafeInteger(Number(number));

/** Whether parsing may round an integer of this JSON text. */
function hasLongIntegers(text: string): boolean {
  for (const [, number = ''] of text.matchAll(LONG_INTEGER)) if (isRounded(number)) return true;
  return false;
}

/** The digits of each integer above 2^53 in JSON text, by the number that parsing makes of it. */
export function longIntegersIn(text: string): Map<number, string> {
  const found = new Map<number, string>();
  replaceNumbers(text, (number) => {
    if (isRounded(number)) found.set(Number(number), number);
    return '';
  });
  return found;
}

/** Whether parsing may have rounded an integer of this value. It is much quicker than searching the text. */
export function mayBeRounded(value: Json | undefined): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === 'object' && value !== null && Object.values(value).some(mayBeRounded);
}

/** JSON text in which each integer above 2^53 is a string: the mark, and then its digits. */
export function markLongIntegers(text: string, mark = LONG_INTEGER_MARK): string {
  if (!hasLongIntegers(text)) return text;
  return replaceNumbers(text, (number) => (isRounded(number) ? `"${mark}${number}"` : number));
}

/** Parses JSON that is to be printed again. An integer above 2^53 becomes a string that `printExactly` turns back. */
export const parseExactly = (text: string): Json | undefined => parseJson(markLongIntegers(text, MARK));

export function printExactly(value: Json | undefined): string {
  const text = JSON.stringify(value) ?? 'null';
  return text.includes(MARK) ? text.replace(MARKED, '$1') : text;
}

/** The digits of an integer that `parseExactly` made a string of. Undefined for any other value. */
export const digitsOf = (value: unknown): string | undefined =>
  typeof value === 'string' && value.startsWith(MARK) ? value.slice(MARK.length) : undefined;
