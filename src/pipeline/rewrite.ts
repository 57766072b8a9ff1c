import { apiOfUrl, detectApi } from '../apis';
import type { ActiveRule, RuleRequest } from '../faults/rule';
import type { Api, RequestHead } from '../model/capture';
import { NO_RECALL, type Recall } from '../model/decoded';
import { type HeaderList, headerValue } from '../model/headers';
import { asString, isObject } from '../model/json';
import { isInScope } from '../model/rule-scope';
import { type BodyParser, parseBytes } from '../wire/parse';
import { ChangeLog } from './change-log';
import { type ReplyHead, ReplyPipe } from './reply-pipe';
import { RequestRewrite } from './rewrite-request';
import type { NamedRewriter } from './stream-rewriter';

/** Null when none of the rules can apply, so that the exchange need not be read at all. */
export function startRewrite(rules: ActiveRule[], head: RequestHead, parse = parseBytes): Rewrite | null {
  const api = apiOfUrl(head.url);
  const mayBeModelCall = head.method === 'POST' && /json/i.test(headerValue(head.headers, 'content-type') ?? '');
  const fitting = rules.filter(({ rule }) => (api ? rule.apis.includes(api) : mayBeModelCall));
  return fitting.length ? new Rewrite(fitting, head, api, parse) : null;
}

/** The rule that refuses a WebSocket upgrade to this URL, and the status it answers with. */
export function upgradeRefusal(rules: ActiveRule[], url: string): { rule: string; status: number } | null {
  const api = apiOfUrl(url);
  const found = rules.find(({ rule }) => rule.refuseUpgrade && api && rule.apis.includes(api))?.rule;
  return found?.refuseUpgrade ? { rule: found.id, status: found.refuseUpgrade } : null;
}

/** The rules at work on one exchange. Bodies come and go with their content encoding removed. Nothing here throws. */
export class Rewrite {
  readonly log = new ChangeLog();
  /** The request as each rule saw it. */
  private seen: RequestRewrite['seen'] = new Map();
  private last: RuleRequest;

  constructor(
    private rules: ActiveRule[],
    private readonly head: RequestHead,
    api: Api | null,
    private readonly parse: BodyParser,
  ) {
    this.last = { api: api ?? 'http', url: head.url, headers: head.headers, body: {}, recall: NO_RECALL };
  }

  /** Whether `request` should be given earlier replies. */
  get recalls(): boolean {
    return this.rules.some(({ rule }) => rule.recalls);
  }

  /** What to send in the request's place, or null when no rule changed it. Skip it for one that must not be edited. */
  request(original: Uint8Array, recall: Recall = NO_RECALL): { body: Uint8Array; headers: HeaderList } | null {
    const body = this.parse(original);
    if (!isObject(body)) return null;
    const api = this.last.api === 'http' ? detectApi(this.head, body) : this.last.api;
    const model = asString(body.model) ?? '';
    const rules = this.rules.filter(({ rule, scope = {} }) => rule.apis.includes(api) && isInScope(scope, api, model));
    const rewrite = new RequestRewrite(original, { ...this.last, api, body }, this.parse, this.log);
    rewrite.run(rules, recall);
    this.last = rewrite.request;
    this.seen = rewrite.seen;
    // A mapping that was never made must not be undone.
    this.rules = rules.filter((active) => this.seen.has(active));
    return this.log.changes.length ? { body: rewrite.bytes, headers: this.last.headers } : null;
  }

  /** Null when no rule looks at replies. With `socket`, each pushed chunk is one WebSocket message. */
  reply(head: ReplyHead, socket = false): ReplyPipe | null {
    const replying = this.rules.filter(({ rule }) => rule.reply && rule.apis.includes(this.last.api));
    if (replying.length === 0) return null;
    // Repairs come first. Then what was done to the request is undone, last first.
    const ordered = [
      ...replying.filter(({ rule }) => !rule.request),
      ...replying.filter(({ rule }) => rule.request).reverse(),
    ];
    const rewritersFor = (streamed: boolean): NamedRewriter[] =>
      ordered.flatMap((active) => {
        const { rule, options } = active;
        const reply = {
          ...(this.seen.get(active) ?? { request: this.last }),
          status: head.status,
          headers: head.headers,
          streamed,
        };
        const rewriter = this.log.attempt(rule.id, 'reply', () => rule.reply?.(reply, options));
        return rewriter ? [{ rule: rule.id, rewriter }] : [];
      });
    const wantsStream = this.last.body.stream === true || /:stream[A-Z]/.test(this.head.url);
    return new ReplyPipe(head, { socket, wantsStream }, rewritersFor, this.log);
  }
}
