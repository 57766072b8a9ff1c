/** What a name says of its value. With `maybe` it is a secret only if it looks random, as `token` is a lexer's word too. */
export type Naming = 'key' | 'password' | 'maybe';

/** Each of the names holds one of these. */
export const SECRET_WORD = 'key|token|secret|pass|pwd|authorization|sig';
const HAS_SECRET_WORD = new RegExp(SECRET_WORD, 'i');
const LONGEST_NAME = 64;

const KEY =
  '(?:api|access|secret|private|subscription|account)[_-]?key(?:_base)?|secret|authorization|(?:access|refresh|id|auth|authorization|session|security|bearer|api|private|github|gitlab|bot)[_-]?token';
const PASSWORD = 'password|passwd|passphrase';

/** The first that fits decides. */
const NAMINGS: [RegExp, Naming | null][] = [
  [new RegExp(`(?:${PASSWORD})$|(?:db|smtp|mail|admin|redis|mysql|pg|ftp)[_-]?(?:pass|pwd)$`, 'i'), 'password'],
  [new RegExp(`(?:${KEY}|^[?&](?:key|token|sig|signature))$`, 'i'), 'key'],
  [/_(?:KEY|TOKEN)$/, 'key'],
  [/_PASS$/, 'password'],
  [/(?:page|next|continuation|cursor|sync|resume)[_-]?token$/i, null],
  [/token$|(?:^|[_-])(?:pass|pwd)$/i, 'maybe'],
  [/(?:id|arn|url|uri|name|path|file|dir|hash|digest|sha\d*|ref|version|endpoint)$/i, null],
  // As in `API_KEY_PROD`.
  [new RegExp(`(?:${KEY}|${PASSWORD})[_-]`, 'i'), 'maybe'],
];

/** A parameter of a URL comes with its `?` or `&`. */
export function namingOf(name: string): Naming | null {
  const end = name.slice(-LONGEST_NAME);
  return HAS_SECRET_WORD.test(end) ? (NAMINGS.find(([pattern]) => pattern.test(end))?.[1] ?? null) : null;
}
