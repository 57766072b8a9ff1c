import { Buffer } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { apiOfUrl, errorBody } from '../apis';
import { type CapturedRequest, type CapturedResponse, wholeBody } from '../model/capture';
import { type HeaderList, headerValue } from '../model/headers';
import type { FixtureSide } from '../service/fixtures';
import { decompressed } from '../wire/bodies';
import type { Matching } from './lens';
import { Matcher } from './matcher';
import type { Miss } from './miss';
import { type Faults, graceOf, type Playback, playbackOf } from './playback';
import type { Recorded, Take } from './takes';
import { type Varier, varierFor } from './torture/variations';

export interface ReplayOptions extends Matching {
  /** By default a free one. */
  port?: number;
  /** 1 plays at the recorded pace and 2 twice as fast. The default, 0, does not wait. */
  speed?: number;
  /** Which reply of a changed exchange to serve. By default the one that the fixture names. */
  side?: FixtureSide;
  /** Serve only the exchanges with these numbers. */
  only?: number[];
  faults?: Faults;
  /** The name of another way to send the same replies, or of a server's fault. */
  variation?: string;
  /** For the variations that choose at random. The default is 1. */
  seed?: number;
  onMiss?(miss: Miss): void;
}

/** An answer of the replay server's own, in the error shape of the request's API. */
export interface Refusal {
  status: number;
  headers: HeaderList;
  body: string;
}

export type Answer = { refusal: Refusal } | { reply: CapturedResponse | null; playback: Playback };

const PATH_HINT = "To answer it all the same, replay with --match path, or the option match: 'path'.";

export function requestOf(
  { method = 'GET', url = '/', rawHeaders }: IncomingMessage,
  body: Uint8Array = Buffer.alloc(0),
): CapturedRequest {
  return { method, url, headers: pairsOf(rawHeaders), body: wholeBody(body) };
}

const pairsOf = (raw: string[]): HeaderList =>
  raw.flatMap((name, at): HeaderList => (at % 2 === 0 ? [[name, raw[at + 1] ?? '']] : []));

/** The encodings that a request names and does not refuse. Null when it has no such header. */
function encodingsOf({ headers }: CapturedRequest): string[] | null {
  const entries = headerValue(headers, 'accept-encoding')?.toLowerCase().replaceAll(' ', '').split(',');
  return entries?.flatMap((entry) => (/;q=0(?:\.0*)?$/.test(entry) ? [] : entry.split(';', 1))) ?? null;
}

/**
 * A client other than the recorded one may not know the recorded compression. One that names no encoding gets it only if
 * the server compressed unasked.
 */
function acceptable(reply: CapturedResponse, request: CapturedRequest, recorded: CapturedRequest): CapturedResponse {
  const used = headerValue(reply.headers, 'content-encoding')?.toLowerCase() ?? '';
  const takesIt = (encodings: string[] | null): boolean =>
    encodings?.some((name) => name === used || name === '*') ?? false;
  const accepted = encodingsOf(request);
  return (accepted ? takesIt(accepted) : !takesIt(encodingsOf(recorded))) ? reply : decompressed(reply);
}

export function refusalOf(url: string, status: number, message: string, header: HeaderList[number]): Refusal {
  const body = JSON.stringify(errorBody(apiOfUrl(url) ?? 'chat', status, message));
  return { status, headers: [['content-type', 'application/json'], header], body };
}

/** The official SDKs would otherwise try again. */
export const NO_RETRY: HeaderList[number] = ['x-should-retry', 'false'];

/** Decides what each request gets, whatever carries it. */
export class Script {
  readonly misses: Miss[] = [];
  readonly matcher: Matcher;
  readonly speed: number;
  private readonly varier: Varier | null;
  private limited = 0;

  /** `advice` follows each miss, in the place of the usual hint. */
  constructor(
    exchanges: Recorded[],
    private readonly options: ReplayOptions,
    private readonly advice?: string,
  ) {
    const { only, side, variation, seed = 1 } = options;
    const chosen = exchanges.filter(({ number }) => only?.includes(number) ?? true);
    this.varier = variation === undefined ? null : varierFor(variation, seed);
    const match = this.varier?.changesHistory ? 'path' : options.match;
    this.matcher = new Matcher(side ? chosen.map((one) => ({ ...one, side })) : chosen, { ...options, match });
    this.speed = options.speed ?? 0;
  }

  /** Null when the fixture has none. */
  find(request: CapturedRequest, socket = false): Answer | null {
    if (request.body.bytes.length > 0 && this.limited++ < (this.options.faults?.rateLimit ?? 0)) {
      const message = 'Rate limit injected by the replay server.';
      return { refusal: refusalOf(request.url, 429, message, ['retry-after', '1']) };
    }
    const take = this.varier?.choose?.(request, this.matcher) ?? this.matcher.match(request, socket);
    return take ? this.play(this.varier?.vary(take, request) ?? take, request) : null;
  }

  miss(request: CapturedRequest, socket = false): Answer {
    const miss = this.matcher.explain(
      request,
      socket,
      (knownPath) => this.advice ?? (knownPath ? PATH_HINT : undefined),
    );
    this.misses.push(miss);
    this.options.onMiss?.(miss);
    return { refusal: refusalOf(request.url, 404, miss.message, NO_RETRY) };
  }

  private play(take: Take, request: CapturedRequest): Answer {
    const { reply } = take;
    if (!reply) return { reply, playback: { headers: [], steps: graceOf(take), cut: true } };
    return { reply, playback: playbackOf(take, acceptable(reply, request, take.request), this.options.faults ?? {}) };
  }
}
