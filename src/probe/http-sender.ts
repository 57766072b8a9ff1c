import { Agent, EnvHttpProxyAgent, request } from 'undici';
import { wholeBody } from '../model/capture';
import { messageOf, UserError } from '../model/errors';
import type { HeaderList } from '../model/headers';
import { endpointOf, isThisMachine } from '../proxy/addresses';
import { basicAuthOf } from '../proxy/headers';
import { readRoots, trusting } from '../proxy/upstream/trust';
import type { Sender } from './sender';

/** A local server may have to load its model first. */
const PATIENCE_MS = 300_000;

/** How servers are reached, as in the settings. */
export interface Reach {
  upstreamCa?: string | null;
  /** Null is none. If it is absent, the environment names the proxy. */
  upstreamProxy?: string | null;
}

/** For questions that go by no engine. As there, this machine is reached directly. It follows no redirect. */
export function httpSender({ upstreamCa, upstreamProxy }: Reach, signal?: AbortSignal): Sender {
  const tls = { secureContext: trusting(upstreamCa ? readRoots(upstreamCa) : [])() };
  const options = { headersTimeout: PATIENCE_MS, bodyTimeout: PATIENCE_MS, pipelining: 0, connect: tls };
  const proxy = upstreamProxy === null ? '' : upstreamProxy;
  const direct = new Agent(options);
  const proxied = new EnvHttpProxyAgent({
    ...options,
    httpProxy: proxy,
    httpsProxy: proxy,
    requestTls: tls,
    proxyTls: tls,
  });
  return async ({ method, url, headers, body }) => {
    const server = new URL(url);
    const basic = basicAuthOf(server);
    try {
      const reply = await request(url, {
        dispatcher: isThisMachine(endpointOf(server).host) ? direct : proxied,
        signal,
        method,
        headers: { ...(basic && { authorization: basic }), ...Object.fromEntries(headers) },
        body: body.bytes.length ? body.bytes : null,
      });
      const received: HeaderList = Object.entries(reply.headers).map(([name, value]) => [name, String(value)]);
      const bytes = await reply.body.bytes();
      return { status: reply.statusCode, statusText: '', headers: received, at: 0, body: wholeBody(bytes) };
    } catch (error) {
      const cause = error instanceof AggregateError ? error.errors[0] : error;
      throw new UserError(`No reply came from ${server.host}: ${messageOf(cause)}`);
    }
  };
}
