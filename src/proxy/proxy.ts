import { parseBaseUrl } from '../model/base-url';
import { UserError } from '../model/errors';
import { LIMITS } from '../model/limits';
import type { ProxyControl, RecorderLink, RunListener } from '../model/proxy-control';
import { Recent } from '../model/recent';
import { DEFAULT_SETTINGS, type Settings } from '../model/settings';
import { whenGone } from '../threads/processes';
import type { OpenRun, ProxyBoot } from '../threads/proxy-thread';
import { RepeatParser } from '../wire/repeats';
import { isLoopback, type OwnPorts } from './addresses';
import { HeldRequests } from './breakpoints';
import type { FlushingFeed, ProxyContext } from './context';
import { Recordings } from './exchange-copy';
import { Listener } from './listener';
import { OnlyModels } from './only-model';
import { RewriteThreads } from './rewrite-thread/threads';
import { Learning } from './self-repair/learning';
import { createSender } from './send';
import { prepareSetup } from './setup';
import { openAuthority } from './tls/authority';
import { TranslationMark } from './translation-mark';
import { loadHttpClient } from './upstream/connection';

const LOOPBACK = '127.0.0.1';
/** `run` has started its agent by then, and neither that nor a page has asked for anything yet. */
const PRELOAD_AFTER_MS = 80;

export interface RunningProxy {
  url: string;
  /** The path of the CA's certificate. */
  ca: string;
  caReplacement: string | null;
  control: ProxyControl;
  /** Tells the recorder again which requests are held. */
  announceHeld(): void;
  /** Ends open exchanges as interrupted. The copy feed is left for the caller to flush. */
  stop(): Promise<void>;
}

async function createContext(
  { dataDir, password }: ProxyBoot,
  feed: FlushingFeed,
  link: RecorderLink,
): Promise<ProxyContext> {
  const ownPorts: OwnPorts = new Map();
  // The recorder must know an exchange before it hears that it is held. If it is down, its successor is told.
  const held = new HeldRequests((list) => {
    feed
      .flush()
      .then(() => link.holding(list))
      .catch(() => {});
  });
  const recordings = new Recordings(feed, (key) => held.forget(key));
  const [authority, setup] = await Promise.all([openAuthority(dataDir), prepareSetup(DEFAULT_SETTINGS, ownPorts)]);
  const responses: ProxyContext['responses'] = new Recent(LIMITS.keptResponseBytes);
  return {
    feed,
    link,
    held,
    recordings,
    ownPorts,
    password,
    authority,
    setup,
    requests: new RepeatParser(),
    learning: new Learning(),
    rewriting: new RewriteThreads(responses, (detail) =>
      feed.connection({ kind: 'refused', host: '', session: null, at: Date.now(), detail }),
    ),
    responses,
    translated: new TranslationMark(dataDir),
    onlyModels: new OnlyModels(),
  };
}

/** Starts listening. Clients wait for the first `configure`. */
export async function startProxy(
  boot: ProxyBoot,
  feed: FlushingFeed,
  link: RecorderLink,
  onRuns?: (runs: OpenRun[]) => void,
): Promise<RunningProxy> {
  const { port, password } = boot;
  const host = boot.host?.toLowerCase().replace(/^\[|\]$/g, '') || LOOPBACK;
  if (!isLoopback(host) && !password) {
    throw new UserError(
      `Listening on ${host} would let other machines use the proxy, so it needs a password in MIDSTREAM_PASSWORD.`,
    );
  }
  const context = await createContext(boot, feed, link);
  let markReady = (): void => {};
  const ready = new Promise<void>((resolve) => {
    markReady = resolve;
  });
  void ready.then(() => setTimeout(loadHttpClient, PRELOAD_AFTER_MS).unref());
  const main = await new Listener({ context, run: null }, { host, port, ready }).listen();
  const runs = new Map<number, { run: RunListener; listener: Listener }>();
  const tellRuns = (): void => onRuns?.([...runs.values()].map(({ run, listener }) => ({ run, port: listener.port })));

  async function listenFor(run: RunListener, runPort: number): Promise<Listener> {
    const listener = await new Listener({ context, run }, { host: LOOPBACK, port: runPort, ready }).listen();
    runs.set(run.session, { run, listener });
    tellRuns();
    if (run.owner) whenGone(run.owner, () => void control.closeRun(run.session));
    return listener;
  }

  async function apply(settings: Settings): Promise<void> {
    const old = context.setup;
    context.setup = await prepareSetup(settings, context.ownPorts, old);
    if (context.setup.upstream !== old.upstream) old.upstream.retire();
    context.held.keepOnly(settings.breakpoints);
    markReady();
  }

  // Loading rule modules takes time, and the later of two changes must win.
  let applying = Promise.resolve();

  const control: ProxyControl = {
    configure(settings) {
      applying = applying.catch(() => {}).then(() => apply(settings));
      return applying;
    },
    protect: async (pagePort) => void context.ownPorts.set(pagePort, 'page'),
    async openRun(run) {
      if (run.upstream) parseBaseUrl(run.upstream, 'The upstream');
      return { proxy: (await listenFor(run, 0)).url };
    },
    async closeRun(session) {
      const listener = runs.get(session)?.listener;
      runs.delete(session);
      tellRuns();
      await listener?.close();
      await feed.flush();
    },
    ...createSender(context),
    release: async (key, how) => context.held.release(key, how),
    restoreFiles: async () => context.authority.restoreFiles(),
    flush: () => feed.flush(),
  };

  async function stop(): Promise<void> {
    context.recordings.interruptAll();
    await Promise.all([{ listener: main }, ...runs.values()].map(({ listener }) => listener.close()));
    await context.setup.upstream.destroy();
    context.rewriting.stop();
  }

  // A port that another program has taken meanwhile must not keep the others closed.
  await Promise.allSettled((boot.runs ?? []).map((open) => listenFor(open.run, open.port)));
  const { path: ca, replacement: caReplacement } = context.authority;
  return { url: main.url, ca, caReplacement, control, announceHeld: () => context.held.tell(), stop };
}
