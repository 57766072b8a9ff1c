import { detectApi, readPrompt } from '../apis';
import { formatPath, isObject, type Json, type JsonPath } from '../model/json';
import { isInstruction, type Prompt } from '../model/prompt';
import type { MatchOn } from './modes';
import type { Outline } from './outline';
import { type Author, isKnownAgent, isVolatileMember, type Span, spansOf, volatileSpans } from './volatile';

export interface Matching {
  /** The default is `request`. */
  match?: MatchOn;
  /** Places that need not match, such as `seed`, `messages[*].name` or `query.trace`, and text that need not. */
  ignore?: (string | RegExp)[];
  /** Headers that must match too. */
  matchHeaders?: string[];
}

/** Stands for volatile text. */
const BLANK = '\uFFFC';

function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.filter(([from, to]) => to > from).sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

export function blanked(text: string, spans: Span[]): string {
  const gaps = merged(spans);
  const before = gaps.map(([start], at) => text.slice(gaps[at - 1]?.[1] ?? 0, start));
  return [...before, text.slice(gaps.at(-1)?.[1] ?? 0)].join(BLANK);
}

/** Where a place in `blanked(text, spans)` is in `text`. */
export const unblanked = (at: number, spans: Span[]): number =>
  merged(spans).reduce((place, [start, end]) => (start < place ? place + end - start - 1 : place), at);

/** What the user chose to ignore, ready to test. */
export class Ignored {
  readonly texts: RegExp[];
  private readonly places: RegExp[];

  constructor(ignore: Matching['ignore'] = []) {
    this.texts = ignore.flatMap((entry) =>
      typeof entry === 'string' ? [] : new RegExp(entry, `${entry.flags.replace(/[gy]/g, '')}g`),
    );
    this.places = ignore.flatMap((entry) =>
      typeof entry === 'string' ? new RegExp(`^${entry.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '[^.[\\]]*')}$`) : [],
    );
  }

  covers(path: JsonPath): boolean {
    const place = this.places.length > 0 ? formatPath(path) : '';
    return this.places.some((pattern) => pattern.test(place));
  }
}

const ID_KEY = /^(?:id|call_id|tool_call_id|tool_use_id)$/;

function authorsOf({ system, messages, tools }: Prompt): { byAgent: boolean; authors: Map<string, Author> } {
  const told = messages.filter(isInstruction).flatMap(({ parts }) => parts);
  const instructions = [...system, ...told];
  const byAgent = instructions.some((part) => part.kind === 'text' && isKnownAgent(part.text));
  const authors = new Map<string, Author>();
  for (const { path } of byAgent ? [...instructions, ...tools] : []) authors.set(path.join(), 'agent');
  for (const { parts } of messages) {
    for (const { kind, path } of parts) if (kind === 'tool_result') authors.set(path.join(), 'tool');
  }
  return { byAgent, authors };
}

/** Shows one request as matching sees it. Two requests match when their views are equal. */
export class Lens {
  private readonly authors: Map<string, Author> = new Map();
  private readonly byAgent: boolean = false;

  constructor(
    private readonly outline: Outline,
    private readonly mode: MatchOn,
    private readonly ignored: Ignored,
  ) {
    const { request, body } = outline;
    const prompt = mode === 'exact' ? null : readPrompt(detectApi(request, body), body, request.url);
    if (prompt) ({ authors: this.authors, byAgent: this.byAgent } = authorsOf(prompt));
  }

  /** Keys are sorted, ignored members are gone, and volatile text is blank. */
  view(): { head: Json; body: Json } {
    return { head: this.viewOf(this.outline.head, []), body: this.viewOf(this.outline.body, []) };
  }

  spansIn(text: string, path: JsonPath): Span[] {
    const own = spansOf(text, this.ignored.texts);
    return this.mode === 'exact' ? own : [...own, ...volatileSpans(text, this.authorAt(path))];
  }

  private authorAt(path: JsonPath): Author {
    if (this.mode === 'loose') return 'anything';
    for (let length = path.length; length > 0; length--) {
      const author = this.authors.get(path.slice(0, length).join());
      if (author) return author;
    }
    // The id of an item in a list is the client's bookkeeping.
    return typeof path.at(-2) === 'number' && ID_KEY.test(String(path.at(-1))) ? 'id' : 'user';
  }

  private skips(key: string, parent: JsonPath): boolean {
    if (this.ignored.covers([...parent, key])) return true;
    if (this.mode === 'exact') return false;
    // Gemini CLI makes up the ids of calls, from the clock.
    const madeUp = this.byAgent && key === 'id' && /^function(?:Call|Response)$/.test(String(parent.at(-1)));
    return madeUp || isVolatileMember(key, parent.length);
  }

  private viewOf(value: Json | undefined, path: JsonPath): Json {
    if (typeof value === 'string') {
      const text = blanked(value, this.spansIn(value, path));
      return this.mode === 'loose' ? text.trim() : text;
    }
    if (Array.isArray(value))
      return value.map((item, at) => (this.ignored.covers([...path, at]) ? null : this.viewOf(item, [...path, at])));
    if (!isObject(value)) return value ?? null;
    const keys = Object.keys(value).filter((key) => !this.skips(key, path));
    return Object.fromEntries(keys.sort().map((key) => [key, this.viewOf(value[key], [...path, key])]));
  }
}
