import { useEffect, useState } from 'react';
import { Recent } from '../../src/model/recent';
import type { Match } from '../../src/service/match';
import { showServerOfExchange } from '../servers/shown';
import { useList } from '../state/list';
import { selectExchange, useSelection } from '../state/selection';
import { service } from '../state/service';

/** A row that is scrolled past, or a word that is typed on, within this many milliseconds is never asked for. */
const SETTLE = 120;

const known = new Recent<string, Match | null>(500);
/** Each answer takes the engine a decoding, so they are asked for one by one, and only while still wanted. */
let queue: Promise<unknown> = Promise.resolve();

async function matchOf(id: number, text: string): Promise<Match | null> {
  const key = `${id} ${text}`;
  // The row has its usual line without this.
  const match = known.get(key) ?? (await service.getMatch({ id, text }).catch(() => null));
  known.set(key, match);
  return match;
}

/** Where an exchange has the words that are searched for. Null with no search, and until it is known. */
export function useMatch(id: number): Match | null {
  const text = useList(({ filter }) => filter.text);
  const [answer, setAnswer] = useState<{ text: string; match: Match | null } | null>(null);
  useEffect(() => {
    if (!text) return;
    let wanted = true;
    const timer = setTimeout(() => {
      queue = queue.then(async () => wanted && setAnswer({ text, match: await matchOf(id, text) }));
    }, SETTLE);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [id, text]);
  if (!text) return null;
  return answer?.text === text ? answer.match : (known.get(`${id} ${text}`) ?? null);
}

/** Opens an exchange of the list. Under a search, it opens at the words that were found. */
export async function openListed(id: number): Promise<void> {
  selectExchange(id);
  // It may be open already, with the pane on another server.
  void showServerOfExchange();
  const { text } = useList.getState().filter;
  const place = text ? (await matchOf(id, text))?.place : undefined;
  if (!place || useSelection.getState().id !== id) return;
  const found = { ...place };
  if (found.in === 'request') useSelection.setState({ found, tab: 'request' });
  if (found.in === 'reply') useSelection.setState({ found, tab: 'blocks', block: found.block });
  if (found.in === 'error') useSelection.setState({ found, tab: 'blocks' });
}
