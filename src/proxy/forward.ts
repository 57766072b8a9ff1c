import type { Readable } from 'node:stream';
import type { Transport } from '../model/capture';
import { type HeaderList, headerValue } from '../model/headers';
import type { Entrance } from './context';
import type { Downstream } from './downstream';
import { Exchange } from './exchange';
import type { ExchangeCopy } from './exchange-copy';
import { firstPlanner } from './planner';
import { SelfRepair } from './self-repair/self-repair';
import { type Target, urlOf, wayOutOf } from './targets';
import { Upload } from './upload';

/** A client's request, over HTTP/1.1 or HTTP/2. */
export interface Incoming {
  transport: Transport;
  method: string;
  headers: HeaderList;
  body: Readable | null;
  /** Closes when the client leaves. */
  connection: Readable;
  client: Downstream;
}

export function forward(entrance: Entrance, target: Target, incoming: Incoming): void {
  const { transport, method, headers } = incoming;
  const request = { method, url: urlOf(target), headers };
  const session = entrance.run?.session ?? null;
  const copy = entrance.context.recordings.begin({ transport, ...wayOutOf(target), session, resendOf: null, request });
  carry(entrance, target, incoming, copy);
}

/** Sends on a request whose record has been opened. */
export function carry(
  { context, run }: Entrance,
  target: Target,
  incoming: Omit<Incoming, 'transport'>,
  copy: ExchangeCopy,
): void {
  const { method, headers, body, connection, client } = incoming;
  const request = { method, url: urlOf(target), headers };
  const size = Number(headerValue(headers, 'content-length'));
  const isAlone = (): boolean => context.recordings.openCount === 1;
  const upload = body && new Upload({ source: body, connection, size, copy, isAlone });
  const { breakpoints } = context.setup.settings;
  const repair = SelfRepair.of({ context, run, target, request, copy });
  const planFor = firstPlanner({ context, run, target }, request, repair);
  new Exchange({ context, target, request, upload, client, copy, planFor, breakpoints, repair }).start();
}
