import { expect, it } from 'vitest';
import { joinPath } from './base-url';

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
  ['/anthropic', '/v1/messages?beta=true', '/anthropic/v1/messages?beta=true'],
  ['/d?api-version=1', '/x?a=%7e', '/d/x?a=%7e&api-version=1'],
  ['/d?api-version=1', '/x?api-version=2', '/d/x?api-version=2'],
])('joins the base path "%s" and "%s"', (base, path, expected) => {
  expect(joinPath(new URL(`http://server.test${base}`), path)).toBe(expected);
});
