import type { MessagePort } from 'node:worker_threads';
import type { Attempt, Body, RequestHead, ResponseHead, Sending, Side, SocketMessage } from '../model/capture';
import type { ConnectionEvent, CopyFeed, ExchangeEnd, ExchangeStart } from '../model/copy-feed';
import type { Credential } from '../model/credentials';
import { type FeedCall, FIELD, HEADER_BYTES, type Page, type Receipt, SIDES } from './copy-format';

const PAGE_BYTES = 256 * 1024;
/** Pages are used again, since every few megabytes of new ones cost a full garbage collection. */
const SPARE_BYTES = 4 * 1024 * 1024;
/** Each batch wakes the recorder, which then competes with forwarding, so they are frequent only while a page shows a stream. */
const BATCH_MS = { watched: 8, unwatched: 100 };
const BUDGET_BYTES = 80 * 1024 * 1024;
/** What a call that is not a chunk counts for in the budget. */
const CALL_BYTES = 2048;
const KEYS_HANDED_ON = 4096;

type OpenPage = Page & { bytes: Uint8Array; view: DataView };

const copyOf = (body: Body): Body => ({ ...body, bytes: new Uint8Array(body.bytes) });
const gapFor = ({ bytes }: Body): Body => ({
  bytes: new Uint8Array(),
  chunks: [],
  gaps: bytes.length ? [{ offset: 0, size: bytes.length }] : [],
});

/**
 * The proxy's end of the copy feed. It copies chunks into pages and posts them on a timer, one message at a time; the
 * receiver acknowledges by handing the pages back. Past the budget chunks become gaps, and past twice the budget new
 * exchanges go unrecorded, so a stalled recorder costs bounded memory and no time.
 */
export class CopySender implements CopyFeed {
  private port: MessagePort | null = null;
  private pages: OpenPage[] = [];
  private spare: ArrayBuffer[] = [];
  private timer: NodeJS.Timeout | null = null;
  private queuedBytes = 0;
  private postedBytes = 0;
  private queuedFlushes: (() => void)[] = [];
  /** Null unless a message awaits its acknowledgement. */
  private postedFlushes: (() => void)[] | null = null;
  /** The last gap of each side of an exchange, while it can still grow. */
  private readonly growingGaps = new Map<string, ['gap', number, Side, number]>();
  private readonly unrecorded = new Set<number>();
  /** For a receiver that replaces this one. Least recently seen first. Cookies come again with each request. */
  private readonly keys = new Set<string>();
  private missed = 0;
  private watched = false;
  private postedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly budget = BUDGET_BYTES) {}

  /** Sends to this port from now on, beginning with whatever was queued while there was none. */
  connect(port: MessagePort): void {
    const previous = this.port;
    this.port = port;
    previous?.close();
    this.handOnKeys();
    port.on('message', ({ buffers, watched }: Receipt) => {
      if (this.port !== port) return;
      this.watched = watched;
      this.acknowledge(buffers);
    });
    port.once('close', () => {
      if (this.port !== port) return;
      this.port = null;
      this.acknowledge([]);
    });
    this.acknowledge([]);
  }

  /** Resolves once the receiver has handled every call so far, or is gone. */
  flush(): Promise<void> {
    return new Promise((resolve) => {
      this.queuedFlushes.push(resolve);
      this.post();
    });
  }

  credentials(found: Credential[]): void {
    for (const { value, isCookie } of found) {
      if (isCookie) continue;
      this.keys.delete(value);
      this.keys.add(value);
      const [oldest = ''] = this.keys;
      if (this.keys.size > KEYS_HANDED_ON) this.keys.delete(oldest);
    }
    if (this.hasRoom(CALL_BYTES, 2)) this.add(['credentials', found]);
  }

  open(key: number, start: ExchangeStart): void {
    if (this.hasRoom(CALL_BYTES, 2)) this.add(['open', key, start]);
    else {
      this.unrecorded.add(key);
      this.missed++;
    }
  }

  forwarded(key: number, head: RequestHead, retry?: Sending): void {
    this.growingGaps.delete(`${key} forwarded`);
    this.addFor(key, ['forwarded', key, head, retry]);
  }

  attempt(key: number, attempt: Attempt): void {
    const { request, response } = attempt;
    const size = request.body.bytes.length + (response?.body.bytes.length ?? 0);
    const fits = this.hasRoom(CALL_BYTES + size);
    const keep = fits ? copyOf : gapFor;
    const copy = {
      ...attempt,
      request: { ...request, body: keep(request.body) },
      response: response && { ...response, body: keep(response.body) },
    };
    this.addFor(key, ['attempt', key, copy], fits ? size : 0);
  }

  head(key: number, side: 'response' | 'delivered', head: ResponseHead): void {
    this.addFor(key, ['head', key, side, head]);
  }

  chunk(key: number, side: Side, bytes: Uint8Array, at: number): void {
    const size = HEADER_BYTES + bytes.length;
    if (!this.hasRoom(size) || this.unrecorded.has(key)) {
      this.gap(key, side, bytes.length);
      return;
    }
    if (this.growingGaps.size) this.growingGaps.delete(`${key} ${side}`);
    const page = this.pageFor(size);
    page.view.setUint32(page.used + FIELD.key, key, true);
    page.view.setUint32(page.used + FIELD.size, bytes.length, true);
    page.view.setFloat64(page.used + FIELD.at, at, true);
    page.view.setUint8(page.used + FIELD.side, SIDES.indexOf(side));
    page.bytes.set(bytes, page.used + HEADER_BYTES);
    page.used += size;
    this.queued(size);
  }

  gap(key: number, side: Side, size: number): void {
    if (this.unrecorded.has(key)) return;
    const growing = this.growingGaps.get(`${key} ${side}`);
    if (growing) growing[3] += size;
    else {
      const call: ['gap', number, Side, number] = ['gap', key, side, size];
      this.growingGaps.set(`${key} ${side}`, call);
      this.add(call);
    }
  }

  message(key: number, message: SocketMessage): void {
    const { bytes, from } = message;
    if (!this.hasRoom(CALL_BYTES + bytes.length))
      this.gap(key, from === 'client' ? 'request' : 'response', bytes.length);
    // A small Buffer is a view on a shared pool, all of which would be cloned.
    else this.addFor(key, ['message', key, { ...message, bytes: new Uint8Array(bytes) }], bytes.length);
  }

  close(key: number, end: ExchangeEnd): void {
    if (!this.unrecorded.delete(key)) this.add(['close', key, end]);
    // The client is now busy with its reply, so the recorder's heaviest work is least in the way.
    this.post();
  }

  connection(event: ConnectionEvent): void {
    if (this.hasRoom(CALL_BYTES, 2)) this.add(['connection', event]);
  }

  /** Ahead of whatever is queued, since that may repeat them. */
  private handOnKeys(): void {
    if (!this.keys.size) return;
    const found = Array.from(this.keys, (value) => ({ value, isCookie: false }));
    (this.pages[0] ?? this.pageFor(0)).calls.unshift({ offset: 0, call: ['credentials', found] });
  }

  private hasRoom(size: number, budgets = 1): boolean {
    return this.queuedBytes + this.postedBytes + size <= this.budget * budgets;
  }

  private addFor(key: number, call: FeedCall, size = 0): void {
    if (!this.unrecorded.has(key)) this.add(call, size);
  }

  private add(call: FeedCall, size = 0): void {
    const page = this.pageFor(0);
    page.calls.push({ offset: page.used, call });
    this.queued(CALL_BYTES + size);
  }

  private pageFor(size: number): OpenPage {
    const last = this.pages[this.pages.length - 1];
    if (last && last.used + size <= last.bytes.length) return last;
    const buffer = this.bufferFor(size);
    const page = { buffer, used: 0, calls: [], bytes: new Uint8Array(buffer), view: new DataView(buffer) };
    this.pages.push(page);
    return page;
  }

  private bufferFor(size: number): ArrayBuffer {
    const at = this.spare.findIndex(({ byteLength }) => byteLength >= size);
    const [spare] = at < 0 ? [] : this.spare.splice(at, 1);
    return spare ?? new ArrayBuffer(Math.max(1, Math.ceil(size / PAGE_BYTES)) * PAGE_BYTES);
  }

  private queued(size: number): void {
    this.queuedBytes += size;
    this.schedule();
  }

  /** What comes after a pause goes soon in any case, so that a page lists a new exchange without a wait. */
  private schedule(): void {
    if (this.timer) return;
    const rest = this.watched ? 0 : this.postedAt + BATCH_MS.unwatched - performance.now();
    this.timer = setTimeout(() => this.post(), Math.max(BATCH_MS.watched, Math.ceil(rest)));
  }

  private post(): void {
    if (this.timer) clearTimeout(this.timer);
    this.timer = null;
    if (this.postedFlushes) return;
    const { port, queuedFlushes } = this;
    this.queuedFlushes = [];
    if (!port || !this.pages.length) {
      for (const resolve of queuedFlushes) resolve();
      return;
    }
    const pages = this.pages.map(({ buffer, used, calls }): Page => ({ buffer, used, calls }));
    this.pages = [];
    this.growingGaps.clear();
    this.postedBytes = this.queuedBytes;
    this.queuedBytes = 0;
    this.postedFlushes = queuedFlushes;
    this.postedAt = performance.now();
    port.postMessage(
      pages,
      pages.map((page) => page.buffer),
    );
  }

  private acknowledge(buffers: ArrayBuffer[]): void {
    let room = SPARE_BYTES;
    this.spare = [...buffers, ...this.spare].filter(({ byteLength }) => {
      if (byteLength > room) return false;
      room -= byteLength;
      return true;
    });
    for (const resolve of this.postedFlushes ?? []) resolve();
    this.postedFlushes = null;
    this.postedBytes = 0;
    if (this.missed) {
      const detail = `${this.missed} exchanges passed unrecorded while the recorder was behind.`;
      this.missed = 0;
      this.add(['connection', { kind: 'unrecorded', host: '', session: null, at: Date.now(), detail }]);
    }
    if (this.queuedFlushes.length) this.post();
    else if (this.pages.length) this.schedule();
  }
}
