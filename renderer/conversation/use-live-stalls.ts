import { useMemo } from 'react';
import type { Stall } from '../../src/service/captures';
import type { TurnOutline } from '../../src/service/conversations';
import { presentStall, SILENCE_MS } from '../exchange/tab';
import { service } from '../state/service';
import { useQuery } from '../ui/use-query';

async function stallsSoFar({ id, startedAt }: TurnOutline, now: number): Promise<[number, Stall[]]> {
  const timeline = await service.getTimeline({ id });
  return [id, [...timeline.stalls, ...presentStall(timeline, now - startedAt)]];
}

/** The turns, with the stalls of those that are under way. A summary has them only once its exchange has ended. */
export function useLiveStalls(turns: TurnOutline[], now: number): TurnOutline[] {
  const slow = turns.filter(({ outcome, startedAt }) => outcome === 'open' && now - startedAt >= SILENCE_MS);
  const { data } = useQuery(() => Promise.all(slow.map((turn) => stallsSoFar(turn, now))), [slow.length && now]);
  return useMemo(() => {
    const stalls = new Map(data);
    return turns.map((turn) => (turn.outcome === 'open' ? { ...turn, stalls: stalls.get(turn.id) } : turn));
  }, [turns, data]);
}
