import { Buffer } from 'node:buffer';
import { type Credential, looksRandom } from '../model/credentials';
import { placesIn, plainSpelling } from './escapes';
import { announcesCredential, isOrdinary, isPlaceholderKey, LONGEST_ANNOUNCEMENT } from './ordinary-words';
import type { Span } from './spans';

/** Of keys and of cookies. They are counted apart, so that a cookie that changes with each reply displaces no key. */
const MOST_KEPT = 4096;
/** A spelling is looked up by this many characters at its end, or at its start. */
const GRAM = 4;
/** When this many share their characters so far, more are told apart by the next one. */
const BRANCH_SIZE = 4;
const FILTER_BITS = 18;
/** From this length a credential is no part of another word by chance. */
const DISTINCT_LENGTH = 12;
/** A text that stops inside a credential gives it away with this many of its characters, if they are half of it. */
const TELLING_LENGTH = 16;

interface Spelling {
  text: string;
  value: string;
}

interface Hit {
  start: number;
  end: number;
  value: string;
}

function gramOf(text: string, start = 0): number {
  let gram = 0;
  for (let at = start; at < start + GRAM; at++) gram = (gram << 8) | (text.charCodeAt(at) & 0xff);
  return gram;
}

/** The start of a key that is made of words may well be a model's or a host's name. */
const isMostOfOne = ({ start, end, text }: Hit & Spelling): boolean =>
  (end - start) * 2 >= text.length && looksRandom(text.slice(0, end - start));
const slotOf = (gram: number): number => Math.imul(gram, 0x9e3779b1) >>> (32 - FILTER_BITS);

/** The digits that depend on the value alone, for each way in which it can lie across groups of three bytes. */
function base64Spellings(value: string): string[] {
  return [0, 1, 2].flatMap((lead) => {
    const bytes = Buffer.concat([Buffer.alloc(lead), Buffer.from(value)]);
    const [start, end] = [Math.ceil((lead * 4) / 3), Math.floor((bytes.length * 4) / 3)];
    return [bytes.toString('base64').slice(start, end), bytes.toString('base64url').slice(start, end)];
  });
}

function spellingsOf({ value, isCookie }: Credential): Spelling[] {
  // Headers and raw bodies are read one byte to a character, and the strings of a body as UTF-8.
  const reread = [Buffer.from(value).toString('latin1'), Buffer.from(value, 'latin1').toString()];
  const texts = [value, value.replaceAll(' ', '+'), ...reread];
  // After a backslash or a percent sign, a key's first characters can read as an escape.
  if (value.length >= DISTINCT_LENGTH) texts.push(`\\${value}`, ...(isCookie ? [] : base64Spellings(value)));
  if (value.length >= DISTINCT_LENGTH && /^[\da-f]{2}/i.test(value)) texts.push(`%${value}`);
  // A key may hold what looks like an escape. Where that is escaped in its turn, it comes out as it stands.
  const plain = [...texts.map(plainSpelling), value.replaceAll('\\', '')];
  const distinct = [...new Set(plain)].filter((text) => text.length >= GRAM);
  return distinct.map((text) => ({ text, value }));
}

function isInsideWord(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 6), start).replace(/\\(?:u\w{4}|[a-z])$|%\w\w$/, '\n');
  return /[A-Za-z\d]$/.test(before) || /[A-Za-z\d]/.test(text[end] ?? '');
}

/** The way through an index: four characters, then one at a time, and NaN where the text runs out. */
type Route = (depth: number) => number;

const forwards =
  (text: string, start = 0): Route =>
  (depth) =>
    depth ? text.charCodeAt(start + GRAM + depth - 1) : gramOf(text, start);
const backwards =
  (text: string, end = text.length): Route =>
  (depth) =>
    depth ? text.charCodeAt(end - GRAM - depth) : gramOf(text, end - GRAM);

class Branch {
  readonly spellings = new Set<Spelling>();
  next?: Map<number, Branch>;
}

/** Spellings by four of their characters, and by further ones where many share those. */
class GramIndex {
  readonly #root = new Branch();
  /** Rules out nearly every position in a text with one read. It is never cleared, which costs only a look-up. */
  readonly filter = new Uint8Array(2 ** FILTER_BITS);

  constructor(private readonly routeOf: (text: string) => Route) {}

  /** Those that a text may hold whole. */
  along(route: Route): Spelling[] {
    return this.#branches(route).flatMap(({ spellings }) => [...spellings]);
  }

  /** Those too that go on where the text runs out. */
  alongAndPast(route: Route): Spelling[] {
    const branches = this.#branches(route);
    const last = branches.length - 1;
    if (Number.isNaN(route(last))) {
      for (let at = last; at < branches.length; at++) branches.push(...(branches[at]?.next?.values() ?? []));
    }
    return branches.flatMap(({ spellings }) => [...spellings]);
  }

  add(spelling: Spelling): void {
    const route = this.routeOf(spelling.text);
    let branch = this.#root;
    for (let depth = 0; !depth || (branch.spellings.size >= BRANCH_SIZE && !Number.isNaN(route(depth))); depth++) {
      const next = branch.next?.get(route(depth)) ?? new Branch();
      branch.next = (branch.next ?? new Map()).set(route(depth), next);
      branch = next;
    }
    branch.spellings.add(spelling);
    this.filter[slotOf(route(0))] = 1;
  }

  delete(spelling: Spelling): void {
    const route = this.routeOf(spelling.text);
    const branches = this.#branches(route);
    for (let branch = branches.pop(); branch; branch = branches.pop()) {
      branch.spellings.delete(spelling);
      if (!branch.spellings.size && !branch.next?.size) branches.at(-1)?.next?.delete(route(branches.length - 1));
    }
  }

  /** From the root on. */
  #branches(route: Route): Branch[] {
    const branches: Branch[] = [];
    for (let at: Branch | undefined = this.#root; at; at = at.next?.get(route(branches.length - 1))) branches.push(at);
    return branches;
  }
}

/** The credentials seen so far, in memory only. A search costs the same for each character, however many there are. */
export class KnownCredentials {
  /** Rises with each new one. */
  version = 0;
  /** Hears that a key is new. Cookies change too often for that. */
  onNewKey = (): void => {};
  #longestSpelling = 0;
  /** Least recently seen first. */
  readonly #keys = new Map<string, Spelling[]>();
  readonly #cookies = new Map<string, Spelling[]>();
  readonly #byEnd = new GramIndex(backwards);
  readonly #byStart = new GramIndex(forwards);

  constructor(
    credentials: Iterable<Credential> = [],
    private readonly mostKept = MOST_KEPT,
  ) {
    this.learn(credentials);
  }

  get isEmpty(): boolean {
    return this.version === 0;
  }

  learn(credentials: Iterable<Credential>): void {
    for (const credential of credentials) {
      const { value, isCookie } = credential;
      if (isPlaceholderKey(value)) continue;
      const kept = isCookie ? this.#cookies : this.#keys;
      if (!isCookie && !kept.has(value)) this.onNewKey();
      const spellings = kept.get(value) ?? this.#index(spellingsOf(credential));
      kept.delete(value);
      kept.set(value, spellings);
      if (kept.size > this.mostKept) this.#forgetOldest(kept);
    }
  }

  /**
   * Where they stand in a text, however they are escaped, and most of one that the text's end cuts off. `member` names
   * the JSON member whose value it is.
   */
  find(text: string, member = ''): Span[] {
    if (this.isEmpty || text.length < GRAM) return [];
    const plain = plainSpelling(text);
    const hits = [...this.#hitsIn(plain), ...this.#begunAtEndOf(plain, TELLING_LENGTH).filter(isMostOfOne)];
    if (!hits.length) return [];
    const [startOf, endOf] = [placesIn(text), placesIn(text)];
    const placed = hits.map((hit) => ({ ...hit, end: endOf(hit.end - 1).end })).sort((a, b) => a.start - b.start);
    return placed.flatMap(({ start: position, end, value }) => {
      const { start } = startOf(position);
      if (value.length < DISTINCT_LENGTH && isInsideWord(text, start, end)) return [];
      const before = start === 0 ? `${member}:` : text.slice(Math.max(0, start - LONGEST_ANNOUNCEMENT), start);
      return isOrdinary(value) && !announcesCredential(before) ? [] : { start, end, kind: 'key', secret: value };
    });
  }

  /** Whether a text that is still arriving stops some way into one of them. */
  isBegunAtEndOf(text: string): boolean {
    return this.#begunAtEndOf(plainSpelling(text), GRAM).length > 0;
  }

  /** Those of which the text ends with at least that many characters, but not all. */
  #begunAtEndOf(plain: string, shortest: number): (Hit & Spelling)[] {
    const { filter } = this.#byStart;
    const hits = [];
    for (let start = Math.max(0, plain.length - this.#longestSpelling); start + shortest <= plain.length; start++) {
      if (!filter[slotOf(gramOf(plain, start))]) continue;
      for (const { text, value } of this.#byStart.alongAndPast(forwards(plain, start))) {
        const isBegun = text.length > plain.length - start && text.startsWith(plain.slice(start));
        if (isBegun) hits.push({ start, end: plain.length, text, value });
      }
    }
    return hits;
  }

  /** In the order of their ends. */
  #hitsIn(plain: string): Hit[] {
    const { filter } = this.#byEnd;
    const hits = [];
    let gram = 0;
    for (let end = 1; end <= plain.length; end++) {
      gram = (gram << 8) | (plain.charCodeAt(end - 1) & 0xff);
      if (!filter[slotOf(gram)]) continue;
      for (const { text, value } of this.#byEnd.along(backwards(plain, end))) {
        if (plain.endsWith(text, end)) hits.push({ start: end - text.length, end, value });
      }
    }
    return hits;
  }

  #index(spellings: Spelling[]): Spelling[] {
    this.version++;
    for (const spelling of spellings) {
      this.#byEnd.add(spelling);
      this.#byStart.add(spelling);
      this.#longestSpelling = Math.max(this.#longestSpelling, spelling.text.length);
    }
    return spellings;
  }

  #forgetOldest(kept: Map<string, Spelling[]>): void {
    const [[value, spellings] = ['', []]] = kept;
    kept.delete(value);
    for (const spelling of spellings) {
      this.#byEnd.delete(spelling);
      this.#byStart.delete(spelling);
    }
  }
}
