import { randomUUID } from 'node:crypto';
import { apiOfUrl } from '../apis';
import type { ActiveRule } from '../faults/rule';
import type { Note, RequestHead, Sending } from '../model/capture';
import type { ExchangeEnd } from '../model/copy-feed';
import { orElse } from '../model/errors';
import { headerValue } from '../model/headers';
import { LIMITS } from '../model/limits';
import type { Breakpoint } from '../model/settings';
import { EarlyStream } from '../pipeline/early-stream';
import { decodeContent } from '../wire/encoding';
import { parseBytes } from '../wire/parse';
import type { ProxyContext } from './context';
import { answerLocally, type Downstream, refuse } from './downstream';
import type { ExchangeCopy } from './exchange-copy';
import type { Planner } from './planner';
import { afterEnd } from './reply-leg';
import { type Edited, passageSetup, RequestLeg } from './request-leg';
import { readIfRefusal } from './self-repair/attempts';
import type { SelfRepair } from './self-repair/self-repair';
import { headersFor, movedTo, type Target } from './targets';
import type { Upload } from './upload';
import { causeOf, unreachable } from './upstream/failures';
import type { Outgoing, ServerReply } from './upstream/server-reply';
import { WaitingClient } from './waiting-client';

const RESENT: Note = {
  kind: 'resent',
  message: 'The server closed a kept connection as the request went out, so it was sent again on a new one.',
};

export interface ExchangeParts {
  context: ProxyContext;
  target: Target;
  request: RequestHead;
  /** Null for a request without a body. */
  upload: Upload | null;
  client: Downstream;
  copy: ExchangeCopy;
  planFor: Planner | Promise<Planner>;
  breakpoints: Breakpoint[];
  /** Null unless a refusal is to be repaired. */
  repair: SelfRepair | null;
}

/** Carries one HTTP request to its server and the reply back. Each chunk goes to the client first, and is copied second. */
export class Exchange {
  private readonly leaving = new AbortController();
  private over = false;
  /** The first reply, while a repair is being looked for. */
  private withheld: ServerReply | null = null;

  private readonly parts: ExchangeParts & { client: WaitingClient };

  constructor(parts: ExchangeParts) {
    this.parts = { ...parts, client: new WaitingClient(parts.client, parts.copy) };
  }

  start(): void {
    this.parts.client.onClose(() => this.abandon());
    this.carry().catch((error) => this.refuse(error, 'interrupted'));
  }

  private async carry(): Promise<void> {
    const { context, target, request, upload, client, copy, breakpoints, repair } = this.parts;
    const planFor = this.parts.planFor instanceof Promise ? await this.parts.planFor : this.parts.planFor;
    const setup = passageSetup(context, target, planFor);
    const leg = new RequestLeg(context, copy, request, setup, breakpoints);
    const readsBody = leg.readsBody || repair?.foresees;
    const body = readsBody && upload ? await upload.collect() : null;
    if (this.over) return;
    const tooLarge = `It is larger than ${LIMITS.bodyBytes / 2 ** 20} MiB.`;
    let edited: Awaited<ReturnType<RequestLeg['run']>> = null;
    if (readsBody) edited = upload && !body ? leg.skip(tooLarge, 413) : await leg.run(body ?? new Uint8Array());
    if (this.over) return;
    if (edited && 'answer' in edited) {
      answerLocally(client, edited.answer, copy);
      this.close('complete');
      return;
    }
    if (body) this.keepWaiting(planFor(null).active, body);
    const first = repair && leg.asDraft(edited);
    const foreseen = first && (await repair.foresee(first, leg));
    if (this.over) return;
    if (foreseen) edited = leg.adopt(foreseen);
    const sending = this.send(edited ?? request, edited?.body ?? body ?? upload, this.leaving.signal);
    if (edited) this.recordForwarded(edited);
    const reply = await sending.catch((error) => this.refuse(error, 'upstream-failed'));
    if (!reply) return;
    this.withheld = reply;
    this.deliver((repair && (await this.repaired(reply, repair, leg, edited))) ?? reply, leg);
  }

  private keepWaiting(active: ActiveRule[], body: Uint8Array): void {
    const { request, client } = this.parts;
    const { rule, options = {} } = active.find((each) => each.rule.headAfter) ?? {};
    if (!rule?.headAfter) return;
    const open = (): EarlyStream | null => {
      const json = orElse(
        () => parseBytes(decodeContent(body, headerValue(request.headers, 'content-encoding'))),
        undefined,
      );
      return EarlyStream.for(request, json, { unique: randomUUID().replaceAll('-', ''), now: Date.now() });
    };
    client.keepWaiting(rule.id, rule.headAfter(options), open);
  }

  /** The reply to a repaired request, if the first was a refusal and a repair was found. */
  private async repaired(
    first: ServerReply,
    repair: SelfRepair,
    leg: RequestLeg,
    edited: Edited | null,
  ): Promise<ServerReply | null> {
    if (!(await readIfRefusal(first)) || !first.whole) return null;
    // A body that nothing had to read has gone straight on.
    const body = leg.readsBody || leg.hasBody ? null : await this.parts.upload?.collect();
    if (body) await leg.run(body);
    const draft = leg.asDraft(edited);
    if (!draft || this.over) return null;
    const found = await repair.repair(first, draft, {
      leg,
      leaving: this.leaving.signal,
      dispatch: ({ request }, signal) => this.send(request, request.body, signal),
    });
    if (!found || this.over) return null;
    this.recordForwarded(leg.adopt(found.draft), found.attempt);
    return found.reply;
  }

  private recordForwarded({ body = new Uint8Array(), ...head }: Edited, retry?: Sending): void {
    this.parts.copy.forwarded(head, body, retry && { at: retry.at, why: retry.why });
  }

  private send(
    { method, url, headers }: RequestHead,
    body: Outgoing['body'],
    signal: AbortSignal,
  ): Promise<ServerReply> {
    const { context, client, copy } = this.parts;
    const target = movedTo(this.parts.target, url);
    return context.setup.upstream.send({
      target,
      method,
      headers: headersFor(target, headers),
      body,
      signal,
      now: () => copy.now(),
      onInterim: (head) => client.interim(head),
      onResend: () => copy.note(RESENT),
    });
  }

  private deliver(reply: ServerReply, requestLeg: RequestLeg): void {
    if (this.over) return;
    const { upload, client, copy } = this.parts;
    this.withheld = null;
    upload?.forget();
    copy.head('response', reply.head, reply.at);
    const leg = requestLeg.startReply(client, reply.head);
    client.onDrain(reply.resume);
    reply.pipeTo({
      data(chunk, at) {
        const ready = leg.write(chunk);
        copy.chunk('response', chunk, at);
        return ready;
      },
      end: (trailers) => this.endWith(() => leg.end(trailers), 'complete'),
      fail: (error) => this.endWith(() => leg.cut(), 'upstream-failed', `The reply broke off: ${causeOf(error)}.`),
    });
  }

  private endWith(end: () => unknown, outcome: ExchangeEnd['outcome'], failure?: string): void {
    if (this.over) return;
    this.over = true;
    afterEnd(end(), () => this.close(outcome, failure));
  }

  /** Answers in the server's place. That waits for the request's end, since a client that is still sending may not look. */
  private refuse(error: unknown, outcome: ExchangeEnd['outcome']): void {
    const { target, request, client, copy } = this.parts;
    const refusal = unreachable(target.server.host, error);
    this.afterUpload(() => {
      if (this.over) return;
      refuse(client, refusal, apiOfUrl(request.url), copy);
      this.close(outcome, refusal.message);
    });
  }

  private abandon(): void {
    if (this.over) return;
    this.over = true;
    const { client, copy, repair } = this.parts;
    repair?.dismiss();
    if (this.withheld) copy.head('response', this.withheld.head, this.withheld.at);
    for (const { bytes, at } of this.withheld?.held ?? []) copy.chunk('response', bytes, at);
    // A rule may end a stream that the server leaves open.
    copy.close(client.hasEnded ? 'complete' : 'client-aborted');
    this.leaving.abort();
  }

  /** A server may answer before it has read the request, and the record should still hold all of that. */
  private close(outcome: ExchangeEnd['outcome'], failure: string | null = null): void {
    this.over = true;
    this.afterUpload(() => this.parts.copy.close(outcome, failure));
  }

  private afterUpload(step: () => void): void {
    if (this.parts.upload) this.parts.upload.drain(step);
    else step();
  }
}
