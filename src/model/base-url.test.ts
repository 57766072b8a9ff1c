import { expect, it } from 'vitest';
import { completeUrl, joinPath } from './base-url';

it.each([
  ['', '/v1/models', '/v1/models'],
  ['/', '/', '/'],
  ['', '', '/'],
  ['/v1/', '/models', '/v1/models'],
  ['/v1', '/v1/models', '/v1/models'],
  ['/v1', '/v1', '/v1'],
  ['/v1', '/v1beta/models', '/v1/v1beta/models'],
  ['/api/v1', '/v1/models', '/api/v1/models'],
  ['/api/v1', '/api/v1/models', '/api/v1/models'],
  ['/v1/chat/completions', '/v1/chat/completions', '/v1/chat/completions'],
  ['/v1/chat/completions', '/v1/models', '/v1/models'],
  ['/api/v1/messages/', '/v1/messages/count_tokens', '/api/v1/messages/count_tokens'],
  ['/api/paas/v4', '/v1/chat/completions', '/api/paas/v4/v1/chat/completions'],
  ['/api/paas/v4/chat/completions', '/v1/chat/completions', '/api/paas/v4/chat/completions'],
  ['/v1beta/openai/', '/v1/models', '/v1beta/openai/v1/models'],
  ['/serving-endpoints/chat/completions', '/v1/chat/completions', '/serving-endpoints/chat/completions'],
  ['/v1/account/anthropic', '/v1/messages', '/v1/account/anthropic/v1/messages'],
  ['/anthropic', '/v1/messages?beta=true', '/anthropic/v1/messages?beta=true'],
  ['/d?api-version=1', '/x?a=%7e', '/d/x?a=%7e&api-version=1'],
  ['/d?api-version=1', '/x?api-version=2', '/d/x?api-version=2'],
])('joins the base path "%s" and "%s"', (base, path, expected) => {
  expect(joinPath(new URL(`http://server.test${base}`), path)).toBe(expected);
});

it.each([
  ['localhost:8080', 'http://localhost:8080'],
  [' 127.0.0.1:11434/v1\n', 'http://127.0.0.1:11434/v1'],
  ['8080', 'http://127.0.0.1:8080'],
  [':8080/v1', 'http://127.0.0.1:8080/v1'],
  ['[::1]:8080', 'http://[::1]:8080'],
  ['gpu-box', 'http://gpu-box'],
  ['mac.local/v1', 'http://mac.local/v1'],
  ['gpu.example.com:8000', 'http://gpu.example.com:8000'],
  ['api.example.com/v1', 'https://api.example.com/v1'],
  ['example.com:443', 'https://example.com:443'],
  ['ann:pw@proxy.test:3128', 'http://ann:pw@proxy.test:3128'],
  ['"HTTPS://a.test/v1"', 'HTTPS://a.test/v1'],
  ...[
    '',
    'ftp://a.test',
    'http//a.test',
    'http:/a.test',
    'htp:/a.test',
    'http://',
    '/v1',
    'two words',
    'a.test:port',
    '99999',
  ].map((typed) => [typed, null]),
])('reads the address %j as %s', (typed, url) => {
  expect(completeUrl(typed)).toBe(url);
});
