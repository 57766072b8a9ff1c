import { decodeCapture, type ReadReply } from '../apis';
import { diagnose } from '../faults/diagnose';
import type { Capture } from '../model/capture';
import type { Subject } from '../model/decoded';
import { messageOf } from '../model/errors';
import type { ExchangeSummary } from '../service/captures';
import { type Database, faultOf } from '../store/database';
import { type Digest, saveDigest } from '../store/digests';
import {
  createExchange,
  type Filing,
  filingOf,
  finishExchange,
  loadCapture,
  openExchangeIds,
} from '../store/exchanges';
import { indexText } from '../store/search';
import { claimOutdated, findSummary, saveSummary } from '../store/summaries';
import { RepeatParser } from '../wire/repeats';
import { createThreader, type Threader } from './conversations/threader';
import type { Notices } from './notices';
import { searchable } from './searchable';
import { ServerModels } from './server-models';
import { bareSummary, summarize } from './summary';
import { timelineOf } from './timeline';
import { contentOf } from './views';

/** Raise this when a release decodes or diagnoses differently. Old captures are then worked out again. */
export const DERIVATION = 3;
const UNDERIVED = 0;
/** Decoding this many again takes about a tenth of a second. */
const LONG_REPLY_EVENTS = 10_000;

function digestIfLong(subject: Subject): Digest | null {
  const long = (subject.response?.frames.length ?? 0) >= LONG_REPLY_EVENTS;
  return long ? { content: contentOf(subject), timeline: timelineOf(subject) } : null;
}

function interrupted(capture: Capture): Capture {
  const sides = [capture.request, capture.response, capture.delivered];
  const times = sides.map((side) => side?.body.chunks.at(-1)?.at ?? 0);
  const duration = Math.max(...times, capture.response?.at ?? 0, capture.messages.at(-1)?.at ?? 0);
  return { ...capture, outcome: 'interrupted', duration, failure: 'Recording stopped before this exchange ended.' };
}

/** The stored captures, and everything that is derived from them. The record is always written first. */
export class Archive {
  readonly threader: Threader;
  /** Exchanges that are fuller in memory than in the store. */
  readonly inFlight = new Map<number, { capture(): Capture }>();
  readonly serverModels = new ServerModels();
  readonly #requests = new RepeatParser();
  /** The window asks about one exchange in several calls. */
  #inspected: { id: number; subject: Subject } | null = null;

  constructor(
    private readonly db: Database,
    private readonly notices: Notices,
  ) {
    this.threader = createThreader({ db, load: (id) => this.load(id), parse: this.#requests.parse });
  }

  load(id: number): Capture {
    return this.inFlight.get(id)?.capture() ?? loadCapture(this.db, id);
  }

  inspect(id: number): Subject {
    if (this.#inspected?.id === id) return this.#inspected.subject;
    const subject = {
      ...decodeCapture(this.load(id)),
      previous: this.threader.previousOf(id),
      toolOrder: this.threader.toolOrderOf(id),
    };
    if (subject.capture.outcome !== 'open') this.#inspected = { id, subject };
    return subject;
  }

  summaryOf(id: number): ExchangeSummary {
    return findSummary(this.db, id) ?? bareSummary(filingOf(this.db, id), this.load(id));
  }

  /** Stores a finished capture. Its summary is bare until `derive`. */
  finish(filing: Filing, capture: Capture): void {
    this.db.transaction(() => {
      finishExchange(this.db, filing.id, capture);
      this.saveBare(filing, capture);
    });
  }

  saveBare(filing: Filing, capture: Capture): ExchangeSummary {
    const summary = bareSummary(filing, capture);
    saveSummary(this.db, summary, UNDERIVED);
    return summary;
  }

  ingest(capture: Capture, session: number, resendOf: number | null): ExchangeSummary {
    const ended = capture.outcome === 'open' ? interrupted(capture) : capture;
    const filing = this.db.transaction(() => {
      const created = createExchange(this.db, session, resendOf);
      this.finish(created, ended);
      return created;
    });
    return this.derive(filing, ended);
  }

  /** Decodes and threads a capture, and when it has ended also diagnoses and indexes it. */
  derive(filing: Filing, capture: Capture, read?: ReadReply | null): ExchangeSummary {
    const { id } = filing;
    const open = capture.outcome === 'open';
    try {
      const decoded = decodeCapture(capture, this.#requests.parse, read);
      return this.db.transaction(() => {
        const { conversation, previous } = this.threader.link(id, decoded);
        const subject = open
          ? null
          : {
              ...decoded,
              previous,
              toolOrder: previous ? undefined : this.threader.toolOrderOf(id),
              serverModels: this.serverModels.of(capture),
            };
        const summary = summarize(filing, decoded, conversation, subject ? diagnose(subject) : []);
        saveSummary(this.db, summary, open ? UNDERIVED : DERIVATION);
        if (subject) {
          const { text, callIds } = searchable(subject);
          indexText(this.db, id, text, callIds);
          saveDigest(this.db, id, digestIfLong(subject));
        }
        return summary;
      });
    } catch (error) {
      this.forget();
      if (faultOf(error)) throw error;
      this.notices.raise('undecoded', 'warning', `Exchange ${id} is kept, but could not be read: ${messageOf(error)}`);
      return this.summaryOf(id);
    }
  }

  /** Ends the exchanges that a recorder left open when it died. */
  recover(): void {
    for (const id of openExchangeIds(this.db)) {
      try {
        const filing = filingOf(this.db, id);
        this.finish(filing, interrupted(this.load(id)));
      } catch (error) {
        this.notices.storeFailed(error);
      }
    }
  }

  /** Derives outdated summaries again for about that long. Says how many it did. */
  refresh(milliseconds: number): number {
    const deadline = performance.now() + milliseconds;
    let count = 0;
    try {
      do {
        const id = claimOutdated(this.db, DERIVATION);
        if (id === undefined) break;
        this.derive(filingOf(this.db, id), this.load(id));
        count++;
      } while (performance.now() < deadline);
    } catch (error) {
      this.notices.storeFailed(error);
    }
    return count;
  }

  /** Drops whatever is cached, after rows have gone. */
  forget(): void {
    this.#inspected = null;
    this.#requests.clear();
    this.threader.forget();
  }
}
