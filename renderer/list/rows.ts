import type { ExchangeSummary } from '../../src/service/captures';

export type Row = { key: string } & (
  | { type: 'session'; session: number }
  | { type: 'conversation'; exchanges: [ExchangeSummary, ...ExchangeSummary[]]; folded: boolean }
  | { type: 'exchange'; exchange: ExchangeSummary }
);

type Group = [ExchangeSummary, ...ExchangeSummary[]];

function groupBy(exchanges: ExchangeSummary[], keyOf: (exchange: ExchangeSummary) => unknown): Group[] {
  const groups = new Map<unknown, Group>();
  for (const exchange of exchanges) {
    const group = groups.get(keyOf(exchange));
    if (group) group.push(exchange);
    else groups.set(keyOf(exchange), [exchange]);
  }
  return [...groups.values()];
}

/** Sessions, their conversations and their exchanges, each in order of first appearance. */
export function rowsOf(exchanges: ExchangeSummary[], folded: ReadonlySet<string>): Row[] {
  return groupBy(exchanges, ({ session }) => session).flatMap((inSession) => {
    const [{ session }] = inSession;
    const rows: Row[] = [{ key: `session ${session}`, type: 'session', session }];
    for (const group of groupBy(inSession, ({ conversation }) => conversation)) {
      const key = conversationKey(group[0]);
      rows.push({ key, type: 'conversation', exchanges: group, folded: folded.has(key) });
      if (folded.has(key)) continue;
      for (const exchange of group) rows.push({ key: `exchange ${exchange.id}`, type: 'exchange', exchange });
    }
    return rows;
  });
}

export const conversationKey = ({ session, conversation }: ExchangeSummary): string =>
  `conversation ${session} ${conversation}`;
