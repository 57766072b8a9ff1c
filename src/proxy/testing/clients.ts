import { once } from 'node:events';
import { type IncomingMessage, type RequestOptions, request } from 'node:http';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls, type TLSSocket } from 'node:tls';
import type { Rig } from './rig';

export type Answer = Pick<IncomingMessage, 'headers' | 'rawHeaders' | 'statusMessage'> & {
  status: number;
  body: Buffer;
  text: string;
  /** False when the reply was broken off. */
  complete: boolean;
};

type CallOptions = RequestOptions & { body?: string | Buffer; onData?(chunk: Buffer): void };

/** One request, with nothing added and nothing decompressed. A body makes it a POST of JSON. */
export async function call(url: string, { body, onData, ...options }: CallOptions = {}): Promise<Answer> {
  const headers = { ...(body && { 'content-type': 'application/json' }), ...options.headers };
  const agent = options.createConnection ? undefined : false;
  const sent = request(url, { method: body ? 'POST' : 'GET', agent, ...options, headers }).end(body);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  sent.on('error', () => {});
  const chunks: Buffer[] = [];
  response.on('data', (chunk) => chunks.push(chunk) && onData?.(chunk)).on('error', () => {});
  await new Promise((resolve) => response.once('close', resolve));
  const { statusCode: status = 0, statusMessage, rawHeaders, complete } = response;
  const whole = Buffer.concat(chunks);
  return { status, statusMessage, headers: response.headers, rawHeaders, complete, body: whole, text: String(whole) };
}

/** Sends raw bytes, and gives all that comes back until the proxy closes the connection. */
export async function rawCall(port: number, text: string): Promise<string> {
  const socket = connect(port, '127.0.0.1');
  socket.write(text);
  return Buffer.concat(await socket.toArray()).toString('latin1');
}

export async function connectThrough(
  proxy: string,
  authority: string,
  headers = {},
): Promise<{ status?: number; socket: Socket }> {
  const sent = request(proxy, { method: 'CONNECT', path: authority, headers, agent: false }).end();
  const [response, socket, head] = (await once(sent, 'connect')) as [IncomingMessage, Socket, Buffer];
  if (head.length) socket.unshift(head);
  return { status: response.statusCode, socket: socket.on('error', () => {}) };
}

/** A TLS connection through the proxy, from a client that trusts `ca` alone. */
export async function secureThrough(
  rig: Rig,
  authority: string,
  { ca = rig.caPem, protocol = 'http/1.1' } = {},
): Promise<TLSSocket> {
  const { socket } = await connectThrough(rig.url, authority);
  const host = authority.replace(/:\d+$/, '');
  const secured = connectTls({
    socket,
    host,
    servername: isIP(host) ? undefined : host,
    ca,
    ALPNProtocols: [protocol],
  });
  await once(secured, 'secureConnect');
  return secured;
}
