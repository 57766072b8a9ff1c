import { decodeCapture } from '../../apis';
import { type Capture, type CapturedResponse, clientSaw, serverSaw } from '../../model/capture';
import type { Part } from '../../model/prompt';
import type { Rule } from '../rule';

export const textOf = (side: { body: { bytes: Uint8Array } } | null): string =>
  Buffer.from(side?.body.bytes ?? []).toString();

/** What the two ends received, as a capture of its own. */
export function asReceived(capture: Capture): Capture {
  return { ...capture, request: serverSaw(capture), response: clientSaw(capture), forwarded: null, delivered: null };
}

const SPELLING = ['path', 'sources', 'wire'];

/** Neighbouring texts as one, since some APIs have a single string for them. */
function withJoinedTexts(parts: Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (last?.kind !== 'text' || part.kind !== 'text') joined.push(part);
    else joined[joined.length - 1] = { ...last, text: `${last.text}\n\n${part.text}` };
  }
  return joined;
}

/** What the server was asked, without how it was spelled. */
export function outline(capture: Capture): unknown {
  const plain = (key: string, value: unknown): unknown => {
    if (SPELLING.includes(key)) return undefined;
    return (key === 'parts' || key === 'system') && Array.isArray(value) ? withJoinedTexts(value) : value;
  };
  return JSON.parse(JSON.stringify(decodeCapture(capture).request.prompt, plain));
}

/** The same reply, cut into chunks of these sizes in turn. */
export function rechunked(response: CapturedResponse, sizes: number[]): CapturedResponse {
  const chunks: CapturedResponse['body']['chunks'] = [];
  for (let left = response.body.bytes.length; left > 0; ) {
    const size = Math.min(left, sizes[chunks.length % sizes.length] ?? left);
    chunks.push({ size, at: chunks.length });
    left -= size;
  }
  return { ...response, body: { ...response.body, chunks } };
}

function deepFreeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null && !Object.isFrozen(value) && !ArrayBuffer.isView(value))
    for (const inner of Object.values(Object.freeze(value))) deepFreeze(inner);
  return value;
}

/** The rule, made to throw if it changes what it is given. */
export function withFrozenInput(rule: Rule): Rule {
  const { request, reply, constraint } = rule;
  return {
    ...rule,
    constraint: constraint && {
      ...constraint,
      find: (prompt, context) => constraint.find(deepFreeze(prompt), deepFreeze(context)),
    },
    request: request && ((input, options) => request(deepFreeze(input), deepFreeze(options))),
    reply:
      reply &&
      ((input, options) => {
        const rewriter = reply(deepFreeze(input), deepFreeze(options));
        return (
          rewriter && {
            headers: rewriter.headers,
            body: rewriter.body && ((json) => rewriter.body?.(deepFreeze(json)) ?? []),
            event: rewriter.event && ((event) => rewriter.event?.(deepFreeze(event))),
            release: rewriter.release?.bind(rewriter),
            finish: rewriter.finish?.bind(rewriter),
          }
        );
      }),
  };
}
