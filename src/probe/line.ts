import { decodeCapture } from '../apis';
import { diagnose } from '../faults/diagnose';
import { type Refusal, summarise } from '../faults/refusals';
import { activate, mergeChoices } from '../faults/rules';
import { curlCommand } from '../fixtures/exporters/curl';
import { reduce } from '../fixtures/shrink/reduce';
import { type Capture, type CapturedResponse, SENT_ONCE, serverSaw, wholeBody } from '../model/capture';
import { MASK, maskUrl } from '../model/credentials';
import { NO_RECALL, type Recall, type Subject } from '../model/decoded';
import { UserError } from '../model/errors';
import type { Finding, RuleChoice } from '../model/finding';
import type { HeaderList } from '../model/headers';
import type { Json, JsonObject } from '../model/json';
import { Recent } from '../model/recent';
import { isServerFix } from '../model/server-fix';
import { Passage } from '../pipeline/passage';
import { planOf } from '../pipeline/plan';
import { playReply } from '../pipeline/rewrite-capture';
import { searchRepair } from '../pipeline/self-repair/search';
import { type Draft, gistOf, judge } from '../pipeline/self-repair/trial';
import { isNear } from '../proxy/self-repair/free-server';
import { baseOf } from './base-url';
import { keyHeaders, type Sender } from './sender';

/** The most requests of one probe, and of them the most that shrink one refusal on a server that charges nothing. */
export const MOST_REQUESTS = 400;
const SHRINKING_REQUESTS = 16;
const TRANSLATOR_MEMORY = 2 ** 20;

/** Each caller has its own way to be given a key, and so its own advice. */
export class KeyRefused extends UserError {}

export const NO_ENTRY = [401, 403];

export function checkStatus(status: number, said: string): void {
  if (NO_ENTRY.includes(status)) throw new KeyRefused(`The server wants a valid key (${status}).`);
  if (status === 402 || status === 429) throw new UserError(`The server is limiting this account (${status}). ${said}`);
}

/** A request as its client sends it. */
export interface Call {
  url: string;
  headers: HeaderList;
  body: JsonObject;
  recall?: Recall;
}

export interface Trial {
  call: Call;
  /** Unlike the capture's URL, this is not masked. */
  sentTo: string;
  subject: Subject;
  findings: Finding[];
  /** Null when the server answered. */
  refusal: (Refusal & { sentence: string }) | null;
}

type Prepared = Draft & { passage: Passage | null; original: Draft['request'] };

const encoded = (body: Json): Uint8Array => Buffer.from(JSON.stringify(body));

/** The line to one server. It sends calls through repairs as the proxy would, and keeps every exchange. */
export class Line {
  readonly captures: Capture[] = [];
  /** Many servers check the key before the path. Once it has worked, a 401 means an API that they lack. */
  private keyWorks = false;
  private readonly isFree: boolean;
  private readonly curls = new Map<string, string | undefined>();

  constructor(
    readonly base: string,
    readonly model: string,
    private readonly send: Sender,
    private readonly hasKey: boolean,
  ) {
    this.isFree = isNear(new URL(base)) && !hasKey && !/[:-]cloud$/.test(model);
  }

  async try(call: Call, steps: RuleChoice[]): Promise<Trial> {
    const draft = this.prepare(call, steps);
    const { capture, response } = await this.exchange(draft);
    const subject = { ...decodeCapture(capture), previous: null };
    const { refusal, subject: served } = judge(draft, response);
    const sentence = refusal ? summarise(refusal, served).sentence : '';
    this.keyWorks ||= !refusal;
    if (refusal && !(this.keyWorks && NO_ENTRY.includes(refusal.status))) checkStatus(refusal.status, sentence);
    return {
      call,
      sentTo: draft.request.url,
      subject,
      findings: diagnose(subject),
      refusal: refusal && { ...refusal, sentence },
    };
  }

  /** The further steps with which the server takes a call that it refused, found as `--auto` finds them. */
  async repair({ call, subject }: Trial, steps: RuleChoice[]): Promise<RuleChoice[] | null> {
    const { response } = subject.capture;
    if (!response) return null;
    const draft = this.prepare(call, steps);
    const started = Date.now();
    const send = async (each: Draft): Promise<CapturedResponse> =>
      (await this.exchange({ passage: null, original: each.request, ...each })).response;
    const found = await searchRepair(
      { draft, ...judge(draft, response) },
      {
        draft: async (more) => this.prepare(call, [...steps, ...more]),
        send,
        probe: ({ request }) => send({ request, changes: [], losses: [] }),
        elapsed: () => Date.now() - started,
      },
      // An agent without its tools does not work.
      { lossy: true, isFree: this.isFree, forbidden: ['drop-tools'] },
    );
    return found?.steps ?? null;
  }

  /** A command that sends the request as the server got it. */
  curl({ subject }: Trial, body?: Json): string | undefined {
    const request = serverSaw(subject.capture);
    const key = this.hasKey ? keyHeaders(request.url, MASK) : [];
    const shown = { ...request, headers: [...request.headers, ...key] };
    return curlCommand(body ? { ...shown, body: wholeBody(encoded(body)) } : shown) ?? undefined;
  }

  /** The same, shrunk to what still gets the same refusal, where trying costs nothing. */
  async smallestCurl(trial: Trial): Promise<string | undefined> {
    const { refusal, subject } = trial;
    if (!refusal || !this.isFree) return this.curl(trial);
    const sent = { ...serverSaw(subject.capture), url: trial.sentTo };
    const known = `${sent.url} ${gistOf(refusal)}`;
    const failsAlike = async (candidate: Json): Promise<boolean> => {
      const request = { ...sent, body: encoded(candidate) };
      const response = await this.send({ ...sent, body: wholeBody(request.body) });
      const again = judge({ request, changes: [], losses: [] }, response).refusal;
      return again !== null && gistOf(again) === gistOf(refusal);
    };
    if (!this.curls.has(known)) {
      const { smallest } = await reduce(subject.request.json ?? null, failsAlike, SHRINKING_REQUESTS);
      this.curls.set(known, this.curl(trial, smallest));
    }
    return this.curls.get(known);
  }

  private prepare({ url, headers, body, recall = NO_RECALL }: Call, steps: RuleChoice[]): Prepared {
    const fixes = steps.filter(isServerFix);
    const plan = {
      ...planOf(activate(mergeChoices(steps.filter((step) => !isServerFix(step))))),
      api: fixes.findLast((fix) => fix.rule === 'translate')?.options.api ?? null,
      model: fixes.findLast((fix) => fix.rule === 'map-model')?.options.to ?? null,
      paths: fixes.flatMap((fix) => (fix.rule === 'correct-path' ? [fix.options] : [])),
    };
    const head = { method: 'POST', url, headers: [['content-type', 'application/json'], ...headers] as HeaderList };
    const original = { ...head, body: encoded(body) };
    const setup = {
      planFor: () => plan,
      baseUrl: baseOf(this.base),
      environment: {},
      unwraps: false,
      memory: new Recent<string, Json>(TRANSLATOR_MEMORY),
      unique: `probe${this.captures.length}`,
      now: Date.now(),
    };
    const passage = new Passage(setup, head);
    const changed = passage.request(original.body, recall);
    const request = changed && !('answer' in changed) ? changed : original;
    return { request, changes: passage.changes, losses: passage.losses, passage, original };
  }

  private async exchange({
    request,
    original,
    passage,
  }: Prepared): Promise<{ capture: Capture; response: CapturedResponse }> {
    const startedAt = Date.now();
    const sent = { ...request, body: wholeBody(request.body) };
    const response = await this.send(sent);
    const plain: Capture = {
      ...SENT_ONCE,
      startedAt,
      duration: Date.now() - startedAt,
      transport: 'http/1.1',
      route: null,
      outcome: 'complete',
      failure: null,
      delivered: null,
      messages: [],
      changes: [],
      notes: [],
      request: { ...original, url: maskUrl(original.url), body: wholeBody(original.body) },
      forwarded: request === original ? null : { ...sent, url: maskUrl(sent.url) },
      response,
    };
    const delivered = playReply(passage?.reply(response) ?? null, plain, response);
    const capture = { ...plain, delivered, changes: passage?.changes ?? [], losses: passage?.losses ?? [] };
    this.captures.push(capture);
    return { capture, response };
  }
}
