import { createHash } from 'node:crypto';
import { apiOfUrl, decodeRequest, detectApi } from '../../apis';
import type { Api, CapturedRequest } from '../../model/capture';
import { UsageError } from '../../model/errors';
import { unknownName } from '../../model/suggest';
import { decompressed, framesOf } from '../../wire/bodies';
import type { Matcher } from '../matcher';
import { type Recorded, type Take, takesOf } from '../takes';
import { BYTE_VARIATIONS } from './bytes';
import { EVENT_VARIATIONS } from './events';
import { ENDING_FAULTS, OTHER_APIS } from './rewritten';
import type { Maker, Original, Variation } from './variation';

const KINDS: Variation['kind'][] = ['legal', 'fault', 'api'];

const MAKERS = [...BYTE_VARIATIONS, ...EVENT_VARIATIONS, ...ENDING_FAULTS, ...OTHER_APIS].sort(
  (a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind),
);

const describe = ({ name, kind, description, api }: Maker): Variation => ({
  name,
  kind,
  description,
  ...(api && { api }),
});

/** The same numbers for the same words. */
function seeded(words: string): Original['random'] {
  let state = createHash('sha1').update(words).digest().readUInt32BE();
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** The body is read only where the URL does not tell. */
const apiOf = (request: CapturedRequest): Api =>
  detectApi(request, apiOfUrl(request.url) ? undefined : decodeRequest('http', request).json);

function varied(maker: Maker, seed: number, take: Take, request: CapturedRequest): Take | null {
  const api = apiOf(take.request);
  if (api === 'http' || !take.reply) return null;
  const reply = decompressed(take.reply);
  const random = seeded(`${seed} ${take.recorded.number}`);
  const made = maker.make({ api, request, reply, ...framesOf(reply, take.socket ? 'websocket' : 'http/1.1'), random });
  return (
    made && {
      ...take,
      reply: made,
      cut: made.cut ?? take.cut,
      awaitsClient: take.awaitsClient && made.cut === undefined,
    }
  );
}

/** Those that change at least one reply of these exchanges. */
export function variationsFor(exchanges: Recorded[]): Variation[] {
  const takes = exchanges.flatMap((recorded) => takesOf(recorded).slice(0, 1));
  return MAKERS.filter((maker) => takes.some((take) => varied(maker, 1, take, take.request))).map(describe);
}

export function checkVariationName(name: string): void {
  const names = MAKERS.map((maker) => maker.name);
  if (!names.includes(name))
    throw new UsageError(unknownName('variation', name, names, '`midstream replay FILE --variations` lists them.'));
}

/** Applies one variation to what a replay server sends. */
export interface Varier {
  changesHistory: boolean;
  /** For a request that no recorded one can match. */
  choose?(request: CapturedRequest, matcher: Matcher): Take | undefined;
  vary(take: Take, request: CapturedRequest): Take | null;
}

export function varierFor(name: string, seed: number): Varier {
  checkVariationName(name);
  const maker = MAKERS.find((each) => each.name === name) as Maker;
  const applies = (request: CapturedRequest): boolean => !maker.api || apiOf(request) === maker.api;
  const isAnswer = (take: Take): boolean => apiOf(take.request) !== 'http';
  return {
    changesHistory: maker.changesEvents,
    choose: maker.api && ((request, matcher) => (applies(request) ? matcher.inOrder(isAnswer) : undefined)),
    vary: (take, request) => (applies(request) ? varied(maker, seed, take, request) : null),
  };
}
