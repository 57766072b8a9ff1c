const CONTEXT = 24;
const LENGTH = 64;

/** Where two texts first differ. */
export function firstDifference(before: string, after: string): number {
  const shorter = Math.min(before.length, after.length);
  let at = 0;
  while (at < shorter && before.charCodeAt(at) === after.charCodeAt(at)) at++;
  return at;
}

/** The words of `text` around `at`, from one line, in quotes. */
export function quoteAt(text: string, at: number): string {
  const lineStart = at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
  const lineEnd = text.includes('\n', at) ? text.indexOf('\n', at) : text.length;
  const start = Math.max(lineStart, Math.min(at - CONTEXT, lineEnd - LENGTH));
  const end = Math.min(lineEnd, start + LENGTH);
  if (start === end) return at < text.length ? 'an empty line' : 'nothing';
  return `“${start > lineStart ? '…' : ''}${text.slice(start, end)}${end < lineEnd ? '…' : ''}”`;
}

/** `“old words” to “new words”`, at the first difference. */
export function describeEdit(before: string, after: string): string {
  let at = firstDifference(before, after);
  // Where one text only goes on past the other's end, the new line is what tells.
  if ((before[at] ?? after[at]) === '\n' && (after[at] ?? before[at]) === '\n') at++;
  return `${quoteAt(before, at)} to ${quoteAt(after, at)}`;
}

export const lineAt = (text: string, at: number): number => text.slice(0, at).split('\n').length;
