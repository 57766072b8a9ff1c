import { Buffer } from 'node:buffer';
import { diagnose } from '../diagnostics';
import { decodeCapture } from '../dialects';
import { readSavedBody } from '../dialects/saved-body';
import type { Block, ReplyError, Usage } from '../model/block';
import { type Api, type Capture, wholeBody } from '../model/capture';
import type { Finding } from '../model/finding';
import { exampleCapture } from '../rules/example';

export type BodyInput = string | Uint8Array | ArrayBuffer;

export interface DecodeOptions {
  /** By default it is told from the body. */
  api?: Api;
  /** The reply's HTTP status. Read only with `api`, and 200 by default. */
  status?: number;
}

export interface DecodedStream {
  api: Api;
  blocks: Block[];
  finishReason: string | null;
  usage: Usage | null;
  error: ReplyError | null;
  findings: Finding[];
}

export const bytesIn = (body: BodyInput): Uint8Array =>
  typeof body === 'string' ? Buffer.from(body) : new Uint8Array(body);

function replyCapture(api: Api, status: number, bytes: Uint8Array): Capture {
  const { request, ...capture } = exampleCapture(api, {});
  return {
    ...capture,
    request: { ...request, body: wholeBody(new Uint8Array()) },
    response: { status, statusText: '', headers: [], at: 0, body: wholeBody(bytes) },
    outcome: 'complete',
  };
}

/** The blocks and findings of one reply, streamed or whole. */
export function decodeStream(body: BodyInput, { api, status = 200 }: DecodeOptions = {}): DecodedStream {
  const decoded = decodeCapture(api ? replyCapture(api, status, bytesIn(body)) : readSavedBody(bytesIn(body)));
  const reply = decoded.response?.reply;
  return {
    api: decoded.api,
    blocks: reply?.choices[0].blocks ?? [],
    finishReason: reply?.choices[0].finishReason ?? null,
    usage: reply?.usage ?? null,
    error: reply?.error ?? null,
    findings: diagnose({ ...decoded, previous: null }),
  };
}
