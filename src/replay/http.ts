import { type IncomingMessage, type ServerResponse, validateHeaderName, validateHeaderValue } from 'node:http';
import { parseUrl } from '../model/base-url';
import { type HeaderList, withoutHeaders } from '../model/headers';
import { isLoopback } from '../proxy/addresses';
import { CONNECTION_HEADERS } from '../wire/bodies';
import { startClock } from './playback';
import type { Answer, Refusal } from './script';

/** An imported recording can hold headers that HTTP does not allow. */
function isSendable([name, value]: HeaderList[number]): boolean {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return true;
  } catch {
    return false;
  }
}

/** Whether a web page sent the request, and where that page lives. */
export function pageOf({ headers: { origin } }: IncomingMessage): 'none' | 'local' | 'foreign' {
  if (origin === undefined) return 'none';
  return isLoopback(parseUrl(origin)?.hostname.replace(/^\[|\]$/g, '') ?? '') ? 'local' : 'foreign';
}

/** A page under test may read the replies, whichever origin the recorded server allowed. */
export function sendHead(outgoing: ServerResponse, status: number, headers: HeaderList): void {
  const { origin = '', 'access-control-request-headers': asked = '*' } = outgoing.req.headers;
  const forPage = pageOf(outgoing.req) === 'local';
  const kept = withoutHeaders(headers, ...CONNECTION_HEADERS).filter(
    (header) => isSendable(header) && !(forPage && /^access-control-/i.test(header[0])),
  );
  const allowing = Object.entries({
    'allow-origin': origin,
    'allow-methods': '*',
    'allow-headers': asked,
    'expose-headers': '*',
  });
  const added = forPage ? allowing.map(([name, value]) => [`access-control-${name}`, value]) : [];
  outgoing.sendDate = false;
  outgoing.writeHead(status, [...kept, ...added].flat()).flushHeaders();
}

export function refuse(outgoing: ServerResponse, { status, headers, body }: Refusal): void {
  sendHead(outgoing, status, headers);
  outgoing.end(body);
}

/** Closing without the last chunk tells the client of the cut, and unlike a reset it loses nothing already sent. */
export const cutOff = (outgoing: ServerResponse): void => void outgoing.req.socket.end();

export async function sendAnswer(answer: Answer, outgoing: ServerResponse, speed: number): Promise<void> {
  if ('refusal' in answer) return refuse(outgoing, answer.refusal);
  const left = new AbortController();
  outgoing.once('close', () => left.abort());
  const { reply, playback } = answer;
  const until = startClock(speed, left.signal);
  if (reply) {
    await until(reply);
    sendHead(outgoing, reply.status, playback.headers);
  }
  for (const step of playback.steps) {
    await until(step);
    if (step.bytes.length > 0) await new Promise((written) => outgoing.write(step.bytes, written));
  }
  if (playback.cut) cutOff(outgoing);
  else outgoing.end();
}
