import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { WebSocket, WebSocketServer } from 'ws';
import type { RequestHead } from '../../model/capture';
import { type HeaderList, headerValue, withoutHeaders } from '../../model/headers';
import { LIMITS } from '../../model/limits';
import type { Entrance } from '../context';
import type { ExchangeCopy, Head } from '../exchange-copy';
import { endToEnd, groupHeaders, pairHeaders } from '../headers';
import type { Target } from '../targets';

/** Each end has its own key and its own compression, which the library negotiates. */
const NEGOTIATED = ['sec-websocket-key', 'sec-websocket-version', 'sec-websocket-accept', 'sec-websocket-extensions'];
/** Pings are for the far end to answer, and so is judging whether a text is UTF-8. */
const RELAYING = { autoPong: false, skipUTF8Validation: true, maxPayload: LIMITS.decompressedBytes };

/** An upgrade that has been accepted. */
export interface Handshake {
  entrance: Entrance;
  target: Target;
  request: RequestHead;
  reply: Head;
  /** Opens the record of one exchange on this socket. */
  begin(): ExchangeCopy;
}

export type ServerAnswer = { head: Head } & ({ accepted: WebSocket } | { refusal: IncomingMessage });

const deflates = (headers: HeaderList): boolean =>
  /permessage-deflate/i.test(headerValue(headers, 'sec-websocket-extensions') ?? '');

const headOf = (response: IncomingMessage): Head => ({
  status: response.statusCode ?? 0,
  statusText: response.statusMessage ?? '',
  headers: pairHeaders(response.rawHeaders),
});

/** Makes the client's handshake with the server, on a socket that is connected already. An accepted socket is paused. */
export function askServer(socket: Socket, path: string, headers: HeaderList): Promise<ServerAnswer> {
  return new Promise((resolve, reject) => {
    const server = new WebSocket('ws://server', {
      ...RELAYING,
      perMessageDeflate: deflates(headers),
      headers: groupHeaders(withoutHeaders(headers, ...NEGOTIATED)),
      createConnection: () => socket,
      // A path in the URL would be normalised.
      finishRequest: (request) => Object.assign(request, { path }).end(),
    });
    server.once('error', reject);
    server.once('unexpected-response', (_, refusal) => resolve({ head: headOf(refusal), refusal }));
    server.once('upgrade', (response) => {
      // Whether the server's choice of subprotocol will do is for the client to judge, not the library.
      delete response.headers['sec-websocket-protocol'];
      server.once('open', () => {
        server.pause();
        resolve({ head: headOf(response), accepted: server });
      });
    });
  });
}

/** Accepts the client as the server did. Null if it has left or its handshake is malformed, which it is then told. */
export function acceptClient(request: IncomingMessage, { headers }: Head): WebSocket | null {
  const acceptor = new WebSocketServer({
    ...RELAYING,
    noServer: true,
    clientTracking: false,
    perMessageDeflate: deflates(headers),
  });
  // The subprotocol goes back among the server's other headers.
  delete request.headers['sec-websocket-protocol'];
  const passed = withoutHeaders(endToEnd(headers), ...NEGOTIATED);
  acceptor.on('headers', (lines) => lines.push(...passed.map(([name, value]) => `${name}: ${value}`)));
  let client: WebSocket | null = null;
  acceptor.handleUpgrade(request, request.socket, Buffer.alloc(0), (accepted) => {
    client = accepted;
  });
  return client;
}
