import type { Patch, PatchBatch, Watch } from '../../src/service/live';
import { refresh, useEngine } from './engine';
import { loadAround, reloadList } from './list';
import { noteConversationNews } from './news';
import { applyPatches } from './patches';
import { reloadExchange, useSelection } from './selection';

const RETRY_DELAYS = [250, 500, 1000, 2000];
const LONGEST_RETRY_DELAY = 4000;
/** A hidden page gets no frames, so its patches are applied once this many wait. */
const MOST_WAITING = 500;

let socket: WebSocket | null = null;
let retries = 0;
let retryTimer: ReturnType<typeof setTimeout> | undefined;
let waiting: Patch[] = [];
let frameAsked = false;

function flush(): void {
  const patches = waiting;
  waiting = [];
  applyPatches(patches);
}

function enqueue(patches: Patch[]): void {
  waiting = waiting.concat(patches);
  if (waiting.length > MOST_WAITING) flush();
  if (frameAsked) return;
  frameAsked = true;
  requestAnimationFrame(() => {
    frameAsked = false;
    flush();
  });
}

function streamingId({ exchange } = useSelection.getState()): number | null {
  return exchange?.outcome === 'open' ? exchange.id : null;
}

function sendWatch(): void {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ watch: streamingId() } satisfies Watch));
}

useSelection.subscribe((now, before) => {
  if (streamingId(now) !== streamingId(before)) sendWatch();
});

/** The newest page may not hold the open exchange, whose row is to stay in view. */
async function reloadListAtSelection(): Promise<void> {
  await reloadList();
  const { id, following } = useSelection.getState();
  if (id !== null && !following) await loadAround(id).catch(() => {});
}

export function reloadEverything(): void {
  void reloadListAtSelection();
  // The engine answers one question at a time, and the rules take it longest.
  void Promise.all([reloadExchange(), refresh.state(), refresh.sessions()]).then(refresh.rules);
  noteConversationNews();
}

/** Opens the live socket, and again whenever it is lost. Each time, everything shown is fetched afresh. */
export function connect(): void {
  if (socket) return;
  clearTimeout(retryTimer);
  const url = new URL(`/api/live${location.search}`, location.href);
  url.protocol = url.protocol.replace('http', 'ws');
  const opened = new WebSocket(url);
  socket = opened;
  let expected = 0;

  opened.onopen = () => {
    retries = 0;
    useEngine.setState({ connection: 'live' });
    sendWatch();
    reloadEverything();
  };
  opened.onmessage = ({ data }) => {
    const { seq, patches }: PatchBatch = JSON.parse(data);
    // After a missed batch the page can no longer be trusted, and a new connection mends it.
    if (seq === expected++) enqueue(patches);
    else opened.close();
  };
  opened.onclose = () => {
    socket = null;
    waiting = [];
    useEngine.setState({ connection: 'lost', progress: {} });
    retryTimer = setTimeout(connect, RETRY_DELAYS[retries++] ?? LONGEST_RETRY_DELAY);
  };
}
