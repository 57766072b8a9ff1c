import type { Memory } from '../apis/common/endpoints/endpoints';
import type { ConnectionEvent, CopyFeed } from '../model/copy-feed';
import type { RecorderLink, RunListener } from '../model/proxy-control';
import type { RepeatParser } from '../wire/repeats';
import type { OwnPorts } from './addresses';
import type { HeldRequests } from './breakpoints';
import type { Recordings } from './exchange-copy';
import type { OnlyModels } from './only-model';
import type { RewriteThreads } from './rewrite-thread/threads';
import type { Learning } from './self-repair/learning';
import type { Setup } from './setup';
import type { Authority } from './tls/authority';
import type { TranslationMark } from './translation-mark';

export type FlushingFeed = CopyFeed & { flush(): Promise<void> };

/** What every part of the proxy shares. */
export interface ProxyContext {
  feed: FlushingFeed;
  link: RecorderLink;
  authority: Authority;
  recordings: Recordings;
  held: HeldRequests;
  requests: RepeatParser;
  /** What translated clients expect their server to have kept. */
  responses: Memory;
  translated: TranslationMark;
  onlyModels: OnlyModels;
  learning: Learning;
  rewriting: RewriteThreads;
  ownPorts: OwnPorts;
  /** Asked of every client of the main listener. */
  password: string | undefined;
  /** Replaced whole, so an exchange that reads it once keeps the rules that it began with. */
  setup: Setup;
}

/** The listener that a client came in by. */
export interface Entrance {
  context: ProxyContext;
  run: RunListener | null;
}

export function reportConnection(
  { context, run }: Entrance,
  kind: ConnectionEvent['kind'],
  host: string,
  detail: string,
): void {
  context.feed.connection({ kind, host, detail, session: run?.session ?? null, at: Date.now() });
}
