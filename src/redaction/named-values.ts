// Secrets of no known shape, told by the name that they are given in code, a settings file, a command or JSON.
import { Buffer } from 'node:buffer';
import { withoutTermDigits } from './ordinary-words';
import { type Naming, namingOf, SECRET_WORD } from './secret-names';
import { hasDigitAndLetter } from './shapes';
import type { Span } from './spans';

const SPACE = String.raw`[ \t]{0,64}`;
const QUOTE = String.raw`\\{0,8}["'\x60]`;
/** Between a name and its `=`: `: str`, `: &str`, `: string | null`, Go's `string` or C's `[]`. */
const TYPE = String.raw`:${SPACE}&?(?:'static )?[A-Za-z_.[\]<>?]{1,40}(?: \| [A-Za-z]{1,16})?| {1,16}string|\[\d{0,4}\]`;
const ASSIGNMENT = new RegExp(
  String.raw`(?:${SECRET_WORD})[\w-]{0,24}\b(?<=(?<name>[?&]?[\w-]{1,64}))(?:${QUOTE}\]?)?` +
    `(?<operator>(?:${TYPE})${SPACE}=${SPACE}(?=[br]?${QUOTE})|${SPACE}(?:[:?]=|=>|={1,3}|:)${SPACE}|>${SPACE})` +
    `(?:[br]?(?<quote>${QUOTE}))?`,
  'gi',
);

const SCHEME = /(?:Basic|Bearer|Token|Bot|ApiKey) /iy;
const PLAIN = /[\w+/~-]*(?:\.[\w+/~-]{8}[\w+/~-]*){0,16}=*/y;
const PLAIN_REST = /[\w+/~-]*/y;
const LONGEST_QUOTED = 512;
const SHORTEST_PASSWORD = 6;
/** Where a value with no quotes ends. A variable's line has no code around it, so it may hold more. */
const BARE_END = { variable: /[\s"'`\\]|&&|[&;,][\w.-]+=|<\//, other: /[\s"'`\\,;<>(){}[\]]|&&|&[\w.-]+=/ };
const CLOSING_MARKS = /[.,;:&)\]}>*]{1,8}$/;

/** A template, or the rules of a form's field. */
const TEMPLATE = /^(?:\$[({]|\{\{|(?:required|nullable|sometimes)\|)/;
const SLOT = /\$\{\w*[:}]|[#%]?\{[a-z_][a-z_.]{0,64}\}|\{\}/g;
const VARIABLE = String.raw`(?:[A-Z]+|[A-Z\d]*_[A-Z\d_]*|[A-Za-z_]*(?:[Pp]ass(?:word)?|[Ss]ecret|[Kk]ey|[Tt]oken)\d?)`;
/** These are no secrets even in quotes, unless they look random. */
const REFERENCES = [
  new RegExp(String.raw`^(?:\$${VARIABLE}(?:$|[/:$])|%${VARIABLE}%$|process\.env\b|os\.environ\b)`),
  // A slot.
  /^(?:[#%]?\{[\w.]*\}?|<.*>)$/,
  // A call.
  /^[A-Za-z_.]+\((?!\d).*\)$/,
  // A path or a URL.
  /^(?:\.{1,2}\/.*[./]|\/[a-z]+\/[a-z\d/_.-]*$|(?:[a-z+]+|s3):\/\/)/,
  // A type in a schema, a mask, or the version of a package such as `cookie`.
  /^(?:string|n?(?:var)?char\(\d+\)|[*•]+|[~^]?\d{1,4}\.\d{1,4}\.\d{1,4})$/i,
];
const CODE = /^(?:\$[A-Za-z_]|(?:self|this|process|os|env|args|req|form|config|settings)\.)/;
const TYPE_NAME = /^[A-Za-z_.]*(?:Key|Token|Bytes|String|Array|Like|Type)$/;
const STAND_IN = /pass|secret|your|change|example|placeholder|required|xxx/i;

/** Letters and digits change places in it more often than they do in words and names. */
const isNoise = (text: string): boolean =>
  (text.slice(0, 256).match(/[a-z](?=[A-Z](?![a-z]{2}))|[A-Za-z](?=\d)|\d(?=[a-z]|[A-Z](?![a-z]{2}))/g)?.length ?? 0) >
  2;
const isLogin = (text: string): boolean =>
  /^[!-9;-~]{1,256}:[ -~]*$/.test(Buffer.from(text, 'base64').toString('latin1'));

function matchAt(pattern: RegExp, text: string, start: number): string {
  pattern.lastIndex = start;
  return pattern.exec(text)?.[0] ?? '';
}

/** Whether it only stands in a secret's place. A literal is in quotes or on a variable's line, so it is no name in code. */
export function isNoSecret(value: string, isLiteral: boolean): boolean {
  if (TEMPLATE.test(value)) return true;
  const words = withoutTermDigits(value);
  const isName = !isLiteral && (TYPE_NAME.test(words) || (CODE.test(words) && !/\d{3}/.test(words)));
  return (isName || REFERENCES.some((form) => form.test(value))) && !isNoise(value);
}

function isSecret(naming: Naming, value: string, isLiteral: boolean): boolean {
  if (value.length < (naming === 'password' ? SHORTEST_PASSWORD : 12) || isNoSecret(value, isLiteral)) return false;
  const besideSlots = value.replace(SLOT, '');
  if (besideSlots !== value && !(naming === 'password' ? hasDigitAndLetter : isNoise)(besideSlots)) return false;
  if (naming === 'password') {
    const [word = ''] = value.split(/\s/, 1);
    if (word.length >= SHORTEST_PASSWORD && hasDigitAndLetter(word)) return true;
    return (
      isLiteral && word === value && /^(?=.{12})[^_.:/-]*$|[A-Za-z][$@#&!%^*]/.test(value) && !STAND_IN.test(value)
    );
  }
  if (/\s/.test(value) || !hasDigitAndLetter(value)) return false;
  if (isNoise(value)) return true;
  const isPlain = matchAt(PLAIN, value, 0) === value && matchAt(PLAIN_REST, value, 0).length >= 11;
  return naming === 'key' && (isPlain || (isLiteral && /[$@#&!%^*]/.test(value)));
}

/** Null when the quote does not close on its line. */
function quotedAt(text: string, start: number, quote: string): string | null {
  const [line = ''] = text.slice(start, start + LONGEST_QUOTED).split(/[\r\n]/, 1);
  let end = line.indexOf(quote);
  while (end > 0 && line[end - 1] === '\\') end = line.indexOf(quote, end + 1);
  return end < 0 ? null : line.slice(0, end);
}

/** Empty where it is a call or an index. */
function bareAt(text: string, start: number, isVariable: boolean): string {
  const plain = matchAt(PLAIN_REST, text, start);
  const after = text.slice(start + plain.length, start + plain.length + LONGEST_QUOTED);
  if (/^[\w.]*[([]/.test(after) && !((isVariable || after.startsWith('[')) && isNoise(plain))) return '';
  const end = after.search(isVariable ? BARE_END.variable : BARE_END.other);
  const rest = end < 0 ? after : after.slice(0, end);
  const trimmed = plain + rest.replace(CLOSING_MARKS, '');
  // A short password may need its last mark to count as one.
  return trimmed.length < SHORTEST_PASSWORD ? plain + rest : trimmed;
}

function spanOf(naming: Naming, start: number, secret: string): Span {
  return { start, end: start + secret.length, kind: naming === 'password' ? 'password' : 'key', secret };
}

function assignedAt(
  text: string,
  at: number,
  { name = '', operator = '', quote }: Record<string, string>,
): Span | null {
  const named = namingOf(name);
  if (!named) return null;
  const scheme = named === 'password' ? '' : matchAt(SCHEME, text, at);
  const start = at + scheme.length;
  const isVariable = operator === '=' && /^[A-Z\d_]+$/.test(name);
  const quoted = quote ? quotedAt(text, start, quote) : null;
  const isLiteral = isVariable || quoted !== null;
  if (quoted !== null && isSecret(named, quoted, true)) return spanOf(named, start, quoted);
  if (quoted !== null && named === 'password') return null;

  // After `:=`, `=>` or `==`, a bare word is most often a name in code.
  const naming = quote || operator.trim().length === 1 ? named : 'maybe';
  const bare = bareAt(text, start, isVariable);
  const plain = matchAt(PLAIN, bare, 0);
  if (/^basic/i.test(scheme) && isLogin(plain)) return spanOf(named, start, plain);
  const isWhole = naming === 'password' || /[A-Za-z\d]/.test(bare.slice(plain.length));
  if (isWhole && isSecret(naming, bare, isLiteral)) return spanOf(named, start, bare);
  return naming !== 'password' && isSecret(naming, plain, isLiteral) ? spanOf(named, start, plain) : null;
}

export function namedValuesIn(text: string): Span[] {
  const spans: Span[] = [];
  ASSIGNMENT.lastIndex = 0;
  for (let match = ASSIGNMENT.exec(text); match; match = ASSIGNMENT.exec(text)) {
    const span = assignedAt(text, ASSIGNMENT.lastIndex, match.groups ?? {});
    if (!span) continue;
    spans.push(span);
    ASSIGNMENT.lastIndex = span.end;
  }
  return spans;
}

/** The secret in the value of a JSON member, if its name says that it holds one. */
export function namedMember(name: string, value: string): Span | null {
  const naming = /^(?:set-)?cookie$/i.test(name) ? 'password' : namingOf(name);
  if (!naming || isNoSecret(value, true)) return null;
  if (naming === 'password') {
    const isWord = /^\S{6}\S*$|^[\w-]{1,256}=\S/.test(value);
    return isWord || isSecret(naming, value, true) ? spanOf(naming, 0, value) : null;
  }
  const scheme = matchAt(SCHEME, value, 0);
  const rest = value.slice(scheme.length);
  const isPlain = naming === 'key' && rest.length >= 12 && hasDigitAndLetter(rest) && /^[\w+/=.~:-]*$/.test(rest);
  const isOne = isPlain || isSecret(naming, rest, true) || (/^basic/i.test(scheme) && isLogin(rest));
  return isOne ? spanOf(naming, scheme.length, rest) : null;
}
