import { create } from 'zustand';
import { messageOf } from '../../src/model/errors';
import { upstreamOf } from '../../src/model/settings';
import type { ExchangeSummary } from '../../src/service/captures';
import type { ServerQuery, ServerView } from '../../src/service/servers';
import { coalesce } from '../state/coalesce';
import { useEngine } from '../state/engine';
import { useSelection } from '../state/selection';
import { readOnly, service } from '../state/service';

interface Shown {
  /** Null until the user or an exchange has chosen. The pane then shows the upstream, if there is one. */
  query: ServerQuery | null;
  chosenByUser: boolean;
  /** The engine's last answer. Every control shows and changes this server, and none works out anything for itself. */
  view: ServerView | null;
  servers: { upstream: string; name: string }[];
  error: string | null;
}

export const useShown = create<Shown>(() => ({
  query: null,
  chosenByUser: false,
  view: null,
  servers: [],
  error: null,
}));

/** The server that an exchange's next request would be treated as. A route that has gone leaves its host. */
export function serverQueryOf({ url, route, model, session }: ExchangeSummary): ServerQuery {
  const isThere = useEngine.getState().state?.settings.routes.some(({ name }) => name === route);
  return { upstream: isThere ? route : upstreamOf(url), model, session };
}

function defaultQuery(): ServerQuery {
  const upstream = useEngine.getState().state?.settings.upstream;
  return { upstream: upstream ? upstreamOf(upstream) : null };
}

export const reloadShown = coalesce(async () => {
  if (readOnly || !useEngine.getState().state) return;
  const { query } = useShown.getState();
  try {
    const [view, servers] = await Promise.all([service.getServer(query ?? defaultQuery()), service.listServers()]);
    if (useShown.getState().query === query) useShown.setState({ view, servers, error: null });
  } catch (error) {
    useShown.setState({ error: messageOf(error) });
  }
});

function show(query: ServerQuery | null, chosenByUser: boolean): Promise<void> {
  useShown.setState({ query, chosenByUser });
  return reloadShown();
}

export const showServer = (upstream: string | null): Promise<void> => show({ upstream }, true);

/** The pane's dialogs and menus are drawn outside it. */
const isInUse = (): boolean =>
  document.querySelector('.rules-pane:is(:hover, :focus-within), .dialog, [role=menu]') !== null;

export async function showServerOfExchange(): Promise<void> {
  const { exchange } = useSelection.getState();
  if (!exchange || exchange.api === 'http') return;
  const wanted = serverQueryOf(exchange);
  if (JSON.stringify(wanted) !== JSON.stringify(useShown.getState().query)) await show(wanted, false);
}

function followExchange(): void {
  const { exchange, following } = useSelection.getState();
  if (!exchange) return;
  const { chosenByUser, view } = useShown.getState();
  // An exchange that opens by itself must not change the server under the user's hand.
  if (following && (chosenByUser || (isInUse() && serverQueryOf(exchange).upstream !== view?.upstream))) return;
  void showServerOfExchange();
}

useSelection.subscribe(({ exchange }, before) => {
  if (exchange?.id !== before.exchange?.id || exchange?.model !== before.exchange?.model) followExchange();
});

useEngine.subscribe(({ rules, state }, before) => {
  const { query } = useShown.getState();
  const hasRoute = (engine: typeof state): boolean =>
    engine?.settings.routes.some(({ name }) => name === query?.upstream) ?? false;
  if (hasRoute(before.state) && !hasRoute(state)) void show(null, false);
  else if (rules !== before.rules || !before.state || state?.settings.upstream !== before.state.settings.upstream)
    void reloadShown();
  if (state && !before.state) followExchange();
});
