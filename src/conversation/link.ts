import { isCall, wordsOf } from '../model/block';
import type { Message } from '../model/prompt';
import type { Basis, Relation } from '../model/turn';
import { squeezed } from './content';
import { type History, hashBefore, hashOfAll, NO_HISTORY, replyPrint } from './history';
import { lastAssistantIndexes, type Run, runAt, similarity } from './similarity';
import { continuesParent, type Past, type Thread } from './threading';

/** How many assistant turns back a request is searched for one that was captured. */
const TURNS_SEARCHED = 64;
/** And how many of those are also looked for by their reply, which costs more. */
const TURNS_EDITED = 2;
/** How much of the end of a summary must come back for a request to count as compacted. */
const SUMMARY_PROBE = 60;
const SUMMARIES_SEARCHED = 4;

export interface Newcomer {
  session: number;
  sessionKey: string | null;
  setup: string;
  history: History;
  /** The exchange that the server is asked to go on from: by the id of its reply, or else by its conversation's. */
  named: Thread | undefined;
  namesReply: boolean;
}

export interface Link {
  /** Null starts a conversation. */
  conversation: number | null;
  parent: number | null;
  relation: Relation;
  basis: Basis | null;
}

/** The exchange that a history continues, and the messages that stand for its reply. */
export interface Continuation {
  parent: Thread;
  run: Run;
}

const FIRST: Link = { conversation: null, parent: null, relation: 'first', basis: null };

export function findLink(request: Newcomer, from: Continuation | undefined, past: Past): Link {
  if (request.named) return follow(request, request.named, request.namesReply ? 'response-id' : 'session', past);
  const parent = from?.parent;
  if (!parent) return findRetry(request, past) ?? findFreshStart(request, past) ?? FIRST;
  // A session forked from another shares its history, and is a conversation of its own.
  if (keysDiffer(request, parent)) return { ...FIRST, parent: parent.exchange, relation: 'branch', basis: 'history' };
  return follow(request, parent, basisOf(request, parent), past);
}

export function findContinuation(request: Newcomer, past: Past): Continuation | undefined {
  if (request.named) return undefined;
  const { messages } = request.history;
  for (const [age, start] of lastAssistantIndexes(messages, TURNS_SEARCHED).entries()) {
    const run = runAt(messages, start);
    const hash = hashBefore(request.history, start);
    const exact = hash === NO_HISTORY ? [] : past.withHistory(hash);
    const isAsGiven = exact.some((thread) => thread.after === hashBefore(request.history, run.end));
    const edited = isAsGiven || age >= TURNS_EDITED ? [] : editedSince(request, run, exact, past);
    const parent = bestOf([...exact, ...edited], request, run, past);
    if (parent) return { parent, run };
  }
  return undefined;
}

/** Exchanges that gave this very reply, for a client that has since pruned or rewritten the history before it. */
function editedSince(request: Newcomer, run: Run, exact: Thread[], past: Past): Thread[] {
  const print = replyPrint(run.parts);
  const before = request.history.messages.slice(0, run.start);
  return (print === null ? [] : past.withReplyPrint(print).slice(0, 3)).filter(
    (thread) =>
      exact.some(({ conversation }) => conversation === thread.conversation) ||
      (keysMatch(request, thread) && thread.setup === request.setup) ||
      (!keysDiffer(request, thread) && endAlike(before, past.messagesOf(thread), isSameAgent(request, thread))),
  );
}

/**
 * Whether two histories end in the same step, give or take text that a client adds for one turn only. Strangers say
 * "yes" and "go on" too, so the words since the last reply count only within one agent.
 */
function endAlike(ours: readonly Message[], theirs: readonly Message[], trustsWords: boolean): boolean {
  const [[ourReply, ourText], [theirReply, theirText]] = [lastStep(ours), lastStep(theirs)];
  if (ourReply !== null && ourReply === theirReply) return true;
  if (!trustsWords || !ourText || !theirText) return false;
  return ourText.includes(theirText) || theirText.includes(ourText);
}

function lastStep(messages: readonly Message[]): [reply: string | null, since: string] {
  const at = messages.findLastIndex((message) => message.role === 'assistant');
  const since = messages.slice(at + 1).filter(({ role }) => role === 'user' || role === 'tool');
  const texts = since.flatMap((message) => message.parts).map((part) => wordsOf(part).trim());
  // The line ends keep "task 1" from being found in "task 12".
  return [replyPrint(messages[at]?.parts ?? []), texts.map((text) => text && `\n${text}\n`).join('')];
}

function bestOf(candidates: Thread[], request: Newcomer, run: Run, past: Past): Thread | undefined {
  let best: { thread: Thread; rank: number[] } | undefined;
  for (const thread of candidates) {
    const like = similarity(past.replyOf(thread)?.delivered ?? [], run.parts);
    const unclaimed = past.childrenOf(thread.exchange).length === 0;
    const sameSetup = thread.setup === request.setup;
    // A client may send back something other than the reply. Then the history alone must be convincing.
    if (like === 0 && !isSameAgent(request, thread)) continue;
    const rank = [
      like > 0,
      keysMatch(request, thread),
      like,
      sameSetup,
      thread.session === request.session,
      thread.state !== 'failed',
      unclaimed,
    ].map(Number);
    if (!best || outranks(rank, best.rank)) best = { thread, rank };
  }
  return best?.thread;
}

function outranks(ours: number[], theirs: number[]): boolean {
  const at = ours.findIndex((value, index) => value !== theirs[index]);
  return (ours[at] ?? 0) > (theirs[at] ?? 0);
}

function follow(request: Newcomer, parent: Thread, basis: Basis, past: Past): Link {
  const hash = hashOfAll(request.history);
  const siblings = past.childrenOf(parent.exchange).filter((child) => child.conversation === parent.conversation);
  const repeated = siblings.some((sibling) => sibling.history === hash);
  const forked = siblings.some((sibling) => sibling.state !== 'failed');
  const relation = repeated ? 'retry' : forked ? 'branch' : 'next';
  return { conversation: parent.conversation, parent: parent.exchange, relation, basis };
}

/** A first request sent again. Without a session key it is a new run, unless the last attempt failed. */
function findRetry(request: Newcomer, past: Past): Link | undefined {
  const hash = hashOfAll(request.history);
  const last = (hash === NO_HISTORY ? [] : past.withHistory(hash)).find(
    (thread) =>
      thread.session === request.session && thread.setup === request.setup && thread.sessionKey === request.sessionKey,
  );
  if (!last || (last.state !== 'failed' && !request.sessionKey)) return undefined;
  // A reply that the client went on from was no attempt.
  if (past.childrenOf(last.exchange).length > 0) return undefined;
  const parent = continuesParent(last) ? last.parent : null;
  return { conversation: last.conversation, parent, relation: 'retry', basis: basisOf(request, last) };
}

/** The same agent going on with a new history: it says so by its session key, or it quotes a summary. */
function findFreshStart(request: Newcomer, past: Past): Link | undefined {
  const { session, sessionKey, setup } = request;
  const recent = sessionKey ? past.withSessionKey(sessionKey) : past.latestIn(session);
  const own = recent.filter((thread) => thread.sessionKey === sessionKey);
  const last = own.find((thread) => thread.setup === setup);
  if (!last) return undefined;
  const summarised = quotesSummary(request.history.messages, own, past);
  if (!summarised && !(sessionKey && carriesOn(last, request, past))) return undefined;
  const relation = summarised ? 'compacted' : 'restarted';
  return { conversation: last.conversation, parent: last.exchange, relation, basis: basisOf(request, last) };
}

/** Sub-agents and title requests share the main agent's key, and each of them is a conversation of its own. */
function carriesOn(last: Thread, request: Newcomer, past: Past): boolean {
  const main = past.mainOf(last.sessionKey ?? '');
  if (main && main.setup !== last.setup) return false;
  // In another capture session, the same opening is the same recording imported twice.
  const twins = past.withHistory(hashOfAll(request.history));
  return last.session === request.session || !twins.some((twin) => keysMatch(request, twin));
}

function quotesSummary(messages: readonly Message[], recent: Thread[], past: Past): boolean {
  const answered = recent.filter(({ state }) => state === 'answered').slice(0, SUMMARIES_SEARCHED);
  const endings = answered.flatMap((thread) => {
    const blocks = past.replyOf(thread)?.delivered ?? [];
    // Clients take a summary out of its tags.
    const ending = squeezed(blocks, 'text')
      .slice(-2 * SUMMARY_PROBE)
      .replace(/(<\/\w+>)+$/, '');
    return ending.length >= SUMMARY_PROBE && !blocks.some(isCall) ? ending.slice(-SUMMARY_PROBE) : [];
  });
  if (endings.length === 0) return false;
  const said = messages.map((message) => squeezed(message.parts, 'text')).join('');
  return endings.some((ending) => said.includes(ending));
}

const keysMatch = (request: Newcomer, thread: Thread): boolean =>
  request.sessionKey !== null && request.sessionKey === thread.sessionKey;

const keysDiffer = (request: Newcomer, thread: Thread): boolean =>
  request.sessionKey !== null && thread.sessionKey !== null && request.sessionKey !== thread.sessionKey;

const isSameAgent = (request: Newcomer, thread: Thread): boolean =>
  keysMatch(request, thread) || (thread.setup === request.setup && !keysDiffer(request, thread));

const basisOf = (request: Newcomer, thread: Thread): Basis => (keysMatch(request, thread) ? 'session' : 'history');
