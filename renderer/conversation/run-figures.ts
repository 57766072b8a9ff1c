import type { TurnOutline } from '../../src/service/conversations';

/** Where the time of one turn went, in milliseconds. The first three add up to the model's time. */
export interface TurnTime {
  wait: number;
  stream: number;
  stall: number;
  /** From the end of a reply that called a tool until the request that took it up. */
  tools: number;
  /** The same, after a reply that called none. */
  idle: number;
}

export const modelTime = ({ wait, stream, stall }: TurnTime): number => wait + stream + stall;

export const sumOf = <Item>(items: Item[], read: (item: Item) => number | null | undefined): number =>
  items.reduce((total, item) => total + (read(item) ?? 0), 0);

export function timesOf(turns: TurnOutline[], now: number): TurnTime[] {
  const starts = new Map(turns.map(({ id, startedAt }) => [id, startedAt]));
  return turns.map(({ startedAt, duration, firstTokenAt, stalls = [], outcome, next, tools }) => {
    const length = duration ?? (outcome === 'open' ? Math.max(0, now - startedAt) : 0);
    const wait = Math.min(firstTokenAt ?? length, length);
    const stall = sumOf(stalls, ({ from, to }) => to - from);
    const nextStart = next === null || duration === null ? undefined : starts.get(next);
    const gap = Math.max(0, (nextStart ?? 0) - startedAt - length);
    const called = tools.length > 0;
    return { wait, stall, stream: Math.max(0, length - wait - stall), tools: called ? gap : 0, idle: called ? 0 : gap };
  });
}

/** The share of the prompt that came from the server's cache. Null where the server does not say. */
export function cachedShare({ usage }: TurnOutline): number | null {
  return usage?.input && usage.cacheRead !== undefined ? usage.cacheRead / usage.input : null;
}

/** A turn that begins a history has nothing to read from a cache. */
export const missedCache = (turn: TurnOutline): boolean =>
  cachedShare(turn) === 0 && (turn.relation === 'next' || turn.relation === 'branch');

export const charactersOf = ({ context }: TurnOutline): number => sumOf(Object.values(context), Number);

/** The size of each prompt. One that the server did not count is estimated from those that it did. */
export function contextsOf(turns: TurnOutline[]): { sizes: number[]; unit: 'tokens' | 'characters' } {
  const counted = turns.filter(({ usage }) => usage?.input);
  const rate = counted.length ? sumOf(counted, ({ usage }) => usage?.input) / (sumOf(counted, charactersOf) || 1) : 1;
  return {
    sizes: turns.map((turn) => turn.usage?.input || Math.round(charactersOf(turn) * rate)),
    unit: counted.length ? 'tokens' : 'characters',
  };
}
