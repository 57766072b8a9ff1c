import type { ServerResponse } from 'node:http';
import { withDetail } from '../../fixtures/detail';
import { fixtureText } from '../../fixtures/format/write';
import { redactingOnce, withoutLateSecrets } from '../../fixtures/history/redact-once';
import { withBody } from '../../fixtures/history/requests';
import { joinPath } from '../../model/base-url';
import type { Capture, CapturedRequest } from '../../model/capture';
import { maskBaseUrl } from '../../model/credentials';
import { credentialsInBaseUrl, credentialsInEnvironment } from '../../model/credentials-in';
import { messageOf, UserError } from '../../model/errors';
import { withoutHeaders } from '../../model/headers';
import type { Redaction } from '../../model/settings';
import { KnownCredentials } from '../../redaction/known';
import { Redactor } from '../../redaction/redactor';
import type { FixtureDetail, FixtureSide } from '../../service/fixtures';
import { decompressed } from '../../wire/bodies';
import { refuse } from '../http';
import type { Matching } from '../lens';
import { Matcher } from '../matcher';
import { NO_RETRY, refusalOf } from '../script';
import type { Recorded } from '../takes';
import { Relayer } from './relay';

export interface RecorderOptions extends Matching {
  upstream?: URL;
  detail: FixtureDetail;
  redaction: Redaction;
  /** Exchanges that stay in the fixture, before the new ones. */
  kept: Recorded[];
  /** Exchanges that are recorded afresh. */
  replaced: Recorded[];
  onRecorded?(): void;
}

/** A place in the fixture, taken when a request arrives. */
interface Slot {
  /** The number of the exchange that it replaces, or else that of the slot before it. */
  order: number;
  capture?: Capture;
}

/** Sends requests to the real server, and collects the exchanges for a fixture. */
export class Recorder {
  /** Why some requests could not be recorded. */
  readonly failures: string[] = [];
  private readonly slots: Slot[] = [];
  private readonly running = new Set<Promise<void>>();
  private readonly relayer = new Relayer();
  private readonly redactor: Redactor;
  private redact: (capture: Capture) => Capture;
  /** Finds the secrets in requests whose words are not kept, since their replies may repeat them. */
  private readonly search: (capture: Capture) => unknown;
  /** Whether a key has been learned since some capture was redacted. */
  private hasLateKey = false;
  private readonly earlier: Matcher;

  constructor(private readonly options: RecorderOptions) {
    const { redaction, replaced, match, ignore, matchHeaders } = options;
    const known = new KnownCredentials(credentialsInEnvironment(process.env));
    known.learn(credentialsInBaseUrl(options.upstream?.href ?? ''));
    known.onNewKey = () => {
      this.hasLateKey ||= this.count > 0;
    };
    this.redactor = new Redactor(redaction, { known });
    this.redact = redactingOnce(this.redactor);
    this.search = redactingOnce(this.redactor);
    this.earlier = new Matcher(replaced, { match: match === 'exact' ? match : 'request', ignore, matchHeaders });
  }

  get count(): number {
    return this.slots.filter(({ capture }) => capture).length;
  }

  readonly record = (request: CapturedRequest, outgoing: ServerResponse): Promise<void> => {
    const work: Promise<void> = this.exchange(request, outgoing)
      .catch((error: unknown) => {
        this.failures.push(messageOf(error));
        if (!outgoing.headersSent) refuse(outgoing, refusalOf(request.url, 502, messageOf(error), NO_RETRY));
      })
      .finally(() => this.running.delete(work));
    this.running.add(work);
    return work;
  };

  /** The fixture with all that has been recorded so far. */
  text(): string {
    const { kept } = this.options;
    if (this.hasLateKey) this.redactAgain();
    const fresh = [...this.slots].sort((a, b) => a.order - b.order).flatMap(({ capture }) => capture ?? []);
    const side: FixtureSide | undefined = kept[0]?.side;
    const all = [...kept.map(({ capture }) => capture), ...fresh];
    return fixtureText(this.redactor.version > 0 ? withoutLateSecrets(all, this.redactor) : all, side);
  }

  /** Waits for the replies that are still coming. */
  async close(): Promise<void> {
    await Promise.all(this.running);
    await this.relayer.close();
  }

  private redactAgain(): void {
    this.hasLateKey = false;
    this.redact = redactingOnce(this.redactor);
    for (const slot of this.slots) slot.capture &&= this.redact(slot.capture);
  }

  private urlOf(target: string): string {
    const { upstream } = this.options;
    if (!target.startsWith('/')) return target;
    if (!upstream) throw new UserError(`There is no server to record ${target.split('?')[0]} from. Give an upstream.`);
    const base = new URL(upstream);
    base.pathname = base.search = base.hash = '';
    return base.href.slice(0, -1) + joinPath(upstream, target);
  }

  /** A request that was recorded before keeps its place and its words, so that a diff shows only the new answers. */
  private async exchange(request: CapturedRequest, outgoing: ServerResponse): Promise<void> {
    const { upstream, detail, matchHeaders = [], onRecorded } = this.options;
    const before = this.earlier.match(request);
    const slot: Slot = { order: before?.recorded.number ?? this.slots.at(-1)?.order ?? 0 };
    this.slots.push(slot);
    const capture = await this.relayer.relay({ ...request, url: this.urlOf(request.url) }, outgoing);
    if (upstream && request.url.startsWith('/')) capture.baseUrl = maskBaseUrl(upstream.href);
    const words = before && decompressed(before.request).body;
    if (words?.chunks.length && detail === 'stable') {
      this.search(withDetail(capture, detail));
      const headers = withoutHeaders(capture.request.headers, 'content-encoding');
      capture.request = withBody({ ...capture.request, headers }, words);
    }
    const wanted = matchHeaders.map((name) => name.toLowerCase());
    slot.capture = this.redact(withDetail(capture, detail, wanted));
    onRecorded?.();
  }
}
