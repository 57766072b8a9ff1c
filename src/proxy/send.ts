import { PassThrough, Readable } from 'node:stream';
import { messageOf } from '../model/errors';
import { headerValue, withHeader, withoutHeaders } from '../model/headers';
import { LIMITS } from '../model/limits';
import type { ProxyControl, SendOrder, SendResult } from '../model/proxy-control';
import { planOf } from '../pipeline/plan';
import { decodeContent } from '../wire/encoding';
import type { ProxyContext } from './context';
import type { Downstream } from './downstream';
import { Exchange } from './exchange';
import type { Head } from './exchange-copy';
import { ownRequest } from './own-request';
import { firstPlanner } from './planner';
import { SelfRepair } from './self-repair/self-repair';
import { treatmentFor } from './setup';
import { wayOutOf } from './targets';
import { Upload } from './upload';

/** A client that keeps the reply, and leaves if it outgrows the limit. */
class Collector implements Downstream {
  reply: Head | null = null;
  readonly chunks: Uint8Array[] = [];
  size = 0;
  leave = (): void => {};

  head(head: Head): void {
    this.reply = head;
  }

  write(bytes: Uint8Array): boolean {
    this.size += bytes.length;
    if (this.size > LIMITS.bodyBytes) this.leave();
    else this.chunks.push(bytes);
    return true;
  }

  end(): void {}
  cut(): void {}
  onDrain(): void {}

  onClose(listener: () => void): void {
    this.leave = listener;
  }
}

async function send(context: ProxyContext, order: SendOrder, client: Collector): Promise<SendResult> {
  const { setup, recordings } = context;
  const { target, request: restored, missing } = ownRequest(setup, recordings.keyring, order);
  const { length } = order.body;
  const headers = withHeader(withoutHeaders(restored.headers, 'content-length'), 'host', target.server.host);
  if (length) headers.push(['content-length', String(length)]);
  const request = { ...restored, headers };

  const { session, resendOf } = order.record ?? { session: null, resendOf: null };
  const beginning = { transport: 'http/1.1', ...wayOutOf(target), session, resendOf, request } as const;
  const copy = recordings.begin(beginning, order.record !== null);
  if (missing.length) {
    const why = 'A key is never saved, and goes again only to the server that it was made for';
    copy.note({ kind: 'key-gone', message: `This went without ${missing.join(', ')}. ${why}.` });
  }
  const source = Readable.from([Buffer.from(order.body)]);
  const upload = length
    ? new Upload({ source, connection: new PassThrough(), size: length, copy, isAlone: () => true })
    : null;
  const repair = order.repair ? SelfRepair.of({ context, run: null, target, request, copy }, order.repair) : null;
  const exactly = order.rules === 'enabled' ? null : planOf(setup.book.active(order.rules));
  const planFor =
    exactly && !repair
      ? () => ({ ...exactly, keyVariable: treatmentFor(setup, null, target).keyVariable })
      : firstPlanner({ context, run: null, target }, request, repair);
  new Exchange({ context, target, request, upload, client, copy, planFor, breakpoints: [], repair }).start();
  let { failure } = await copy.ended;
  await repair?.lessons.concluded;
  await context.feed.flush();

  const replyHeaders = client.reply?.headers ?? [];
  let body: Uint8Array = Buffer.concat(client.chunks);
  if (client.size > LIMITS.bodyBytes) failure = `The reply is larger than ${LIMITS.bodyBytes / 2 ** 20} MiB.`;
  try {
    body = decodeContent(body, headerValue(replyHeaders, 'content-encoding'));
  } catch (error) {
    failure ??= messageOf(error);
  }
  return {
    key: order.record && copy.key,
    status: client.reply?.status ?? null,
    contentType: headerValue(replyHeaders, 'content-type') ?? null,
    body,
    failure,
  };
}

/** Sends requests of Midstream's own down the same path as a client's. Breakpoints do not hold them. */
export function createSender(context: ProxyContext): Pick<ProxyControl, 'send' | 'hangUp'> {
  const underWay = new Map<string | undefined, Collector>();
  return {
    send(order, ticket) {
      const client = new Collector();
      underWay.set(ticket, client);
      return send(context, order, client).finally(() => underWay.delete(ticket));
    },
    hangUp: async (ticket) => underWay.get(ticket)?.leave(),
  };
}
