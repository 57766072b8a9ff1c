import { setImmediate as yieldToTraffic } from 'node:timers/promises';
import { decodeCapture, serverLegOf } from '../../apis';
import { featuresOf } from '../../apis/features';
import type { ActiveRule } from '../../faults/rule';
import {
  type Capture,
  type CapturedRequest,
  type CapturedResponse,
  clientSaw,
  type Leg,
  type RequestHead,
  serverSaw,
} from '../../model/capture';
import { maskHeaders } from '../../model/credentials';
import { NO_RECALL, type Recall } from '../../model/decoded';
import { orElse } from '../../model/errors';
import { type HeaderList, withoutHeaders } from '../../model/headers';
import { type ServerLayers, sameServer } from '../../model/server';
import { destinationNamed, destinationOf, upstreamOf } from '../../model/settings';
import { OF_THE_OLD_BYTES, rewriteCapture } from '../../pipeline/rewrite-capture';
import { inForce } from '../../servers/layers';
import type { ExchangeSummary } from '../../service/captures';
import type { RulePreview } from '../../service/rules';
import type { RuleBook } from '../../user-rules';
import { decodeBody } from '../../wire/encoding';
import { utf8 } from '../../wire/text';
import type { ServiceContext } from '../context';

export type Recaller = (head: RequestHead, body: Uint8Array) => Recall;

const PREVIEWED_EXCHANGES = 200;
/** Providers keep a prompt cache for an hour at most. */
const UNDER_WAY_MS = 60 * 60 * 1000;
const CONVERSATIONS_WARNED_OF = 3;

const plainBytes = (side: CapturedRequest | CapturedResponse): Uint8Array => decodeBody(side.body, side.headers).bytes;

/** A side's body, under the headers that the other side lacks. */
function textOf(side: CapturedRequest | CapturedResponse, other: CapturedRequest | CapturedResponse): string {
  const linesOf = (headers: HeaderList): string[] =>
    withoutHeaders(headers, ...OF_THE_OLD_BYTES).map(([name, value]) => `${name}: ${value}\n`);
  const theirs = linesOf(other.headers);
  const own = linesOf(maskHeaders(side.headers)).filter((line) => !theirs.includes(line));
  return own.join('') + utf8(plainBytes(side));
}

/** Runs rules over stored exchanges, to say what they would do. */
export class WhatIf {
  constructor(
    private readonly context: ServiceContext,
    private readonly recall: Recaller,
  ) {}

  async preview(rules: ActiveRule[], upstream: string | null): Promise<RulePreview> {
    const recent = await this.recentModelCalls(upstream);
    const changed: RulePreview['changed'] = [];
    for (const { id, api, changes: made } of recent) {
      const wasTranslated = made.some(({ rule }) => rule === 'translate');
      if (!wasTranslated && !rules.some(({ rule }) => rule.apis.includes(api))) continue;
      await yieldToTraffic();
      const changes = orElse(() => this.rewrite(this.context.load(id), rules).changes, []);
      if (changes.length) changed.push({ id, changes });
    }
    return { examined: recent.length, changed };
  }

  diff(id: number, rules: ActiveRule[]): { leg: Leg; before: string; after: string }[] {
    const { request, forwarded, response, delivered } = this.rewrite(this.context.load(id), rules);
    const legs = [['request', request, forwarded] as const, ['reply', response, delivered] as const];
    return legs.flatMap(([leg, before, after]) =>
      before && after ? [{ leg, before: textOf(before, after), after: textOf(after, before) }] : [],
    );
  }

  /** What going from one set of rules to another would cost the conversations that work today. */
  async warnings(book: RuleBook, now: ServerLayers, next: ServerLayers): Promise<string[]> {
    const latest = new Map((await this.recentModelCalls()).map((exchange) => [exchange.conversation, exchange]));
    const underWay = [...latest.values()]
      // No agent waits behind a file's exchanges, or a probe's.
      .filter(({ session }) => this.context.kindOfSession(session) !== 'import')
      .filter(({ startedAt, error, status }) => Date.now() - startedAt < UNDER_WAY_MS && !error && status !== null)
      .sort((a, b) => b.id - a.id)
      .slice(0, CONVERSATIONS_WARNED_OF);
    return underWay.flatMap((exchange) => {
      const capture = orElse(() => this.context.load(exchange.id), null);
      if (!capture) return [];
      const under = (settings: ServerLayers): Capture =>
        this.rewrite(
          { ...capture, response: null },
          book.active(inForce(settings, destinationOf(exchange), exchange.model).rules),
        );
      return prefixOf(under(now)) === prefixOf(under(next)) ? [] : [warningFor(exchange, capture)];
    });
  }

  /** The latest with one server, or with any. */
  private async recentModelCalls(upstream: string | null = null): Promise<ExchangeSummary[]> {
    const { host, route } = destinationNamed(upstream, this.context.settings());
    const hosts = host === null ? [undefined] : this.context.modelHosts().filter((seen) => sameServer(seen, host));
    const pages = await Promise.all(
      hosts.map((each) => this.context.captures.listExchanges({ filter: { host: each }, limit: PREVIEWED_EXCHANGES })),
    );
    return pages
      .flatMap(({ exchanges }) => exchanges)
      .filter((exchange) => exchange.api !== 'http' && (route === null || exchange.route === route));
  }

  private rewrite(capture: Capture, rules: ActiveRule[]): Capture {
    try {
      const recalls = rules.some(({ rule }) => rule.recalls);
      // Rules meet a request after translation.
      return rewriteCapture(
        serverLegOf(capture),
        rules,
        recalls ? this.recall(capture.request, plainBytes(capture.request)) : NO_RECALL,
      );
    } catch {
      // A body that cannot be decompressed passes the live rules unread as well.
      return rewriteCapture(capture, []);
    }
  }
}

/** What a prompt cache or a bound signature depends on. */
function prefixOf(capture: Capture): string {
  const { prompt } = decodeCapture({ ...capture, request: serverSaw(capture), forwarded: null }).request;
  return JSON.stringify([prompt?.system, prompt?.tools, prompt?.messages], (key, value) =>
    key === 'path' ? undefined : value,
  );
}

function warningFor({ conversation, url, usage, api }: ExchangeSummary, capture: Capture): string {
  const { sent, response } = decodeCapture({ ...capture, response: clientSaw(capture), delivered: null });
  const history = [
    ...(sent.prompt?.messages.flatMap(({ parts }) => parts) ?? []),
    ...(response?.reply.choices[0].blocks ?? []),
  ];
  const signed =
    featuresOf(api).boundThinking && history.some(({ kind, signature }) => kind === 'reasoning' && signature);
  const tokens = usage?.input ? `up to ${usage.input.toLocaleString('en')} tokens` : 'its prompt';
  return [
    `This changes the history of conversation ${conversation} on ${upstreamOf(url)}, so its prompt cache breaks and the server reads ${tokens} again.`,
    ...(signed
      ? ['It also holds signed thinking blocks: a model that binds them to the history will refuse the next turn.']
      : []),
  ].join(' ');
}
