import { createHash } from 'node:crypto';
import { firstDifference } from '../conversation/excerpt';
import { sizeOf } from '../fixtures/history/requests';
import { joinPath, parseUrl } from '../model/base-url';
import type { CapturedRequest } from '../model/capture';
import { MASK } from '../model/credentials';
import { asObject, type Json, valueAt } from '../model/json';
import { RepeatParser } from '../wire/repeats';
import { differences } from './compare';
import { Ignored, Lens, type Matching } from './lens';
import { type Miss, missOf, type Seen, takesAnyBody } from './miss';
import type { MatchOn } from './modes';
import { type Outline, outlineOf, type Route, routeOf, sameRoute, withExactIntegers } from './outline';
import { type Recorded, type Take, takesOf } from './takes';

interface Candidate {
  take: Take;
  route: Route;
}

type Parsed = Candidate & { outline: Outline };
type View = ReturnType<Lens['view']>;

/** Recorded requests whose lists are equally long. */
interface Group {
  exactly: Map<string, Parsed[]>;
  alike: Map<string, Parsed[]>;
  /** A placeholder stands for many texts, so these have no one digest. */
  open: (Parsed & { view: View })[];
}

/** A miss is compared in full with this many of the likeliest. */
const COMPARED = 5;
const COUNTED_DIFFERENCES = 50;

const digestOf = (data: string | Uint8Array): string => createHash('sha1').update(data).digest('base64');

function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Items by a cheap key. What is costly to know of a group is worked out when it is first asked for. */
function lazyIndex<T, Entry>(
  items: T[],
  keyOf: (item: T) => string,
  study: (group: T[]) => Entry,
): (key: string) => Entry {
  const groups = groupBy(items, keyOf);
  const studied = new Map<string, Entry>();
  return (key) => {
    const entry = studied.get(key) ?? study(groups.get(key) ?? []);
    if (groups.has(key)) studied.set(key, entry);
    return entry;
  };
}

const lastSegment = ({ path }: Route): string => path.slice(path.lastIndexOf('/'));

const sizeKey = (route: Route, { body }: CapturedRequest): string =>
  `${lastSegment(route)} ${JSON.stringify(route.head)} ${sizeOf(body)}`;

/**
 * Finds the recorded exchange that answers a request, in whatever order requests come. The same bytes are looked up
 * first, then the same JSON, then what is the same to the chosen matching. Each is a lookup by digest, so the time does
 * not grow with the fixture. Only requests that hold a placeholder are gone through one by one.
 */
export class Matcher {
  private readonly candidates: Candidate[];
  /** Of the upstreams and routes that the exchanges went by. */
  private readonly bases: URL[];
  private readonly mode: MatchOn;
  private readonly ignored: Ignored;
  private readonly played = new Set<Take>();
  private readonly used = new Set<Recorded>();
  private readonly bySize: (key: string) => Map<string, Candidate[]>;
  /** Made for the first request whose bytes were not recorded. */
  private parsed?: { all: Parsed[]; bodiless: Parsed[]; byShape(key: string): Group };

  constructor(
    private readonly exchanges: Recorded[],
    private readonly matching: Matching = {},
  ) {
    this.mode = matching.match ?? 'request';
    this.ignored = new Ignored(matching.ignore);
    this.candidates = exchanges
      .flatMap(takesOf)
      .map((take) => ({ take, route: this.routeOf(take.request, take.socket) }));
    const baseUrls = new Set(exchanges.map(({ capture }) => capture.baseUrl ?? ''));
    this.bases = [...baseUrls].flatMap((url) => parseUrl(url) ?? []);
    this.bySize = lazyIndex(
      this.candidates,
      ({ route, take }) => sizeKey(route, take.request),
      (group) => groupBy(group, ({ take }) => digestOf(take.request.body.bytes)),
    );
  }

  /** The exchanges that no request has asked for. */
  unused(): Recorded[] {
    return this.exchanges.filter((recorded) => !this.used.has(recorded));
  }

  /** Whether a WebSocket to this URL carried model calls. */
  hasCallsOn(request: CapturedRequest): boolean {
    return this.routesOf(request, true).some((wanted) =>
      this.candidates.some(({ route, take }) => sameRoute(route, wanted) && sizeOf(take.request.body) > 0),
    );
  }

  /** Equal requests get their replies in recorded order, and the last one from then on. */
  match(request: CapturedRequest, socket = false): Take | undefined {
    const searches = this.routesOf(request, socket).map((route) => ({ route, found: this.findings(request, route) }));
    // In step, so that the closest recording wins under whichever route.
    for (;;) {
      for (const { route, found } of searches) {
        const { done, value } = found.next();
        if (done) return undefined;
        const take = this.next(value?.filter((candidate) => sameRoute(candidate.route, route)) ?? []);
        if (take) return take;
      }
    }
  }

  /** The next of the takes that pass a test, whatever was asked. */
  inOrder(passes: (take: Take) => boolean): Take | undefined {
    return this.next(this.candidates.filter(({ take }) => passes(take)));
  }

  explain(request: CapturedRequest, socket: boolean, advice: Parameters<typeof missOf>[2]): Miss {
    const isRecorded = (wanted: Route): boolean =>
      this.candidates.some(({ route }) => sameRoute(route, wanted) && differences(route.head, wanted.head).next().done);
    const outline = outlineOf(
      request,
      this.routesOf(request, socket).find(isRecorded) ?? this.routeOf(request, socket),
    );
    const ranked = this.parse().all.map((candidate) => ({ candidate, rank: this.rankOf(candidate, outline) }));
    ranked.sort((a, b) => a.rank.map((value, at) => value - (b.rank[at] ?? 0)).find(Boolean) ?? 0);
    const likeliest = ranked.filter(({ rank }, at) => at < COMPARED && rank[0] === ranked[0]?.rank[0]);
    const seen = likeliest.map(({ candidate }) => ({
      ...this.seen(candidate.outline),
      recorded: candidate.take.recorded,
    }));
    return missOf(this.seen(outline), seen, advice);
  }

  private exactDigest(outline: Outline): string {
    return digestOf(JSON.stringify(this.seen(outline, 'exact').lens.view()));
  }

  private routeOf(request: CapturedRequest, socket: boolean): Route {
    return routeOf(request, socket, this.matching.matchHeaders);
  }

  /** A recording has the URL that the server got. So a path stands for itself, and for what each base URL makes of it. */
  private routesOf(request: CapturedRequest, socket: boolean): Route[] {
    const path = request.url.replace(/^\/@[^/?]+(?=\/)/, '');
    const joined = path.startsWith('/') ? this.bases.map((base) => joinPath(base, path)) : [];
    return [...new Set([request.url, ...joined])].map((url) => this.routeOf({ ...request, url }, socket));
  }

  private seen(parsed: Outline, mode = this.mode): Seen {
    const outline = withExactIntegers(parsed);
    return { outline, lens: new Lens(outline, mode, this.ignored) };
  }

  /** The two requests of a changed exchange are one use of it. Attempts are played one by one. */
  private next(candidates: Candidate[]): Take | undefined {
    const isFresh = ({ take }: Candidate): boolean =>
      take.recorded.side === 'server' ? !this.played.has(take) : !this.used.has(take.recorded);
    const take = (candidates.find(isFresh) ?? candidates.at(-1))?.take;
    if (!take) return undefined;
    this.played.add(take);
    this.used.add(take.recorded);
    return take;
  }

  /** The candidates for a request, the closest first. */
  private *findings(request: CapturedRequest, route: Route): Generator<Candidate[] | undefined, void> {
    yield this.bySize(sizeKey(route, request)).get(digestOf(request.body.bytes));
    const outline = outlineOf(request, route);
    const { bodiless, byShape } = this.parse();
    const { exactly, alike, open } = byShape(this.shapeOf(outline.body).join());
    yield exactly.get(this.exactDigest(outline));
    const view = this.seen(outline).lens.view();
    const fitting = open.filter((candidate) => differences(candidate.view, view).next().done);
    yield [...(alike.get(digestOf(JSON.stringify(view))) ?? []), ...fitting];
    yield bodiless.filter((candidate) => differences(candidate.outline.head, outline.head).next().done);
    if (this.mode === 'path') yield this.candidates;
  }

  /** The length of each list in a body. */
  private shapeOf(body: Json): number[] {
    const lists = Object.entries(asObject(body)).filter(
      ([key, value]) => Array.isArray(value) && !this.ignored.covers([key]),
    );
    return lists.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, list]) => (list as Json[]).length);
  }

  private parse(): NonNullable<Matcher['parsed']> {
    if (this.parsed) return this.parsed;
    // It shares the items that requests repeat, so a long conversation is held once.
    const parser = new RepeatParser();
    const all = this.candidates.map((one) => ({
      ...one,
      outline: outlineOf(one.take.request, one.route, parser.parse),
    }));
    const shapeKey = ({ outline }: Parsed): string => this.shapeOf(outline.body).join();
    const byShape = lazyIndex(all, shapeKey, (group) => this.study(group));
    this.parsed = { all, bodiless: all.filter(({ outline }) => takesAnyBody(outline)), byShape };
    return this.parsed;
  }

  private study(group: Parsed[]): Group {
    const open: Group['open'] = [];
    const closed: (Parsed & { digest: string })[] = [];
    for (const candidate of group) {
      const view = this.seen(candidate.outline).lens.view();
      const text = JSON.stringify(view);
      if (text.includes(MASK)) open.push({ ...candidate, view });
      else closed.push({ ...candidate, digest: digestOf(text) });
    }
    const exactly = groupBy(group, ({ outline }) => this.exactDigest(outline));
    return { exactly, alike: groupBy(closed, ({ digest }) => digest), open };
  }

  /** Smaller is likelier, with the earlier numbers deciding. */
  private rankOf({ take, outline }: Parsed, received: Outline): number[] {
    const items = (body: Json): number => this.shapeOf(body).reduce((sum, length) => sum + length, 0);
    let count = 0;
    let sameText = 0;
    for (const path of differences(outline.body, received.body)) {
      const [was, is] = [valueAt(outline.body, path), valueAt(received.body, path)];
      if (typeof was === 'string' && typeof is === 'string') sameText += firstDifference(was, is);
      if (++count === COUNTED_DIFFERENCES) break;
    }
    const elsewhere = Number(!sameRoute(outline, received));
    const lengthApart = Math.abs(items(outline.body) - items(received.body));
    return [elsewhere, lengthApart, count, Number(this.used.has(take.recorded)), -sameText];
  }
}
