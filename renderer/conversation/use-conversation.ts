import type { ExchangeDetail } from '../../src/service/captures';
import type { Conversation } from '../../src/service/conversations';
import { useList } from '../state/list';
import { service } from '../state/service';
import { type Query, useQuery } from '../ui/use-query';

/** Views are mounted afresh for each exchange. This spares them a blank frame while the user steps through turns. */
let latest: Conversation | undefined;

/** The exchange's conversation, asked for again as its turns arrive and end. Null when it is in none. */
export function useConversation({ id, conversation, outcome }: ExchangeDetail): Query<Conversation | null> {
  const progress = useList(({ exchanges }) => {
    const own = exchanges.filter((summary) => summary.conversation === conversation);
    return `${own.at(-1)?.id} ${own.filter((summary) => summary.outcome === 'open').length}`;
  });
  const query = useQuery(async () => {
    if (conversation === null) return null;
    latest = await service.getConversation({ id });
    return latest;
  }, [id, conversation, outcome, progress]);
  const known = query.data === undefined && latest?.id === conversation && latest.turns.some((turn) => turn.id === id);
  return known ? { ...query, data: latest } : query;
}
