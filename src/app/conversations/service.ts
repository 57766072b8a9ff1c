import { diffExchanges } from '../../conversation/diff';
import { instructionsOf, sendsOnlyNews } from '../../conversation/sent-back';
import { compareCaches } from '../../conversation/shared-cache';
import { continuesParent, type Thread } from '../../conversation/threading';
import { type Handover, handoverOf, newSetup, withoutParts } from '../../conversation/transcript';
import type { Subject } from '../../model/decoded';
import { UserError } from '../../model/errors';
import { asSent } from '../../recorder/as-sent';
import { costOf } from '../../recorder/conversations/cost';
import type { Threader } from '../../recorder/conversations/threader';
import type { ExchangeSummary } from '../../service/captures';
import type { ConversationService, RoundTrip, TurnOutline } from '../../service/conversations';
import type { ServiceContext } from '../context';

const PAGE = 500;
const MOST_RELATED = 200;

export function createConversationService(context: ServiceContext, threader: Threader): ConversationService {
  const { threads } = threader;

  /** The turn before is read in the same way, so that a long integer does not pass for a change. */
  function shown(id: number): Subject {
    const rounded = context.inspect(id);
    const subject = asSent(rounded);
    const { previous } = subject;
    if (subject === rounded || !previous) return subject;
    const sent = asSent(context.inspect(previous.exchange)).sent.prompt ?? previous.sent;
    return { ...subject, previous: { ...previous, sent } };
  }

  function threadOf(id: number): Thread {
    const thread = threads.get(id);
    if (thread) return thread;
    context.load(id);
    throw new UserError(`Exchange ${id} is not a model call, so it is in no conversation.`);
  }

  async function summariesOf(conversation: number): Promise<Map<number, ExchangeSummary>> {
    const summaries = new Map<number, ExchangeSummary>();
    for (let after: number | undefined = 0; after !== undefined; ) {
      const page = await context.captures.listExchanges({ filter: { conversation }, after, limit: PAGE });
      for (const summary of page.exchanges) summaries.set(summary.id, summary);
      after = page.more ? page.exchanges.at(-1)?.id : undefined;
    }
    return summaries;
  }

  async function relatedTo({ sessionKey, session, conversation }: Thread): Promise<ExchangeSummary[]> {
    const others = sessionKey ? threads.startedUnder(sessionKey, session, MOST_RELATED) : [];
    const firsts = others
      .filter((other) => other.conversation !== conversation)
      .map((other) =>
        context.captures.listExchanges({ filter: { conversation: other.conversation }, after: 0, limit: 1 }),
      );
    return (await Promise.all(firsts)).flatMap((page) => page.exchanges);
  }

  /** The first request that took up a reply. Later ones are retries and branches. */
  const nextOf = ({ exchange, conversation }: Thread): Thread | undefined =>
    threads.find('parent', exchange).findLast((child) => child.conversation === conversation && continuesParent(child));

  return {
    async getConversation({ id }) {
      const thread = threadOf(id);
      const summaries = await summariesOf(thread.conversation);
      const turns = new Map<number, TurnOutline>();
      for (const member of threads.inConversation(thread.conversation)) {
        const { exchange, parent, relation, basis } = member;
        const summary = summaries.get(exchange);
        if (!summary) continue;
        const cost = await costOf(summary, threads);
        turns.set(exchange, { ...summary, parent, relation, basis, next: null, context: member.context, ...cost });
        const earlier = parent !== null && continuesParent(member) ? turns.get(parent) : undefined;
        if (earlier) earlier.next ??= exchange;
      }
      return { id: thread.conversation, turns: [...turns.values()], related: await relatedTo(thread) };
    },

    async getTurn({ id }) {
      const thread = threadOf(id);
      const subject = shown(id);
      const { prompt } = subject.sent;
      if (!prompt) throw new UserError(`The request of exchange ${id} can no longer be read.`);
      const taken = handoverAt(subject);
      const parent = thread.parent === null ? undefined : threads.get(thread.parent);
      const shownWithCalls = parent && nextOf(parent)?.exchange === id ? (taken?.results.values() ?? []) : [];
      const added = withoutParts(taken?.added ?? prompt.messages, [...instructionsOf(prompt), ...shownWithCalls]);

      const next = nextOf(thread)?.exchange;
      const follower = next === undefined ? undefined : shown(next);
      const given = follower && handoverAt(follower);
      const blocks = (follower?.previous ?? subject.response)?.reply.choices[0].blocks ?? [];
      const repeats = thread.relation === 'retry';
      return {
        ...(repeats ? { system: [], newTools: [] } : newSetup(prompt, subject.previous?.sent)),
        added: repeats ? [] : added,
        reply: blocks.map((block) => ({ block, result: given?.results.get(block) ?? null })),
        sentBack: follower && next !== undefined ? roundTripOf(next, follower, given) : null,
      };
    },

    async compareExchanges({ before, after }) {
      const [first, second] = [shown(before), shown(after)];
      const cache = compareCaches(
        { decoded: first, thread: threads.get(before) },
        { decoded: second, thread: threads.get(after) },
      );
      return {
        sections: diffExchanges(first, second, cache.cacheBreak),
        ...cache,
        sentBack: second.previous?.exchange === before ? roundTripOf(after, second, handoverAt(second)) : null,
      };
    },
  };
}

const handoverAt = ({ previous, api, sent }: Subject): Handover | undefined =>
  previous && sent.prompt ? handoverOf(previous, api, sent.prompt) : undefined;

function roundTripOf(request: number, { previous, sent }: Subject, handover: Handover | undefined): RoundTrip | null {
  if (!previous || !handover || !sent.prompt || sendsOnlyNews(sent.prompt)) return null;
  if (previous.reply.choices[0].blocks.length === 0) return null;
  const older = handover.older.flatMap(({ trips }) => trips.filter(({ mishaps }) => mishaps.length > 0));
  return { reply: previous.exchange, request, trips: handover.trips, inToolLoop: handover.inToolLoop, older };
}
