import { isDeepStrictEqual } from 'node:util';
import { unknownModel } from '../faults/translation/unknown-model';
import type { Attempt, Capture, RequestHead, ResponseHead, Sending, Side, SocketMessage } from '../model/capture';
import type { ConnectionEvent, CopyFeed, ExchangeEnd, ExchangeStart } from '../model/copy-feed';
import type { Credential } from '../model/credentials';
import type { Masker } from '../redaction/mask';
import type { ExchangeSummary } from '../service/captures';
import type { Database } from '../store/database';
import { appendSegment, createExchange, type Filing, findFiling, replaceSegments } from '../store/exchanges';
import type { Archive } from './archive';
import { Backlog, type Waiting } from './backlog';
import { ConnectionLog } from './connections';
import type { CurrentSession } from './current-session';
import type { LiveFeed } from './live-feed';
import type { LiveReply } from './live-reading';
import type { Notices } from './notices';
import { NOTHING, OpenExchange, type Progress } from './open-exchange';
import { withReply } from './summary';

/** The most that a killed process loses of an open exchange. */
const SAVE_EVERY_MS = 200;
/** The wait after the store has refused a write, since each try works through all that is unsaved. */
const RETRY_MS = 2000;
/** How many ended exchanges can still be named by their copy feed key. */
const REMEMBERED_KEYS = 10_000;

interface Entry {
  filing: Filing;
  recording: OpenExchange;
  summary: ExchangeSummary;
  /** What pages were last sent of it. */
  shown?: ExchangeSummary;
  saved: Progress;
  described: boolean;
}

interface Parts {
  db: Database;
  archive: Archive;
  sessions: CurrentSession;
  notices: Notices;
  feed: LiveFeed;
  masker: Masker;
  /** Calls `refile` if the store has gone. */
  ensureStore(): void;
  /** The models of the server that the exchange with this copy feed key went to. */
  askForModels?(key: number | null, capture: Capture): Promise<string[]>;
}

/** Takes the proxy's copies, and keeps the store up with them. A failure here becomes a notice and goes no further. */
export class Intake implements CopyFeed {
  readonly connections = new ConnectionLog();
  /** Why each rule last threw. */
  readonly ruleFailures = new Map<string, string>();
  readonly #entries = new Map<number, Entry>();
  readonly #ids = new Map<number, number>();
  readonly #backlog = new Backlog(
    (waiting) => this.#guarded(() => this.#derive(waiting)),
    () => this.parts.feed.hasPages,
  );
  #timer: NodeJS.Timeout | null = null;
  #failedAt = 0;
  #unrecorded = 0;
  /** The first exchange that began after the last failed write. Once it is stored whole, the trouble is over. */
  #trial: number | 'awaited' | null = null;

  constructor(private readonly parts: Parts) {}

  get openCount(): number {
    return this.#entries.size;
  }

  /** Whether ended exchanges are waiting for a lull in which to be derived. */
  get isBehind(): boolean {
    return !this.#backlog.isEmpty;
  }

  idOf(key: number): number | null {
    return this.#ids.get(key) ?? null;
  }

  keyOf(id: number): number | null {
    return [...this.#ids].find(([, known]) => known === id)?.[0] ?? null;
  }

  /** The request of an open exchange as it is stored, once `size` bytes of it have come. */
  requestOf(key: number, size: number): Capture['request'] | null {
    return this.#entries.get(key)?.recording.requestOfSize(size) ?? null;
  }

  /** Undefined once the exchange has ended, and null while it has no reply to read. */
  liveReply(id: number): LiveReply | null | undefined {
    const entry = this.#entryOf(id);
    return entry?.recording.readReply(entry.summary.api);
  }

  credentials(found: Credential[]): void {
    this.parts.masker.known.learn(found);
  }

  open(key: number, start: ExchangeStart): void {
    this.#guarded(() => {
      this.parts.ensureStore();
      this.#file(key, new OpenExchange(start, this.parts.masker), start);
      if (this.#trial === 'awaited') this.#trial = key;
    });
    if (!this.#entries.has(key)) this.#unrecorded++;
  }

  /** Enters the open exchanges in a store that has taken the place of theirs. */
  refile(): void {
    const entries = [...this.#entries];
    for (const [key, { filing }] of entries) this.#drop(key, filing);
    this.#ids.clear();
    for (const [key, { filing, recording }] of entries) {
      this.#guarded(() => this.#file(key, recording, { session: filing.session, resendOf: null }));
    }
  }

  forwarded(key: number, head: RequestHead, retry?: Sending): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    entry.recording.addForwarded(head, retry ?? null);
    // What the store has of the earlier request must not be continued.
    if (entry.saved.forwarded.bytes) entry.saved = NOTHING;
  }

  attempt(key: number, attempt: Attempt): void {
    this.#entries.get(key)?.recording.addAttempt(attempt);
  }

  head(key: number, side: 'response' | 'delivered', head: ResponseHead): void {
    this.#entries.get(key)?.recording.addHead(side === 'response' ? { response: head } : { delivered: head });
  }

  chunk(key: number, side: Side, bytes: Uint8Array, at: number): void {
    this.#entries.get(key)?.recording.addChunk(side, bytes, at);
  }

  gap(key: number, side: Side, size: number): void {
    this.#entries.get(key)?.recording.addGap(side, size);
  }

  message(key: number, message: SocketMessage): void {
    this.#entries.get(key)?.recording.addMessage(message);
  }

  close(key: number, end: ExchangeEnd): void {
    for (const { kind, rule, message } of end.notes) {
      if (kind === 'rule-failed' && rule) this.ruleFailures.set(rule, message);
    }
    if (end.changes.length || end.notes.length) this.parts.feed.staleSoon('rules');
    this.#guarded(() => this.parts.ensureStore());
    const entry = this.#entries.get(key);
    if (!entry) return;
    entry.recording.end(end);
    this.#guarded(() => this.#finish(key, entry));
  }

  connection(event: ConnectionEvent): void {
    if (event.kind === 'unrecorded') this.parts.notices.raise('unrecorded', 'warning', event.detail);
    else this.connections.add({ ...event, detail: this.parts.masker.text(event.detail) });
    this.parts.feed.staleSoon('state');
  }

  /** Derives the ended exchanges, and describes the open ones. */
  describe(): void {
    this.#backlog.clear();
    this.#describeOpen(Number.POSITIVE_INFINITY);
  }

  /** After each batch from the proxy. Deriving waits for a lull. For a page, it is lull enough that nothing is open. */
  afterBatch(): void {
    const { hasPages } = this.parts.feed;
    if (hasPages && this.#backlog.isEmpty) this.describe();
    else if (hasPages && !this.#entries.size) this.#backlog.begin();
    else this.#backlog.postpone();
  }

  /** Writes what has arrived, and tries again any ended exchange that the store refused. */
  save(): void {
    if (this.#entries.size) this.#guarded(() => this.parts.ensureStore());
    for (const [key, entry] of this.#entries) {
      if (entry.recording.ended) this.#guarded(() => this.#finish(key, entry));
    }
    const grown = [...this.#entries.values()].filter(
      ({ recording, saved }) => !recording.ended && recording.events > saved.events,
    );
    if (grown.length) this.#guarded(() => this.#append(grown));
    if (this.#backlog.isEmpty) this.describe();
    if (!this.#entries.size) this.stop();
  }

  /** Replaces what is stored of an open exchange, which may show a key that was not known then. False if it is not open. */
  saveAfresh(id: number): boolean {
    const { db, archive } = this.parts;
    const entry = this.#entryOf(id);
    if (!entry) return false;
    const { filing, recording } = entry;
    recording.searchAgain();
    Object.assign(entry, { saved: NOTHING, described: false });
    archive.forget();
    db.transaction(() => {
      const beginning = recording.beginning();
      replaceSegments(db, id, beginning);
      entry.summary = archive.saveBare(filing, beginning);
    });
    this.#describeOpen(id + 1);
    if (!recording.ended) this.#append([entry]);
    return true;
  }

  /** Summaries of open exchanges, brought up to the newest chunk. */
  current(summary: ExchangeSummary): ExchangeSummary {
    const entry = summary.outcome === 'open' && this.#entryOf(summary.id);
    return entry ? this.#summaryNow(entry) : summary;
  }

  /** Lets go of exchanges that the user deleted while they were open. */
  dropDeleted(): void {
    for (const [key, { filing }] of this.#entries) {
      if (!findFiling(this.parts.db, filing.id)) this.#drop(key, filing);
    }
  }

  /** Writes what has arrived, before the store is closed. */
  finishUp(): void {
    this.save();
    this.#backlog.close();
    this.describe();
    this.stop();
  }

  stop(): void {
    if (this.#timer) clearInterval(this.#timer);
    this.#timer = null;
  }

  #file(key: number, recording: OpenExchange, place: Pick<ExchangeStart, 'session' | 'resendOf'>): void {
    const { db, archive, sessions, feed } = this.parts;
    const session = sessions.resolve(place.session);
    const entry = db.transaction((): Entry => {
      const filing = createExchange(db, session, place.resendOf);
      const capture = recording.beginning();
      appendSegment(db, filing.id, capture);
      return { filing, recording, summary: archive.saveBare(filing, capture), saved: NOTHING, described: false };
    });
    this.#entries.set(key, entry);
    this.#remember(key, entry.filing.id);
    archive.inFlight.set(entry.filing.id, recording);
    feed.publish({ type: 'exchange', summary: entry.summary });
    feed.staleSoon('state', 'sessions');
    this.#timer ??= setInterval(() => Date.now() - this.#failedAt > RETRY_MS && this.save(), SAVE_EVERY_MS).unref();
  }

  /** Gives each open exchange whose request has arrived its model and conversation. */
  #describeOpen(before: number): void {
    for (const entry of this.#entries.values()) {
      if (entry.described || entry.filing.id >= before || !entry.recording.hasWholeRequest) continue;
      entry.described = true;
      const request: Capture = { ...entry.recording.capture(), response: null, delivered: null, outcome: 'open' };
      this.#guarded(() => {
        entry.summary = this.parts.archive.derive(entry.filing, request);
        this.#showProgress(entry);
      });
    }
  }

  #entryOf(id: number): Entry | undefined {
    return [...this.#entries.values()].find(({ filing }) => filing.id === id);
  }

  #append(entries: Entry[]): void {
    const { db } = this.parts;
    const written = db.transaction(() =>
      entries.filter(({ filing, recording, saved }) => {
        const unsaved = recording.unsaved(saved);
        if (unsaved) (unsaved.replaces ? replaceSegments : appendSegment)(db, filing.id, unsaved.capture);
        return unsaved !== null;
      }),
    );
    for (const entry of written) entry.saved = entry.recording.progress;
    for (const entry of entries) this.#showProgress(entry);
  }

  #finish(key: number, entry: Entry): void {
    const { archive, feed } = this.parts;
    archive.finish(entry.filing, entry.recording.capture());
    this.#drop(key, entry.filing);
    if (this.#trial === key) {
      this.parts.notices.storeRecovered(this.#unrecorded);
      this.#trial = null;
      this.#unrecorded = 0;
    }
    this.#backlog.add(entry.filing, entry.recording);
    if (feed.isWatching(entry.filing.id)) this.#backlog.clear();
    feed.staleSoon('state');
  }

  #derive({ filing, recording }: Waiting): void {
    const { db, archive, feed } = this.parts;
    if (!findFiling(db, filing.id)) return;
    // It may continue one whose reply has arrived, but which has not closed.
    this.#describeOpen(filing.id);
    const ended = recording?.capture() ?? archive.load(filing.id);
    const summary = archive.derive(filing, ended, recording?.finishReading());
    feed.publish({ type: 'exchange', summary });
    if (summary.findings.some(({ id }) => id === unknownModel.id)) this.#addModels(filing, ended);
  }

  /** Only traffic that passed through here makes Midstream ask a server anything, and never an imported file. */
  #addModels(filing: Filing, capture: Capture): void {
    const { db, archive, feed } = this.parts;
    const ask = async (): Promise<string[]> => this.parts.askForModels?.(this.keyOf(filing.id), capture) ?? [];
    const deriveAgain = (): void => {
      if (findFiling(db, filing.id)) feed.publish({ type: 'exchange', summary: archive.derive(filing, capture) });
    };
    archive.serverModels.refresh(capture, ask, () => this.#guarded(deriveAgain));
  }

  #summaryNow({ recording, summary }: Entry): ExchangeSummary {
    const { masker } = this.parts;
    // The reply is read as it arrives, before it has been masked.
    const { answered, error, ...rest } = withReply(
      summary,
      recording.replyHead,
      recording.readReply(summary.api)?.reply,
    );
    return {
      ...rest,
      answered: masker.text(answered),
      error: error && { ...error, message: masker.text(error.message) },
    };
  }

  #showProgress(entry: Entry): void {
    const { feed } = this.parts;
    if (!feed.hasPages) return;
    // A row has only the start of a reply, so for most of a stream it stays as it is.
    const summary = this.#summaryNow(entry);
    if (!isDeepStrictEqual(summary, entry.shown)) feed.publish({ type: 'exchange', summary });
    entry.shown = summary;
  }

  #drop(key: number, { id }: Filing): void {
    this.#entries.delete(key);
    this.parts.archive.inFlight.delete(id);
  }

  #remember(key: number, id: number): void {
    this.#ids.set(key, id);
    const [oldest] = this.#ids.keys();
    if (oldest !== undefined && this.#ids.size > REMEMBERED_KEYS) this.#ids.delete(oldest);
  }

  #guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#failedAt = Date.now();
      this.#trial = 'awaited';
      this.parts.notices.storeFailed(error);
    }
  }
}
