import { constants } from 'node:buffer';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { sendable, UserError } from '../model/errors';
import { isObject, parseJson } from '../model/json';
import { refuse, respond } from './respond';

const MIB = 1024 * 1024;
/** An import arrives as base64 in one JSON text, and no text can be longer than this. */
export const MAX_BODY_BYTES = Math.floor(constants.MAX_STRING_LENGTH / MIB) * MIB;

/** Null when it is too large. */
async function readBody(request: IncomingMessage, limit: number): Promise<string | null> {
  if (Number(request.headers['content-length']) > limit) return null;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > limit) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export async function serveCall(
  request: IncomingMessage,
  response: ServerResponse,
  run: (argument: unknown, signal: AbortSignal) => Promise<unknown>,
  limit: number,
): Promise<void> {
  const caller = new AbortController();
  response.once('close', () => response.writableEnded || caller.abort());
  try {
    const body = await readBody(request, limit);
    if (body === null) {
      response.setHeader('connection', 'close');
      refuse(response, { status: 413, message: `The request is larger than ${Math.round(limit / MIB)} MiB.` });
      return;
    }
    const argument = body ? parseJson(body) : {};
    if (!isObject(argument)) throw new UserError('The body must be one JSON object.');
    respond(response, 200, 'application/json', JSON.stringify({ result: await run(argument, caller.signal) }));
  } catch (error) {
    respond(
      response,
      error instanceof UserError ? 400 : 500,
      'application/json',
      JSON.stringify({ error: sendable(error) }),
    );
  }
}
