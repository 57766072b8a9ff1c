import type { IncomingMessage, Server } from 'node:http';
import { connect, type Socket } from 'node:net';
import { createSecureContext, TLSSocket } from 'node:tls';
import { apiOfUrl, detectApi } from '../../apis';
import { parseUrl } from '../../model/base-url';
import type { CapturedRequest } from '../../model/capture';
import { messageOf } from '../../model/errors';
import { withoutHeaders } from '../../model/headers';
import { authorityOf, type Endpoint, endpointOf, matchesHost, parseAuthority } from '../../proxy/addresses';
import { serializeHead } from '../../proxy/headers';
import { MODEL_HOSTS } from '../../proxy/model-hosts';
import type { Authority } from '../../proxy/tls/authority';
import { parseBytes } from '../../wire/parse';
import type { Destinations } from '../destinations';
import { refuse } from '../http';
import { NO_RETRY, refusalOf } from '../script';
import type { Extras } from '../server';
import { Relayer } from './relay';

const TLS_HANDSHAKE = 0x16;
const HTTP_REQUEST = /^[A-Z]+ \S+ HTTP\/1/;

function pipeTo({ host, port }: Endpoint, client: Socket): Socket {
  const server = connect(port, host).on('error', () => client.destroy());
  client.once('close', () => server.destroy());
  client.pipe(server).pipe(client);
  return server;
}

function passUpgrade({ method, url, headers }: CapturedRequest, client: Socket): void {
  const target = new URL(url);
  // TLS is for the client to speak, in a tunnel.
  if (target.protocol !== 'http:') return void client.end('HTTP/1.1 400 Bad Request\r\n\r\n');
  const sent = withoutHeaders(headers, 'proxy-connection', 'proxy-authorization');
  client.unshift(serializeHead(`${method} ${target.pathname}${target.search} HTTP/1.1`, sent));
  const server = pipeTo(endpointOf(target), client);
  // After a refusal the client could go on with a model call, which must not pass unseen.
  server.once('data', (answer: Buffer) => /^HTTP\/1\.\d [2-5]/.test(answer.toString('latin1', 0, 12)) && server.end());
}

/**
 * Lets a replay server stand as a program's HTTP proxy. Traffic with model servers is the fixture's, wherever the program
 * sends it. The rest passes on, and is not recorded.
 */
export function proxying(
  authority: Authority,
  hosts: string[],
): NonNullable<Extras['proxy']> & { close(): Promise<void> } {
  const relayer = new Relayer();
  const patterns = new Set([...MODEL_HOSTS, ...hosts]);
  const isModelHost = (endpoint: Endpoint): boolean => [...patterns].some((host) => matchesHost(host, endpoint));

  function passes(request: CapturedRequest): boolean {
    const { url, body } = request;
    if (url.startsWith('/') || isModelHost(endpointOf(new URL(url)))) return false;
    // A list of models, a count of tokens or an embedding is no model call, and goes to the same server.
    const isSideCall = apiOfUrl(url) !== null && /\/(?:v\d\w*|api)\//.test(url);
    return !isSideCall && detectApi(request, parseBytes(body.bytes)) === 'http';
  }

  async function open(
    server: Server,
    destinations: Destinations,
    to: Endpoint,
    client: Socket,
    first: Buffer,
  ): Promise<void> {
    client.pause().unshift(first);
    if (first[0] === TLS_HANDSHAKE && isModelHost(to)) {
      const secureContext = createSecureContext(await authority.leafFor(to.host));
      const secured = new TLSSocket(client, { isServer: true, secureContext, ALPNProtocols: ['http/1.1'] });
      destinations.addTunnel(
        secured.on('error', () => secured.destroy()),
        `https://${authorityOf(to)}`,
      );
      server.emit('connection', secured);
    } else if (HTTP_REQUEST.test(first.toString('latin1', 0, 8192))) {
      destinations.addTunnel(client, `http://${authorityOf(to)}`);
      server.emit('connection', client);
      client.resume();
    } else pipeTo(to, client);
  }

  return {
    passes,
    passUpgrade,
    async pass(request, outgoing) {
      await relayer
        .relay(request, outgoing)
        .catch((error: unknown) => refuse(outgoing, refusalOf(request.url, 502, messageOf(error), NO_RETRY)));
    },
    attach(server, destinations, exchanges) {
      // A host that was recorded is never reached, even if this run does not name it.
      for (const { capture } of exchanges) {
        const url = parseUrl(capture.request.url);
        if (url?.protocol === 'https:') patterns.add(url.host);
      }
      server.on('connect', ({ url = '' }: IncomingMessage, client: Socket, head: Buffer) => {
        const to = parseAuthority(url);
        client.on('error', () => client.destroy());
        if (!to) return void client.end('HTTP/1.1 400 Bad Request\r\n\r\n');
        client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
        const begin = (first: Buffer): void =>
          void open(server, destinations, to, client, first).catch(() => client.destroy());
        if (head.length > 0) begin(head);
        else client.once('data', begin);
      });
    },
    close: () => relayer.close(),
  };
}
