import { apiOfUrl } from '../apis';
import type { Reply, ReplyError } from '../model/block';
import { attemptsOf, type Capture, clientSaw, type ResponseHead } from '../model/capture';
import type { Decoded } from '../model/decoded';
import type { Finding } from '../model/finding';
import type { Prompt } from '../model/prompt';
import type { ExchangeSummary } from '../service/captures';
import type { Filing } from '../store/exchanges';
import { firstTokenAt, longestStalls } from './timeline';

const EXCERPT_CHARACTERS = 160;
const SHAPE_BLOCKS = 12;
const NAME_CHARACTERS = 200;

function excerpt(text = ''): string {
  const words = text.trimStart().slice(0, EXCERPT_CHARACTERS * 4);
  return [...words.replace(/\s+/g, ' ').trimEnd()].slice(0, EXCERPT_CHARACTERS).join('');
}

function askedIn(prompt: Prompt | null): string {
  const newest = prompt?.messages.findLast(({ role }) => role === 'user' || role === 'tool');
  const texts = (newest?.parts ?? []).map((part) => ('text' in part ? part.text : '')).filter((text) => text.trim());
  // Agents wrap their own additions in tags, beside what the user typed.
  return excerpt(texts.findLast((text) => !/^\s*<[\w-]+>/.test(text)) ?? texts[texts.length - 1]);
}

function errorOf(head: ResponseHead | null | undefined, reply: Reply | undefined): ReplyError | null {
  if (reply?.error) return reply.error;
  return head && head.status >= 400 ? { message: `HTTP ${head.status} ${head.statusText}`.trim() } : null;
}

/** A failed connection explains itself best. A client that left is no error. */
function failureOf({ outcome, failure }: Capture): ReplyError | null {
  return outcome === 'upstream-failed' ? { message: failure ?? 'The connection to the server failed.' } : null;
}

/** The part of a summary that grows with the reply. */
export function withReply(
  summary: ExchangeSummary,
  head: ResponseHead | null | undefined,
  reply: Reply | undefined,
): ExchangeSummary {
  const blocks = reply?.choices[0].blocks ?? [];
  const tools = blocks.flatMap((block) => (block.kind === 'tool_call' ? block.name.slice(0, NAME_CHARACTERS) : []));
  const texts = blocks.flatMap((block) => (block.kind === 'text' ? block.text : []));
  return {
    ...summary,
    status: head?.status ?? null,
    firstTokenAt: firstTokenAt(reply),
    model: (summary.model ?? reply?.model)?.slice(0, NAME_CHARACTERS) ?? null,
    answered: excerpt(texts.find((text) => /\S/.test(text))),
    shape: blocks.slice(0, SHAPE_BLOCKS).map(({ kind }) => kind),
    tools: [...new Set(tools)].filter(Boolean),
    usage: reply?.usage ?? null,
    error: errorOf(head, reply),
  };
}

/** What can be said with no decoding. */
export function bareSummary({ id, session, resendOf }: Filing, capture: Capture): ExchangeSummary {
  const { request, outcome, startedAt, duration, transport, route, changes } = capture;
  return {
    id,
    method: request.method,
    url: request.url,
    status: clientSaw(capture)?.status ?? null,
    api: apiOfUrl(request.url) ?? 'http',
    outcome,
    session,
    conversation: null,
    startedAt,
    duration,
    firstTokenAt: null,
    transport,
    route,
    model: null,
    asked: '',
    answered: '',
    shape: [],
    tools: [],
    usage: null,
    error: failureOf(capture) ?? errorOf(clientSaw(capture), undefined),
    findings: [],
    changes,
    resendOf,
  };
}

/** Some clients, Codex among them, hang up on reading a stream's closing event. They have missed nothing. */
export function leftWhenDone({ api, capture, response }: Decoded): boolean {
  const streamed = api !== 'http' && response !== null && response.framing !== 'whole';
  return capture.outcome === 'client-aborted' && streamed && response.reply.terminated;
}

export function summarize(
  filing: Filing,
  decoded: Decoded,
  conversation: number | null,
  findings: Finding[],
): ExchangeSummary {
  const { api, capture, sent, request, response, serverLeg } = decoded;
  const model = request.prompt?.model ?? null;
  const asked = { ...bareSummary(filing, capture), api, conversation, findings, model, asked: askedIn(sent.prompt) };
  const summary = withReply(asked, clientSaw(capture), response?.reply);
  // The server's own error, sent before it hung up, says more than the hang-up.
  const serverError = capture.response ? summary.error : null;
  const outcome = leftWhenDone(decoded) ? 'complete' : capture.outcome;
  // The client's API may have no place for some counts, and what it was told at first is an estimate.
  const usage = serverLeg ? (serverLeg.response?.reply.usage ?? null) : summary.usage;
  const stalls = longestStalls(decoded);
  return {
    ...summary,
    usage,
    outcome,
    error: serverError ?? failureOf(capture) ?? summary.error,
    ...(stalls.length > 0 && { stalls }),
    ...(capture.otherAttempts.length > 0 && { attemptCount: attemptsOf(capture).length }),
    ...(capture.losses.length > 0 && { lossCount: capture.losses.length }),
  };
}
