import { PassThrough, Readable } from 'node:stream';
import type { WebSocket } from 'ws';
import { errorBody } from '../../apis';
import type { Framer } from '../../model/frame';
import { headerValue } from '../../model/headers';
import { asObject, asString, type Json, type JsonObject, parseJson } from '../../model/json';
import { bridgeOf } from '../../pipeline/reading';
import { createFramer, framingOf } from '../../wire/framers';
import type { Downstream } from '../downstream';
import type { ExchangeCopy, Head } from '../exchange-copy';
import { carry } from '../forward';
import { plannerFor } from '../planner';
import type { Handshake } from './handshake';
import { BACKLOG_BYTES } from './peer';

const SERVICE_RESTART = 1012;
const OF_THE_HANDSHAKE = /^(upgrade|connection|sec-websocket-.*)$/i;

/** The events that stand for a reply that is one piece of JSON: an error, or the response to a warm-up. */
function eventsOfWhole({ status, headers }: Omit<Head, 'statusText'>, body: Json | undefined): JsonObject[] {
  if (status !== 200) {
    const retryAfter = headerValue(headers, 'retry-after');
    return [{ type: 'error', status, ...asObject(body), headers: retryAfter && { 'retry-after': retryAfter } }];
  }
  return [
    { type: 'response.created', sequence_number: 0, response: { ...asObject(body), status: 'in_progress' } },
    { type: 'response.completed', sequence_number: 1, response: body },
  ];
}

/** Takes the HTTP reply to one `response.create`, and sends each of its events as a message. */
class MessageClient implements Downstream {
  private reply: { head: Head; framer: Framer; record(bytes: Uint8Array): void } | undefined;
  private drained = (): void => {};

  constructor(
    private readonly socket: WebSocket,
    private readonly copy: ExchangeCopy,
    private readonly accepted: Head,
    private readonly streamId: Json | undefined,
  ) {}

  head(head: Head): void {
    const framer = createFramer(framingOf(headerValue(head.headers, 'content-type')));
    this.reply = { head, framer, record: this.copy.takeOverDelivered(this.accepted) };
  }

  write(bytes: Uint8Array): boolean {
    for (const { json } of this.reply?.framer.push(bytes) ?? []) if (json) this.send(asObject(json));
    return this.socket.bufferedAmount <= BACKLOG_BYTES;
  }

  end(): void {
    const [whole] = this.reply?.framer.end() ?? [];
    if (this.reply && whole) for (const event of eventsOfWhole(this.reply.head, whole.json)) this.send(event);
  }

  cut(): void {
    this.socket.terminate();
  }

  onDrain(listener: () => void): void {
    this.drained = listener;
  }

  onClose(listener: () => void): void {
    this.socket.setMaxListeners(0).once('close', listener);
    void this.copy.ended.then(() => this.socket.off('close', listener));
  }

  private send(event: JsonObject): void {
    const bytes = Buffer.from(JSON.stringify({ ...event, stream_id: this.streamId }));
    this.socket.send(bytes, { binary: false }, () => this.socket.bufferedAmount <= BACKLOG_BYTES && this.drained());
    this.reply?.record(bytes);
  }
}

/** Whether the model that an event names is on a server that lacks Responses. */
export const isTranslated = (
  { entrance, target }: Pick<Handshake, 'entrance' | 'target'>,
  { model }: JsonObject,
): boolean => bridgeOf('responses', plannerFor({ ...entrance, target })(asString(model) ?? '')) !== null;

/** Sends one `response.create` on as an HTTP request. Resolves when it has been answered. */
export async function carryTranslated(
  socket: WebSocket,
  handshake: Handshake,
  event: JsonObject,
  bytes: Buffer,
): Promise<void> {
  if (socket.readyState !== socket.OPEN) return;
  const copy = handshake.begin();
  const client = new MessageClient(socket, copy, handshake.reply, event.stream_id);
  const headers = handshake.request.headers.filter(([name]) => !OF_THE_HANDSHAKE.test(name));
  const incoming = { method: 'POST', headers, body: Readable.from([bytes]), connection: new PassThrough(), client };
  carry(handshake.entrance, handshake.target, incoming, copy);
  await copy.ended;
}

/** Serves Responses on a socket that has no server's socket behind it. */
export function serveTranslated(socket: WebSocket, handshake: Handshake): void {
  /** By `stream_id`, the end of the last call. Calls with one id are answered in order. */
  const lanes = new Map<Json | undefined, Promise<void>>();
  socket.on('error', () => socket.terminate());
  socket.on('ping', (data) => socket.pong(data));
  socket.on('message', (bytes: Buffer) => {
    const event = asObject(parseJson(bytes.toString()));
    const { type, stream_id } = event;
    if (type !== 'response.create') {
      const error = errorBody('responses', 400, 'This server takes only JSON messages of the type response.create.');
      socket.send(JSON.stringify({ type: 'error', status: 400, ...asObject(error), stream_id }));
    } else if (isTranslated(handshake, event)) {
      const before = lanes.get(stream_id) ?? Promise.resolve();
      lanes.set(
        stream_id,
        before.then(() => carryTranslated(socket, handshake, event, bytes)),
      );
    } else socket.close(SERVICE_RESTART, 'This model is not translated. Connect again, or use HTTP.');
  });
}
