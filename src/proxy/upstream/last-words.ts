import type { Socket } from 'node:net';
import { codeOf } from './failures';

type Written = (error?: Error | null) => void;

const HUNG_UP = ['EPIPE', 'ECONNRESET'];

const unlessHungUp =
  (written: Written): Written =>
  (error) => {
    if (!error || !HUNG_UP.includes(codeOf(error))) written(error);
  };

/**
 * A server may refuse a large request and hang up without reading it. The next write then fails, and Node would destroy
 * the socket with the refusal unread. Here that write never ends instead, so reading goes on until it meets the hang-up.
 */
export function hearingLastWords(socket: Socket): Socket {
  const { _write, _writev } = socket;
  socket._write = (chunk, encoding, written) => _write.call(socket, chunk, encoding, unlessHungUp(written));
  socket._writev = _writev && ((chunks, written) => _writev.call(socket, chunks, unlessHungUp(written)));
  return socket;
}
