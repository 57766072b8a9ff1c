import { asString, isObject, parseJson } from '../../../model/json';

/** The raw text inside `{"input": "…"}`. Arguments that are anything else, or cut off, stay as the model wrote them. */
export function unwrapInput(args: string): string {
  const parsed = parseJson(args);
  if (!isObject(parsed)) return asString(parsed) ?? args;
  const values = Object.values(parsed);
  return asString(parsed.input) ?? (values.length === 1 ? asString(values[0]) : undefined) ?? args;
}

/** What has not become a piece by this length never will. */
const LONGEST_WAIT = 256;

/** Follows a call's streaming arguments from their opening, for as long as they are made of whole pieces. */
export class ArgumentFollower {
  /** All that `push` has returned. */
  sent = '';
  private pending = '';
  private isOpen = false;

  constructor(
    private readonly opening: RegExp,
    private readonly piece: RegExp,
    private readonly say: (opening: string, pieces: string) => string,
  ) {}

  push(fragment: string): string {
    if (this.pending.length > LONGEST_WAIT) return '';
    this.pending += fragment;
    const opening = this.isOpen ? '' : this.opening.exec(this.pending)?.[0];
    if (opening === undefined) return '';
    this.isOpen = true;
    const pieces = this.pending.slice(opening.length).match(this.piece)?.join('') ?? '';
    this.pending = this.pending.slice(opening.length + pieces.length);
    const text = this.say(opening, pieces);
    this.sent += text;
    return text;
  }

  /** What is left to send of the final text. */
  restOf(final: string): string {
    return final.startsWith(this.sent) ? final.slice(this.sent.length) : '';
  }
}

/** Plain characters of a string, or one escape. A surrogate pair is not parted. */
const IN_STRING = /[^"\\\p{Cc}]{1,999}|\\["\\/bfnrt]|(?:\\u[dD][89abAB]\p{AHex}{2})?\\u(?![dD][89abAB])\p{AHex}{4}/guy;
/** From the end of one string to the start of the next, with no comma too many and no second object. */
const TO_NEXT_STRING = /"(?=\s*[:,\]}])(?:[\s\d:[\]{.eE+-]|,(?!\s*[\]}])|\}(?!\s*["{])|true|false|null){1,256}"/u;
const IN_OBJECT = new RegExp(`${IN_STRING.source}|${TO_NEXT_STRING.source}`, 'guy');

/** Unwraps the input while its arguments are still streaming. */
export const followInput = (): ArgumentFollower =>
  new ArgumentFollower(/^\s*\{\s*"input"\s*:\s*"/, IN_STRING, (_opening, pieces) => JSON.parse(`"${pieces}"`));

/** Gives the arguments up to their first slip, and never their end, so that the rest can still be mended. */
export const followObject = (): ArgumentFollower =>
  new ArgumentFollower(/^\{\s*"/, IN_OBJECT, (opening, pieces) => opening + pieces);
