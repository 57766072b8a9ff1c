import { randomUUID } from 'node:crypto';
import { detectApi } from '../apis';
import type { Api, CapturedLoss, Change, Note, RequestHead } from '../model/capture';
import { messageOf } from '../model/errors';
import { headerValue, withHeader, withoutHeaders } from '../model/headers';
import { parseJson } from '../model/json';
import type { Breakpoint } from '../model/settings';
import type { PassageSetup } from '../pipeline/plan';
import { modelOf } from '../pipeline/reading';
import type { Draft } from '../pipeline/self-repair/trial';
import type { OwnAnswer } from '../pipeline/translation/answers';
import { isSigned } from '../pipeline/translation/credentials';
import { decodeContent } from '../wire/encoding';
import { utf8 } from '../wire/text';
import type { ProxyContext } from './context';
import { type ExchangeCopy, type Head, mayBeModelCall } from './exchange-copy';
import { PlacedPassage } from './placed-passage';
import type { Planner } from './planner';
import { Recalling } from './recalling';
import { Refusal } from './refusal';
import { type ReplyClient, type ReplyLeg, startReply } from './reply-leg';
import type { Target } from './targets';

/** A request to send in the place of the client's, on the same server. Without a body, it has the client's. */
export type Edited = RequestHead & { body?: Uint8Array };
type Outcome = Edited | { answer: OwnAnswer } | null;

export function passageSetup(context: ProxyContext, target: Target, planFor: Planner): PassageSetup {
  return {
    planFor,
    baseUrl: target.isBaseUrl ? target.server.href : null,
    environment: process.env,
    unwraps: context.translated.isSet,
    memory: context.responses,
    unique: randomUUID().replaceAll('-', ''),
    now: Date.now(),
    parse: context.requests.parse,
  };
}

/** One way to send the request, and the passage that its reply would take. */
export interface LegDraft extends Draft {
  passage: PlacedPassage | null;
}

/** The head with the length of this body. */
function sized({ body, ...head }: Edited): RequestHead {
  if (!body) return head;
  const plain = withoutHeaders(head.headers, 'content-encoding');
  const headers = body.length
    ? withHeader(plain, 'content-length', String(body.length))
    : withoutHeaders(plain, 'content-length');
  return { ...head, headers };
}

/** What breakpoints, translation and rules do to one request, over HTTP or a WebSocket. */
export class RequestLeg {
  private passage: PlacedPassage | null;
  private readonly breakpoints: Breakpoint[];
  /** The client's body, once it has been read: as it came, and decoded with any edit by hand. */
  private body: { encoded: Uint8Array; plain: Uint8Array; isByHand: boolean } | null = null;
  private readonly recalling: Recalling;

  constructor(
    private readonly context: ProxyContext,
    private readonly copy: ExchangeCopy,
    private readonly head: RequestHead,
    private readonly setup: PassageSetup,
    breakpoints: Breakpoint[],
  ) {
    this.breakpoints = breakpoints.filter(
      ({ enabled, url }) => enabled && head.url.includes(url) && mayBeModelCall(head),
    );
    this.passage = PlacedPassage.of(context, copy, setup, head);
    this.recalling = new Recalling(context, copy, head);
    copy.changeLogs.push(this);
  }

  /** False when nothing can apply, so that the body need not be held. */
  get readsBody(): boolean {
    return this.passage !== null || this.breakpoints.length > 0;
  }

  /** Whether `run` has read the body. */
  get hasBody(): boolean {
    return this.body !== null;
  }

  get changes(): Change[] {
    return this.passage?.log.changes ?? [];
  }

  get notes(): Note[] {
    return this.passage?.log.notes ?? [];
  }

  get losses(): CapturedLoss[] {
    return this.passage?.log.losses ?? [];
  }

  /** Null sends the request as it came. A Refusal means that the user dropped it. */
  async run(encoded: Uint8Array): Promise<Outcome> {
    let plain: Uint8Array;
    try {
      plain = decodeContent(encoded, headerValue(this.head.headers, 'content-encoding'));
    } catch (error) {
      return this.skip(messageOf(error), 415);
    }
    const byHand = this.breakpoints.length ? await this.hold(plain) : null;
    this.body = { encoded, plain: byHand ?? plain, isByHand: byHand !== null };
    return this.through(this.passage);
  }

  /** What `run` gave, as a draft. Null if it could not read the body. */
  asDraft(edited: Edited | null, passage = this.passage): LegDraft | null {
    if (!this.body) return null;
    const request = edited?.body ? { ...edited, body: edited.body } : { ...this.head, body: this.body.encoded };
    // A reply's changes are added to the same lists later.
    return { request, passage, changes: [...(passage?.log.changes ?? [])], losses: [...(passage?.log.losses ?? [])] };
  }

  /** The same request under other plans, after `run`. Null if it would be answered here. */
  async draft(planFor: Planner): Promise<LegDraft | null> {
    const passage = PlacedPassage.of(this.context, this.copy, { ...this.setup, planFor }, this.head);
    const outcome = await this.through(passage);
    return outcome && 'answer' in outcome ? null : this.asDraft(outcome, passage);
  }

  /** Makes a draft the one whose reply the client gets, and gives its request. */
  adopt({ passage, request }: LegDraft): Edited {
    this.passage = passage;
    return request;
  }

  /** The API and the model that the client asked for, after `run`. */
  asked(): { api: Api; model: string | null } {
    const json = this.body && this.context.requests.parse(this.body.plain);
    return { api: detectApi(this.head, json), model: modelOf(this.head, json ?? undefined) };
  }

  /** Sends the reply's head, or arranges to, and gives the place for its body. With `socket`, each write is a message. */
  startReply(client: ReplyClient, head: Head, socket = false): ReplyLeg {
    if (this.changes.some(({ rule }) => rule === 'translate')) this.context.translated.set();
    return this.passage?.startReply(client, head, socket) ?? startReply(client, this.copy, head, null);
  }

  /** Gives up on a body that cannot be read. A request that cannot go on without that is refused with `status`. */
  skip(reason: string, status: number): Outcome {
    this.copy.note({ kind: 'unread', message: `No rule or breakpoint saw this request. ${reason}` });
    return this.passage?.unread(reason, status) ?? null;
  }

  private async through(passage: PlacedPassage | null): Promise<Outcome> {
    if (!this.body) return null;
    const { encoded, plain, isByHand } = this.body;
    const passed = await passage?.request(plain, await this.recalling.for(passage, plain, plain === encoded));
    const edited = passed ?? (isByHand ? { ...this.head, body: plain } : null);
    return !edited || 'answer' in edited ? edited : { ...sized(edited), body: edited.body };
  }

  private async hold(body: Uint8Array): Promise<Uint8Array | null> {
    const { head, copy } = this;
    const text = utf8(body);
    const breakpoint = this.breakpoints.find((candidate) => text.includes(candidate.body));
    if (!breakpoint || copy.closed || detectApi(head, parseJson(text)) === 'http') return null;
    const how = await this.context.held.hold(copy.key, breakpoint, head, text, !isSigned(head));
    if (how.action === 'abort') throw new Refusal(400, 'The request was dropped at a breakpoint in Midstream.');
    if (how.body === undefined || how.body === text) return null;
    copy.change({ rule: 'breakpoint', leg: 'request', count: 1, places: ['body'] });
    return Buffer.from(how.body);
  }
}
