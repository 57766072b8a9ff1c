import { decodeCapture } from '../../apis';
import { type Capture, type CapturedResponse, clientSaw, serverSaw } from '../../model/capture';
import type { Rule } from '../rule';
import { joinTexts } from '../turns/support/messages';

export const textOf = (side: { body: { bytes: Uint8Array } } | null): string =>
  Buffer.from(side?.body.bytes ?? []).toString();

/** What the two ends received, as a capture of its own. */
export function asReceived(capture: Capture): Capture {
  return { ...capture, request: serverSaw(capture), response: clientSaw(capture), forwarded: null, delivered: null };
}

const SPELLING = ['path', 'sources', 'wire'];

/** What the server was asked, without how it was spelled. */
export function outline(capture: Capture): unknown {
  const plain = (key: string, value: unknown): unknown => {
    if (SPELLING.includes(key)) return undefined;
    // Some APIs have a single string for neighbouring texts.
    return (key === 'parts' || key === 'system') && Array.isArray(value) ? joinTexts(value, () => true) : value;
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
            convert: rewriter.convert,
          }
        );
      }),
  };
}
