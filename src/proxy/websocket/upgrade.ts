import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { apiOfUrl } from '../../apis';
import { featuresOf } from '../../apis/features';
import type { RequestHead, Transport } from '../../model/capture';
import { startPassage } from '../../pipeline/passage';
import { upgradeRefusal } from '../../pipeline/rewrite';
import { endpointOf } from '../addresses';
import { type Entrance, reportConnection } from '../context';
import { answerLocally, refuse, socketDownstream } from '../downstream';
import type { ExchangeCopy, Head } from '../exchange-copy';
import { pairHeaders, serializeHead } from '../headers';
import { joinSockets } from '../join-sockets';
import { Refusal } from '../refusal';
import { passageSetup } from '../request-leg';
import { treatmentFor } from '../setup';
import { headersFor, movedTo, type Target, urlOf, wayOutOf } from '../targets';
import { causeOf, unreachable } from '../upstream/failures';
import { acceptClient, askServer, type Handshake, type ServerAnswer } from './handshake';
import { plainCarrier, relay } from './relay';
import { ResponsesCarrier } from './responses';
import { isTranslated, serveTranslated } from './translated';

const OWN_ACCEPTANCE: Head = { status: 101, statusText: 'Switching Protocols', headers: [['upgrade', 'websocket']] };

const carriesCalls = ({ url }: RequestHead): boolean => Boolean(featuresOf(apiOfUrl(url) ?? 'http').socketCalls);

/** Takes a request to change protocols. The server is asked first, so the client gets the server's own answer. */
export function relayUpgrade(entrance: Entrance, target: Target, incoming: IncomingMessage): Promise<void> {
  const upgrade = new Upgrade(entrance, target, incoming);
  return incoming.headers.upgrade?.toLowerCase() === 'websocket' ? upgrade.toWebSocket() : upgrade.toOtherProtocol();
}

class Upgrade {
  private readonly request: RequestHead;
  private readonly client: Socket;

  constructor(
    private readonly entrance: Entrance,
    private readonly target: Target,
    private readonly incoming: IncomingMessage,
  ) {
    this.request = { method: incoming.method ?? 'GET', url: urlOf(target), headers: pairHeaders(incoming.rawHeaders) };
    this.client = incoming.socket;
  }

  async toWebSocket(): Promise<void> {
    const { entrance, target, request, client } = this;
    // The server never hears of this socket, so its rules have no say.
    if (carriesCalls(request) && isTranslated({ entrance, target }, {})) {
      const accepted = acceptClient(this.incoming, OWN_ACCEPTANCE);
      if (accepted) serveTranslated(accepted, this.handshake(OWN_ACCEPTANCE));
      return;
    }
    const { context, run } = entrance;
    const setup = passageSetup(context, target, (model) => treatmentFor(context.setup, run, target, model));
    const byRule = upgradeRefusal(setup.planFor(null).active, request.url);
    if (byRule) {
      const copy = this.begin('http/1.1');
      copy.change({ rule: byRule.rule, leg: 'request', count: 1, places: ['upgrade'] });
      this.refuse(new Refusal(byRule.status, `The rule ${byRule.rule} refuses WebSockets. Use HTTP.`), copy);
      copy.close('complete');
      return;
    }
    const edited = startPassage(setup, request)?.unread('It opens a WebSocket.', 426);
    if (edited && 'answer' in edited) {
      const copy = this.begin('http/1.1');
      answerLocally(socketDownstream(client), edited.answer, copy);
      copy.close('complete');
      return;
    }
    const leave = (): void => void client.destroy();
    client.once('end', leave);
    const answer = await this.ask(edited ?? request);
    client.off('end', leave);
    if (answer && 'accepted' in answer) this.join(answer);
    else if (answer) this.passRefusal(answer.head, answer.refusal);
  }

  async toOtherProtocol(): Promise<void> {
    const { entrance, target, request, incoming } = this;
    const server = await this.dial().catch((error) => {
      throw unreachable(target.server.host, error);
    });
    const { upgrade = '' } = incoming.headers;
    const headers = headersFor(target, request.headers);
    headers.push(['connection', 'upgrade'], ['upgrade', upgrade]);
    server.write(serializeHead(`${request.method} ${target.path} HTTP/1.1`, headers));
    joinSockets(this.client, server);
    reportConnection(entrance, 'tunnelled', target.server.host, `Passed on unread, since it upgrades to ${upgrade}.`);
  }

  private begin(transport: Transport): ExchangeCopy {
    const { entrance, target, request } = this;
    const session = entrance.run?.session ?? null;
    return entrance.context.recordings.begin({ transport, ...wayOutOf(target), session, resendOf: null, request });
  }

  private handshake(reply: Head): Handshake {
    const { entrance, target, request } = this;
    return { entrance, target, request, reply, begin: () => this.begin('websocket') };
  }

  private refuse(refusal: Refusal, copy: ExchangeCopy): void {
    refuse(socketDownstream(this.client), refusal, apiOfUrl(this.request.url), copy);
  }

  private async dial(): Promise<Socket> {
    const { dialer } = this.entrance.context.setup.upstream;
    const endpoint = endpointOf(this.target.server);
    const socket = await dialer.open(endpoint);
    return this.target.server.protocol === 'https:' ? dialer.secure(socket, endpoint.host) : socket;
  }

  /** Null when there is no answer, which has then been recorded. */
  private async ask(request: RequestHead): Promise<ServerAnswer | null> {
    const { client } = this;
    const target = movedTo(this.target, request.url);
    try {
      const server = await this.dial();
      const hangUp = (): void => void server.destroy();
      if (client.destroyed) hangUp();
      client.once('close', hangUp);
      if (server.destroyed) throw new Error('The client left.');
      const answer = await askServer(server, target.path, headersFor(target, request.headers));
      if ('accepted' in answer) client.off('close', hangUp);
      return answer;
    } catch (error) {
      const copy = this.begin('http/1.1');
      if (client.destroyed) copy.close('client-aborted');
      else {
        const refusal = unreachable(target.server.host, error);
        this.refuse(refusal, copy);
        copy.close('upstream-failed', refusal.message);
      }
      return null;
    }
  }

  private passRefusal(head: Head, body: IncomingMessage): void {
    const copy = this.begin('http/1.1');
    const client = socketDownstream(this.client);
    client.onClose(() => copy.close('client-aborted'));
    client.onDrain(() => body.resume());
    client.head(head);
    copy.head('response', head);
    body.on('data', (chunk: Buffer) => {
      if (!client.write(chunk)) body.pause();
      copy.chunk('response', chunk);
    });
    body.once('end', () => {
      client.end();
      copy.close('complete');
    });
    body.once('error', (error) => {
      client.cut();
      copy.close('upstream-failed', `The reply broke off: ${causeOf(error)}.`);
    });
  }

  private join({ head, accepted: server }: Extract<ServerAnswer, { accepted: unknown }>): void {
    const client = acceptClient(this.incoming, head);
    if (!client) {
      server.terminate();
      return;
    }
    relay(client, server, (peers) => {
      if (carriesCalls(this.request)) return new ResponsesCarrier(peers, this.handshake(head));
      const copy = this.begin('websocket');
      copy.head('response', head);
      return plainCarrier(peers, copy);
    });
    server.resume();
  }
}
