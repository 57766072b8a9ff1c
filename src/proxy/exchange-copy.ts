import { apiOfUrl } from '../apis';
import type {
  Attempt,
  CapturedLoss,
  Change,
  Note,
  RequestHead,
  ResponseHead,
  Sending,
  Side,
  SocketMessage,
} from '../model/capture';
import type { CopyFeed, ExchangeEnd, ExchangeStart } from '../model/copy-feed';
import { maskHeaders, maskUrl } from '../model/credentials';
import { headerValue } from '../model/headers';
import { LIMITS } from '../model/limits';
import { HeadMasking } from './head-masking';
import { Keyring } from './keyring';

export type Head = Omit<ResponseHead, 'at'>;
export type Beginning = Omit<ExchangeStart, 'startedAt'>;

export const maskRequest = ({ method, url, headers }: RequestHead): RequestHead => ({
  method,
  url: maskUrl(url),
  headers: maskHeaders(headers),
});

/** Model calls on unknown paths are recognised later by their JSON, so any posted JSON might be one. */
export function mayBeModelCall({ method, url, headers }: RequestHead): boolean {
  const api = apiOfUrl(url);
  return api ? api !== 'http' : method === 'POST' && /json/i.test(headerValue(headers, 'content-type') ?? '');
}

/** One exchange as the copy feed is told it: timed, masked, cut at the size limit, and closed exactly once. */
export class ExchangeCopy {
  /** The proxy's own entries come first, and then those of the rules. */
  readonly changeLogs: { changes: Change[]; notes: Note[]; losses?: CapturedLoss[] }[];
  readonly ended: Promise<ExchangeEnd>;
  closed = false;
  private isDeliveredTaken = false;
  private settle = (_: ExchangeEnd): void => {};
  private readonly own = { changes: [] as Change[], notes: [] as Note[], losses: [] as CapturedLoss[] };
  private readonly uploaded: { bytes: Uint8Array; at: number }[] = [];
  private readonly began = performance.now();
  private readonly seen: Record<Side, number> = { request: 0, forwarded: 0, response: 0, delivered: 0 };

  constructor(
    readonly key: number,
    private feed: CopyFeed | null,
    private readonly limit: number,
    private readonly masking: HeadMasking,
  ) {
    this.changeLogs = [this.own];
    this.ended = new Promise((resolve) => {
      this.settle = resolve;
    });
  }

  now(): number {
    return performance.now() - this.began;
  }

  note(note: Note): void {
    this.own.notes.push(note);
  }

  change(change: Change): void {
    this.own.changes.push(change);
  }

  loss(loss: CapturedLoss): void {
    this.own.losses.push(loss);
  }

  /** With `retry`, this is a later attempt that has worked, and it replaces what was forwarded before. */
  forwarded(head: RequestHead, body: Uint8Array, retry?: Sending): void {
    this.feed?.forwarded(this.key, this.masking.request(this.key, head).request, retry);
    this.seen.forwarded = 0;
    this.chunk('forwarded', body, retry?.at);
  }

  /** An attempt that is over, and that the client's reply does not come from. */
  attempt(attempt: Attempt): void {
    const { request, response } = attempt;
    this.feed?.attempt(this.key, {
      ...attempt,
      request: { ...this.masking.request(null, request).request, body: request.body },
      response: response && { ...response, headers: this.masking.headers(response.headers) },
    });
  }

  /** Records what the client gets from here on through the function that it returns, and through nothing else. */
  takeOverDelivered(head: Head): (bytes: Uint8Array) => void {
    // The first to take over is the nearest to the client.
    if (this.isDeliveredTaken) return () => {};
    this.head('delivered', head);
    this.isDeliveredTaken = true;
    return (bytes) => this.record('delivered', bytes, this.now());
  }

  head(side: 'response' | 'delivered', head: Head, at = this.now()): void {
    if (side === 'delivered' && this.isDeliveredTaken) return;
    // The recorder takes a reply's head to mean that it has the request.
    this.copyUploaded();
    this.feed?.head(this.key, side, { ...head, headers: this.masking.headers(head.headers), at });
  }

  chunk(side: Side, bytes: Uint8Array, at = this.now()): void {
    if (side !== 'delivered' || !this.isDeliveredTaken) this.record(side, bytes, at);
  }

  private record(side: Side, bytes: Uint8Array, at: number): void {
    const room = this.take(side, bytes.length);
    if (room > 0) this.feed?.chunk(this.key, side, room < bytes.length ? bytes.subarray(0, room) : bytes, at);
    if (room < bytes.length) this.feed?.gap(this.key, side, bytes.length - room);
  }

  /** A chunk of the request, which is copied once all those that arrived with it have gone on to the server. */
  upload(bytes: Uint8Array): void {
    if (this.uploaded.push({ bytes, at: this.now() }) === 1) setImmediate(this.copyUploaded);
  }

  readonly copyUploaded = (): void => {
    for (const { bytes, at } of this.uploaded.splice(0)) this.chunk('request', bytes, at);
  };

  message(from: SocketMessage['from'], bytes: Uint8Array, binary: boolean): void {
    const side = from === 'client' ? 'request' : 'response';
    if (this.take(side, bytes.length) < bytes.length) this.feed?.gap(this.key, side, bytes.length);
    else this.feed?.message(this.key, { from, binary, bytes, at: this.now() });
  }

  close(outcome: ExchangeEnd['outcome'], failure: string | null = null): void {
    if (this.closed) return;
    this.closed = true;
    this.copyUploaded();
    if (Object.values(this.seen).some((size) => size > this.limit)) {
      const message = `Only the first ${this.limit / 2 ** 20} MiB of a body are kept. The rest passed unread.`;
      this.note({ kind: 'unread', message });
    }
    const changes = this.changeLogs.flatMap((changeLog) => changeLog.changes);
    const notes = this.changeLogs.flatMap((changeLog) => changeLog.notes);
    const losses = this.changeLogs.flatMap((changeLog) => changeLog.losses ?? []);
    const end = { duration: this.now(), outcome, failure, changes, notes, losses };
    this.feed?.close(this.key, end);
    this.feed = null;
    this.settle(end);
  }

  /** Counts `size` more bytes on a side, and says how many of them are within the limit. */
  private take(side: Side, size: number): number {
    const room = this.limit - this.seen[side];
    this.seen[side] += size;
    return Math.max(0, Math.min(size, room));
  }
}

/** The exchanges that are open. */
export class Recordings {
  readonly keyring = new Keyring();
  private readonly open = new Set<ExchangeCopy>();
  private readonly masking: HeadMasking;
  private lastKey = 0;

  constructor(
    private readonly feed: CopyFeed,
    private readonly onClose: (key: number) => void,
  ) {
    this.masking = new HeadMasking(feed, this.keyring);
  }

  get openCount(): number {
    return this.open.size;
  }

  /** With `recorded` false, the copy feed hears of nothing but its credentials. */
  begin(beginning: Beginning, recorded = true): ExchangeCopy {
    const key = ++this.lastKey;
    const masked = this.masking.request(recorded ? key : null, beginning.request, beginning.baseUrl);
    if (recorded) this.feed.open(key, { ...beginning, ...masked, startedAt: Date.now() });
    const limit = mayBeModelCall(beginning.request) ? LIMITS.bodyBytes : LIMITS.plainBodyBytes;
    const copy = new ExchangeCopy(key, recorded ? this.feed : null, limit, this.masking);
    void copy.ended.then(() => {
      this.open.delete(copy);
      this.onClose(key);
    });
    this.open.add(copy);
    return copy;
  }

  interruptAll(): void {
    for (const copy of this.open) copy.close('interrupted', 'Midstream was stopped.');
  }
}
