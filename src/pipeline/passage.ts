import { apiOfUrl } from '../apis';
import { sideRequestOf } from '../apis/common/endpoints/side-request';
import { RefusedRequest } from '../apis/common/replies/failure';
import { DIALECTS } from '../apis/dialects';
import type { ActiveRule } from '../faults/rule';
import type { CapturedLoss, Change, Note, RequestHead } from '../model/capture';
import { NO_RECALL, type Recall } from '../model/decoded';
import { asObject } from '../model/json';
import { isServerApi } from '../model/server';
import { correctedPath } from '../servers/paths';
import { type BodyParser, parseBytes } from '../wire/parse';
import { ChangeLog } from './change-log';
import type { PassageSetup } from './plan';
import { type Reading, readRequest } from './reading';
import type { Pipe, ReplyHead } from './reply-pipe';
import { type Rewrite, startRewrite } from './rewrite';
import { errorAnswer, failureOfThrown, type OwnAnswer } from './translation/answers';
import { isSigned, withKeyFrom } from './translation/credentials';
import { TranslatingPipe } from './translation/pipe';
import type { ReplyTranslator } from './translation/reply';
import { translate } from './translation/request';
import { inOwnApi } from './translation/same-api';

export type Outgoing = RequestHead & { body: Uint8Array };

/** Null when nothing can apply, so that the exchange need not be read at all. */
export function startPassage(setup: PassageSetup, head: RequestHead): Passage | null {
  const { active, api, paths, keyVariable, variesByModel } = setup.planFor(null);
  const named = apiOfUrl(head.url);
  const mayBeCall = named ? named !== 'http' : head.method === 'POST' && api !== null;
  const isRead = (api || variesByModel || setup.unwraps) && (mayBeCall || sideRequestOf(head));
  return isRead || keyVariable || paths.length > 0 || startRewrite(active, head) ? new Passage(setup, head) : null;
}

function refuseLosses(losses: CapturedLoss[]): void {
  const loss = losses.find(({ material }) => material);
  if (!loss) return;
  const remedy = 'To allow that, use --auto-lossy, or name the API with --upstream-api.';
  throw new RefusedRequest(
    400,
    `This server needs the request translated, which would lose something. ${loss.what} ${remedy}`,
  );
}

/**
 * All that happens to one exchange: the request is translated, or given its model, and then meets the rules in the
 * server's API. The reply meets them first, and is then translated back. Bodies come and go with their content encoding
 * removed. Nothing here throws.
 */
export class Passage {
  private log = new ChangeLog();
  private reading: Reading | undefined;
  private rewrite: Rewrite | null = null;
  private translateReply: ((served: ReplyHead) => ReplyTranslator) | undefined;

  constructor(
    private readonly setup: PassageSetup,
    private readonly head: RequestHead,
  ) {}

  get changes(): Change[] {
    return [...this.log.changes, ...(this.rewrite?.log.changes ?? [])];
  }

  get notes(): Note[] {
    return [...this.log.notes, ...(this.rewrite?.log.notes ?? [])];
  }

  get losses(): CapturedLoss[] {
    return [...this.log.losses, ...(this.rewrite?.log.losses ?? [])];
  }

  /** Whether `request` should be given earlier replies for this body. */
  recalls(body: Uint8Array): boolean {
    const { api, side, plan, bridge } = this.read(body);
    if (side || api === 'http') return false;
    const needsRecord =
      bridge && (DIALECTS[bridge.from].replies.carrier !== 'reasoning' || DIALECTS[bridge.to].replies.signsText);
    return (
      Boolean(needsRecord) || plan.active.some(({ rule }) => rule.recalls && rule.apis.includes(bridge?.to ?? api))
    );
  }

  /** The keys that translating this body would look up in the memory, and not find. */
  forgotten(body: Uint8Array): string[] {
    const { bridge, json } = this.read(body);
    return (
      (bridge && DIALECTS[bridge.from].endpoints.forgotten?.(this.head.url, asObject(json), this.setup.memory)) ?? []
    );
  }

  /** What to send in the request's place, an answer that needs no server, or null to send it as it came. */
  request(body: Uint8Array, recall: Recall = NO_RECALL): Outgoing | { answer: OwnAnswer } | null {
    const { log, setup } = this;
    const reading = this.read(body);
    const { api, plan, bridge } = reading;
    try {
      const translated = bridge && translate({ ...setup, ...reading, ...bridge, recall, log });
      if (translated && 'answer' in translated) return translated;
      if (translated && plan.refusesLosses) refuseLosses(log.losses);
      this.translateReply = translated?.reply;
      const first = translated?.request ?? inOwnApi(reading, this.parse, log);
      // Replies are numbered by the client's turns. Translation has put them back, and may have joined turns.
      const left = translated ? { ...recall, replies: [] } : recall;
      const outgoing = this.withRules({ ...first, ...this.addressed(first, reading) }, plan.active, left);
      if (this.changes.length === 0) return null;
      return isSigned(this.head) ? this.leaveSigned(reading) : outgoing;
    } catch (error) {
      return { answer: errorAnswer(isServerApi(api) ? api : 'chat', failureOfThrown(error)) };
    }
  }

  /** For a request whose body cannot be read: its head alone, or a refusal where it would have to be translated. */
  unread(reason: string, status: number): RequestHead | { answer: OwnAnswer } | null {
    const reading = this.read(new Uint8Array());
    try {
      if (reading.bridge) throw new RefusedRequest(status, `Midstream cannot translate this request. ${reason}`);
      const head = this.addressed(this.head, reading);
      return this.changes.length > 0 && !isSigned(this.head) ? head : null;
    } catch (error) {
      return { answer: errorAnswer(reading.bridge?.from ?? 'chat', failureOfThrown(error)) };
    }
  }

  /** Null when nothing looks at the reply. With `socket`, each pushed chunk is one WebSocket message. */
  reply(head: ReplyHead, socket = false): Pipe | null {
    const repairs = this.rewrite?.reply(head, socket) ?? null;
    if (!this.translateReply) return repairs;
    this.log.changed('translate', 'reply', 'body');
    return new TranslatingPipe(head, repairs, this.translateReply);
  }

  private read(bytes: Uint8Array): Reading {
    if (this.reading?.bytes !== bytes) this.reading = readRequest(this.setup, this.head, bytes);
    return this.reading;
  }

  /** The client's body is parsed once. */
  private readonly parse: BodyParser = (bytes) =>
    bytes === this.reading?.bytes ? this.reading.json : (this.setup.parse ?? parseBytes)(bytes);

  /** With the server's own key, and at the path that it wants. */
  private addressed(head: RequestHead, { api, plan, bridge }: Reading): RequestHead {
    const sent = bridge?.to ?? api;
    const [, origin = '', path = ''] = /^(\w+:\/\/[^/?]*)?(.*)$/s.exec(head.url) ?? [];
    const moved = { ...head, url: origin + correctedPath(path, sent, plan.paths) };
    if (moved.url !== head.url) this.log.changed('correct-path', 'request', 'url');
    if (!plan.keyVariable) return moved;
    const keyed = withKeyFrom(
      plan.keyVariable,
      this.setup.environment,
      moved,
      isServerApi(sent) ? sent : (plan.api ?? 'chat'),
    );
    this.log.changed('server-key', 'request', `$${plan.keyVariable}`);
    return keyed;
  }

  private withRules(request: Outgoing, rules: ActiveRule[], recall: Recall): Outgoing {
    const { body, ...head } = request;
    // Turns share the objects of their history, and nothing stops a user's rule from changing one.
    const parse = rules.some(({ rule }) => rule.group === 'Your rules') ? parseBytes : this.parse;
    this.rewrite = startRewrite(rules, head, parse);
    return { ...request, ...this.rewrite?.request(body, recall) };
  }

  /** Rules for the reply alone still run, and they read the request. */
  private leaveSigned({ bytes, plan }: Reading): null {
    const names = this.changes.map((change) => change.rule).join(', ');
    const message = `This request is signed, and an edit would void its signature, so it went on without ${names}.`;
    this.log = new ChangeLog();
    this.log.notes.push({ kind: 'signed', message });
    this.translateReply = undefined;
    const replyOnly = plan.active.filter(({ rule }) => !rule.request);
    this.withRules({ ...this.head, body: bytes }, replyOnly, NO_RECALL);
    return null;
  }
}
