import type { ActiveRule } from '../faults/rule';
import {
  type Body,
  type Capture,
  type CapturedRequest,
  type CapturedResponse,
  chunksOf,
  SENT_ONCE,
  wholeBody,
} from '../model/capture';
import { NO_RECALL, type Recall } from '../model/decoded';
import { withoutHeaders } from '../model/headers';
import { decodeBody } from '../wire/encoding';
import type { Pipe } from './reply-pipe';
import { type Rewrite, startRewrite } from './rewrite';

/** The capture as it would have been with exactly these rules on, had the server answered the same. */
export function rewriteCapture(capture: Capture, rules: ActiveRule[], recall: Recall = NO_RECALL): Capture {
  const plain: Capture = { ...capture, ...SENT_ONCE, forwarded: null, delivered: null, changes: [], notes: [] };
  const rewrite = startRewrite(rules, capture.request);
  if (!rewrite) return plain;
  const forwarded = rewriteRequest(rewrite, capture.request, recall);
  const { response, transport } = capture;
  const delivered = response && playReply(rewrite.reply(response, transport === 'websocket'), capture, response);
  return {
    ...plain,
    forwarded,
    delivered,
    changes: rewrite.log.changes,
    notes: rewrite.log.notes,
    losses: rewrite.log.losses,
  };
}

/** Headers that no longer hold once a body has been edited. */
export const OF_THE_OLD_BYTES = ['content-length', 'content-encoding'];

function rewriteRequest(rewrite: Rewrite, request: CapturedRequest, recall: Recall): CapturedRequest | null {
  const edited = rewrite.request(decodeBody(request.body, request.headers).bytes, recall);
  return (
    edited && { ...request, headers: withoutHeaders(edited.headers, ...OF_THE_OLD_BYTES), body: wholeBody(edited.body) }
  );
}

/** An imported capture may claim any duration. */
const LONGEST_PLAYED_MS = 3_600_000;

/** What the client would get of a recorded reply. Null if that is the reply itself. */
export function playReply(pipe: Pipe | null, capture: Capture, response: CapturedResponse): CapturedResponse | null {
  if (!pipe) return null;
  const pieces: { bytes: Uint8Array; at: number }[] = [];
  let last = response.at;
  let isOver = false;
  /** Plays the seconds up to a time, for rules that act on silence. */
  const waitUntil = (time: number): void => {
    for (; pipe.ticks && !isOver && last + 1000 <= Math.min(time, LONGEST_PLAYED_MS); last += 1000) {
      const said = pipe.tick?.() ?? [];
      isOver = said === 'over';
      for (const piece of said === 'over' ? [] : said) pieces.push({ bytes: piece, at: last + 1000 });
    }
  };
  for (const { bytes, at } of chunksOf(decodeBody(response.body, response.headers))) {
    waitUntil(at);
    for (const piece of isOver ? [] : pipe.push(bytes)) pieces.push({ bytes: piece, at });
  }
  waitUntil(capture.duration ?? 0);
  const end = Math.max(last, response.body.chunks.at(-1)?.at ?? 0);
  for (const piece of pipe.end(isOver || capture.outcome === 'complete')) pieces.push({ bytes: piece, at: end });
  if (!pipe.changed || !pipe.head) return null;
  const body: Body = {
    bytes: Buffer.concat(pieces.map(({ bytes }) => bytes)),
    chunks: pieces.map(({ bytes, at }) => ({ size: bytes.length, at })),
    gaps: [],
  };
  return {
    ...response,
    status: pipe.head.status,
    headers: withoutHeaders(pipe.head.headers, ...OF_THE_OLD_BYTES),
    body,
  };
}
