import { on } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import type { SocketMessage } from '../model/capture';
import { asObject, parseJson } from '../model/json';
import { startClock } from './playback';
import { requestOf, type Script } from './script';

type Inbox = AsyncIterableIterator<Uint8Array[]>;

const send = (socket: WebSocket, data: Uint8Array | string, binary = false): Promise<unknown> =>
  new Promise((sent) => socket.send(data, { binary }, sent));

/** Each message from the client is one Responses call. */
async function serveCalls(
  script: Script,
  handshake: IncomingMessage,
  socket: WebSocket,
  inbox: Inbox,
  signal: AbortSignal,
): Promise<void> {
  for await (const [message] of inbox) {
    const request = requestOf(handshake, message);
    const answer = script.find(request, true) ?? script.miss(request, true);
    if ('refusal' in answer) {
      const { status, body } = answer.refusal;
      await send(socket, JSON.stringify({ type: 'error', status, ...asObject(parseJson(body)) }));
      continue;
    }
    const until = startClock(script.speed, signal);
    for (const step of answer.playback.steps) {
      await until(step);
      if (step.bytes.length > 0) await send(socket, step.bytes);
    }
    if (answer.playback.cut) socket.terminate();
  }
}

/** Any other socket is played in order: where the client spoke in the recording, the server waits for a message. */
async function serveMessages(
  script: Script,
  messages: SocketMessage[],
  socket: WebSocket,
  inbox: Inbox,
  signal: AbortSignal,
): Promise<void> {
  const until = startClock(script.speed, signal);
  for (const { from, bytes, binary, at } of messages) {
    if (from === 'client') await inbox.next();
    else await until({ at }).then(() => send(socket, bytes, binary));
  }
  socket.close();
}

const upgrader = new WebSocketServer({ noServer: true, clientTracking: false });

/** False when the fixture has no such socket. */
export function serveUpgrade(script: Script, handshake: IncomingMessage, stream: Duplex, head: Buffer): boolean {
  const request = requestOf(handshake);
  const carriesCalls = script.matcher.hasCallsOn(request);
  const found = carriesCalls ? null : script.matcher.match(request, true);
  const messages = found?.recorded.capture.messages ?? [];
  if (!carriesCalls && messages.length === 0) return false;
  upgrader.handleUpgrade(handshake, stream, head, (socket) => {
    const closed = new AbortController();
    const { signal } = closed;
    socket.once('close', () => closed.abort()).on('error', () => socket.terminate());
    const inbox = on(socket, 'message', { signal });
    const serving = carriesCalls
      ? serveCalls(script, handshake, socket, inbox, signal)
      : serveMessages(script, messages, socket, inbox, signal);
    serving.catch(() => socket.terminate());
  });
  return true;
}
