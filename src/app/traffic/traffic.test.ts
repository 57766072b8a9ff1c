import { describe, expect, it } from 'vitest';
import { exampleCapture } from '../../faults/examples/exchange';
import { closedPort, startServer } from '../../proxy/testing/servers';
import { findLocalServers } from './local-servers';
import { requestToResend } from './resend';

describe('looking for local servers', () => {
  const serving = (pages) =>
    startServer((response, { url }) => response.end(JSON.stringify(pages[url]) ?? 'Not found'));
  const models = (owner) => ({ '/v1/models': { object: 'list', data: owner ? [{ id: 'm', owned_by: owner }] : null } });

  it('knows each by what it says of itself, and passes over other programs', async () => {
    const servers = await Promise.all([
      serving(models('llamacpp')),
      serving({ ...models(), '/api/version': { version: '0.1.0' } }),
      serving(models('vllm')),
      serving(models('organization_owner')),
      serving(models('llamacpp')),
      serving({ '/api/version': { version: '2' } }),
      startServer(() => {}),
      closedPort(),
    ]);
    const found = await findLocalServers(servers.map(({ port }) => port));
    expect(found.map(({ name }) => name)).toEqual([
      'llama.cpp',
      'ollama',
      'vllm',
      'lm-studio',
      `llama.cpp-${servers[4].port}`,
    ]);
    expect(found[4]).toMatchObject({ url: servers[4].url, profile: 'llama.cpp' });
  });
});

describe('a request to resend', () => {
  const captured = (url, request = { model: 'm' }) => exampleCapture('chat', { url, request });

  it.each([
    ['https://a.test/api/v1/chat/completions', 'http://b.test', 'http://b.test/v1/chat/completions'],
    [
      'http://a.test/v1/messages?beta=true',
      'https://b.test/anthropic',
      'https://b.test/anthropic/v1/messages?beta=true',
    ],
    [
      'http://a.test/v1/chat/completions',
      'https://b.test/v1beta/openai/',
      'https://b.test/v1beta/openai/chat/completions',
    ],
    ['https://a.test/backend/responses', 'local', 'http://route.test/v1/responses'],
    ['http://a.test/api/chat', 'http://b.test', 'http://b.test/api/chat'],
  ])('moves from %s to %s', (url, upstream, expected) => {
    const routes = [{ name: 'local', url: 'http://route.test/v1' }];
    expect(requestToResend(captured(url), { id: 1, upstream }, { routes }).request.url).toBe(expected);
  });

  it('takes a new body and headers', () => {
    const order = { id: 1, body: '{}', headers: [['Content-Type', 'text/plain']] };
    const { request, body } = requestToResend(captured('http://a.test/'), order, { routes: [] });
    expect([String(body), request.headers]).toEqual(['{}', [['content-type', 'text/plain']]]);
  });

  it.each([
    ['/v1/messages', [], [['x-api-key', 'k3y']]],
    ['/v1beta/models/m:generateContent', [], [['x-goog-api-key', 'k3y']]],
    ['/other', [], [['authorization', 'Bearer k3y']]],
    ['/v1/messages', [['authorization', 'Bearer old']], [['authorization', 'Bearer k3y']]],
    ['/openai/responses', [['api-key', 'old']], [['api-key', 'k3y']]],
  ])('has a typed key where %s expects it, or where it had one: %j', (path, headers, expected) => {
    const capture = captured(`http://a.test${path}`);
    capture.request.headers = headers;
    expect(requestToResend(capture, { id: 1, key: ' k3y\n' }, { routes: [] }).request.headers).toEqual(expected);
  });

  it('becomes a streamed POST if it was made on a WebSocket', () => {
    const capture = captured('http://a.test/v1/responses', { type: 'response.create', stream_id: 'a', model: 'm' });
    Object.assign(capture.request, { method: 'GET', headers: [['Upgrade', 'websocket']] });
    const { request, body } = requestToResend({ ...capture, transport: 'websocket' }, { id: 1 }, { routes: [] });
    expect(request).toMatchObject({ method: 'POST', headers: [['content-type', 'application/json']] });
    expect(JSON.parse(Buffer.from(body))).toEqual({ model: 'm', stream: true });
  });

  it('is refused when part of it is missing, or its upstream is unknown', () => {
    const capture = captured('http://a.test/');
    expect(() => requestToResend(capture, { id: 1, upstream: 'lokal' }, { routes: [] })).toThrow('name of a route');
    capture.request.body.gaps.push({ offset: 0, size: 1 });
    expect(() => requestToResend(capture, { id: 1 }, { routes: [] })).toThrow('was not kept');
  });
});
