/**
 * In a value that is only shown, an integer above 2^53 is a string of this and its digits, so that it crosses to the page
 * unrounded. Unicode keeps this code point for a program's own use.
 */
export const LONG_INTEGER_MARK = '\ufdd0';

const MARKED = new RegExp(String.raw`"${LONG_INTEGER_MARK}(-?\d+)"`, 'g');

/** JSON text with each marked integer as a number again. */
export const withDigits = (json: string): string => json.replace(MARKED, '$1');

/** JSON to show, with each integer as it was sent. */
export const shownJson = (value: unknown): string => withDigits(JSON.stringify(value) ?? 'null');

/** The same, but a string stands without quotes. */
export const shownValue = (value: unknown): string =>
  typeof value === 'string' && !value.startsWith(LONG_INTEGER_MARK) ? value : shownJson(value);
