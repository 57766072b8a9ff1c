import { contextOf } from '../../conversation/context-size';
import { type History, hashAfterReply, hashOfAll, historyOf, replyPrint } from '../../conversation/history';
import { sessionKeyOf, setupOf } from '../../conversation/identity';
import { findContinuation, findLink, type Newcomer } from '../../conversation/link';
import { recallReplies } from '../../conversation/recall';
import { continuesParent, type Past, type Thread } from '../../conversation/thread';
import { decodeCapture, detectApi, readPrompt } from '../../dialects';
import type { Capture, RequestHead } from '../../model/capture';
import { type Decoded, NO_RECALL, type PreviousTurn, type Recall, type RecalledReply } from '../../model/decoded';
import type { Prompt, ToolSpec } from '../../model/prompt';
import type { Database } from '../../store/database';
import { ThreadStore } from '../../store/threads';
import { parseCaptured } from '../../wire/parse';
import { utf8 } from '../../wire/text';
import { Recent } from './recent';
import { hasFailed, keptReplyOf, turnOf } from './turn';

/** Request bytes whose prompts stay in memory, and the least that one counts for. */
const TURN_BUDGET = 16 * 1024 * 1024;
const TURN_WEIGHT = TURN_BUDGET / 64;
const RECALLS_KEPT = 32;

/** These carry a history and ask for no reply, so they are no turn of it. */
const COUNTS_TOKENS = /(count_?-?tokens|\/input_tokens)(\?|$)/i;

export interface Threader {
  readonly threads: ThreadStore;
  /** Call it once the request is whole, and again when the exchange has ended. A link, once made, stays. */
  link(id: number, decoded: Decoded): { conversation: number | null; previous: PreviousTurn | null };
  previousOf(id: number): PreviousTurn | null;
  /** Stores nothing. `body` has its content encoding removed. */
  recall(head: RequestHead, body: Uint8Array): Recall;
  /** Drops what is held in memory, after a deletion. */
  forget(): void;
}

interface Held {
  turn: PreviousTurn;
  history: History | undefined;
}

/** `load` gives the record so far, of an open exchange too. */
export function createThreader({ db, load }: { db: Database; load(id: number): Capture }): Threader {
  const threads = new ThreadStore(db);
  const held = new Recent<number, Held>(TURN_BUDGET);
  const recalls = new Recent<string, RecalledReply[]>(RECALLS_KEPT);
  const toolLists = new Recent<number, ToolSpec[]>(RECALLS_KEPT);

  function hold(id: number, decoded: Decoded, history = held.get(id)?.history): PreviousTurn | null {
    const turn = turnOf(id, decoded);
    if (turn) held.set(id, { turn, history }, Math.max(TURN_WEIGHT, decoded.capture.request.body.bytes.length));
    return turn;
  }

  function turnAt(thread: Thread): PreviousTurn | null {
    const known = thread.state === 'open' ? undefined : held.get(thread.exchange);
    return known?.turn ?? hold(thread.exchange, decodeCapture(load(thread.exchange)));
  }

  /** A client may send its next request before the last one has closed, so an open reply is read as it stands. */
  function pastBefore(id: number): Past {
    return {
      thread: (exchange) => threads.get(exchange),
      withHistory: (hash) => threads.find('history', hash, id),
      withReplyPrint: (print) => threads.find('reply_print', print, id),
      withSessionKey: (key) => threads.find('session_key', key, id),
      mainOf: (key) => threads.firstWithTools(key),
      latestIn: (session) => threads.find('session', session, id),
      childrenOf: (exchange) => threads.find('parent', exchange, id),
      replyOf: ({ exchange, state }) =>
        state === 'open' ? keptReplyOf(decodeCapture(load(exchange))) : threads.replyOf(exchange),
      messagesOf: (thread) => turnAt(thread)?.sent.messages ?? [],
    };
  }

  function findNamed(replyId: string, id: number, session: number | null, key: string | null): Thread | undefined {
    const open = session === null ? [] : threads.find('session', session, id).filter(({ state }) => state === 'open');
    const named = [
      ...open.filter((thread) => turnAt(thread)?.reply.id === replyId),
      ...threads.find('reply_id', replyId, id),
    ];
    return named.find((thread) => thread.session === session && thread.sessionKey === key) ?? named[0];
  }

  function describe(id: number, session: number | null, head: RequestHead, prompt: Prompt): Newcomer {
    const sessionKey = sessionKeyOf(head.headers, prompt);
    const replyId = prompt.previousResponseId;
    const named = replyId ? findNamed(replyId, id, session, sessionKey) : undefined;
    const known = held.values().flatMap(({ history }) => history ?? []);
    const history = historyOf(prompt.messages, named?.after ?? replyId ?? undefined, known);
    return { session, sessionKey, setup: named?.setup ?? setupOf(prompt), history, named };
  }

  function add(id: number, decoded: Decoded, prompt: Prompt): Thread | undefined {
    const session = threads.sessionOf(id);
    if (session === undefined) return undefined;
    const request = describe(id, session, decoded.capture.request, prompt);
    const past = pastBefore(id);
    const link = findLink(request, past);
    const hash = hashOfAll(request.history);
    const thread: Thread = {
      ...link,
      exchange: id,
      session,
      conversation: link.conversation ?? id,
      sessionKey: request.sessionKey,
      setup: request.setup,
      hasTools: prompt.tools.length > 0,
      context: contextOf(prompt, request.named, past),
      history: hash,
      after: hash,
      state: 'open',
    };
    const seen = new Set(threads.toolsAdded(thread.conversation).flatMap(({ names }) => names));
    threads.add(thread, [...new Set(prompt.tools.map((tool) => tool.name).filter((name) => !seen.has(name)))]);
    hold(id, decoded, request.history);
    return thread;
  }

  function settle(thread: Thread, decoded: Decoded): void {
    const reply = keptReplyOf(decoded);
    threads.answer(thread.exchange, {
      state: hasFailed(decoded) ? 'failed' : 'answered',
      after: hashAfterReply(thread.history, reply?.delivered ?? []),
      replyId: decoded.response?.reply.id ?? null,
      replyPrint: replyPrint(reply?.delivered ?? []),
      reply,
    });
    hold(thread.exchange, decoded);
  }

  function previousOf(thread: Thread | undefined): PreviousTurn | null {
    if (!thread || thread.parent === null) return null;
    const parent = threads.get(thread.parent);
    if (parent?.parent) held.delete(parent.parent);
    return parent && continuesParent(thread) ? turnAt(parent) : null;
  }

  /** Schemas are read from the request that brought them, so that the store keeps no second copy. */
  function toolsOf(conversation: number): Omit<Recall, 'replies'> {
    const added = threads.toolsAdded(conversation);
    const entries = added.flatMap(({ exchange, names }) => {
      const tools = toolLists.get(exchange) ?? decodeCapture(load(exchange)).sent.prompt?.tools ?? [];
      toolLists.set(exchange, tools);
      return names.map((name) => [name, tools.find((tool) => tool.name === name)?.schema ?? null]);
    });
    const tools = { toolOrder: added.flatMap(({ names }) => names), toolSchemas: Object.fromEntries(entries) };
    return tools;
  }

  return {
    threads,
    link(id, decoded) {
      const { capture, sent } = decoded;
      if (!sent.prompt || COUNTS_TOKENS.test(capture.request.url)) return { conversation: null, previous: null };
      const thread = threads.get(id) ?? add(id, decoded, sent.prompt);
      if (thread && capture.outcome !== 'open') settle(thread, decoded);
      return { conversation: thread?.conversation ?? null, previous: previousOf(thread) };
    },
    previousOf: (id) => previousOf(threads.get(id)),
    recall(head, body) {
      const { json } = parseCaptured(utf8(body));
      const prompt = json === undefined ? null : readPrompt(detectApi(head, json), json, head.url);
      if (!prompt) return NO_RECALL;
      const request = describe(Number.MAX_SAFE_INTEGER, null, head, prompt);
      const past = pastBefore(Number.MAX_SAFE_INTEGER);
      const from = findContinuation(request, past);
      const kin = request.named ?? from?.parent ?? sameAgent(request, past);
      return {
        replies: from ? recallReplies(request.history, from, past, recalls) : [],
        ...(kin ? toolsOf(kin.conversation) : { toolOrder: [] }),
      };
    },
    forget() {
      held.clear();
      recalls.clear();
      toolLists.clear();
    },
  };
}

/** With no reply to go by, an exchange of the same agent that had this session key or these very messages. */
function sameAgent({ sessionKey, setup, history }: Newcomer, past: Past): Thread | undefined {
  const near = sessionKey ? past.withSessionKey(sessionKey) : past.withHistory(hashOfAll(history));
  return near.findLast((thread) => thread.setup === setup);
}
