import { expect, it } from 'vitest';
import { maskHeaders, maskUrl } from './credentials';

const masked = (name, value) => maskHeaders([[name, value]])[0][1];

it.each(
  `Authorization proxy-authorization Cookie set-cookie x-api-key X-API-KEY api-key apikey api_key x-goog-api-key
  x-amz-security-token X-Auth-Token Helicone-Auth cf-aig-authorization cf-access-client-secret cf-access-jwt-assertion
  Ocp-Apim-Subscription-Key x-portkey-virtual-key x-litellm-api-key PRIVATE-TOKEN x-session-token x-api-key-2
  x-db-password X-Hub-Signature-256 x-accesstoken x-accesskey x-bf-vk`.split(/\s+/),
)('masks the header %s', (name) => expect(masked(name, 'hush')).toBe('REDACTED'));

it.each(
  `x-ratelimit-remaining-tokens anthropic-ratelimit-input-tokens-reset x-token-count session-id session_id
  x-claude-code-session-id Idempotency-Key Sec-WebSocket-Key x-prompt-cache-key WWW-Authenticate x-monkey keep-alive
  Access-Control-Allow-Credentials x-amzn-bedrock-input-token-count x-time-to-first-token`.split(/\s+/),
)('leaves the header %s', (name) => expect(masked(name, '12')).toBe('12'));

it.each([
  ['authorization', 'Bearer hush', 'Bearer REDACTED'],
  ['authorization', 'AWS4-HMAC-SHA256 Credential=hush, Signature=hush', 'AWS4-HMAC-SHA256 REDACTED'],
  ['authorization', '', ''],
  ['x-anything', 'Bearer hush', 'Bearer REDACTED'],
  ['x-anything', 'sk-proj-hushhushhushhushhushhush', 'REDACTED'],
  ['location', '/back?code=hush&state=1', '/back?code=REDACTED&state=1'],
  ['link', '<https://me:hush@a.test/?token=hush>; rel="next"', '<https://REDACTED@a.test/?token=REDACTED>; rel="next"'],
  [
    'sec-websocket-protocol',
    'realtime, openai-insecure-api-key.hush-hush',
    'realtime, openai-insecure-api-key.REDACTED',
  ],
  ['sec-websocket-protocol', 'token, hush, graphql-ws', 'token, REDACTED, graphql-ws'],
])('masks only the secret in %s: %s', (name, value, expected) => {
  expect(masked(name, value)).toBe(expected);
  expect(masked(name, expected)).toBe(expected);
});

it.each([
  ['https://a.test/v1?alt=sse&key=hush', 'https://a.test/v1?alt=sse&key=REDACTED'],
  ['me:hush@proxy.test:3128', 'REDACTED@proxy.test:3128'],
  ['http://me:hu sh@proxy.test', 'http://REDACTED@proxy.test'],
  ['https://me:hu@sh@a.test/@route', 'https://REDACTED@a.test/@route'],
  [
    'https://a.test/?api%5Fkey=hush&accessToken=hush#id_token=hush',
    'https://a.test/?api%5Fkey=REDACTED&accessToken=REDACTED#id_token=REDACTED',
  ],
  [
    'https://a.test/?X-Amz-Credential=hush&X-Amz-Signature=hush&sig=hush',
    'https://a.test/?X-Amz-Credential=REDACTED&X-Amz-Signature=REDACTED&sig=REDACTED',
  ],
  ['https://a.test/?next=%2Fb%3Ftoken%3Dhush', 'https://a.test/?next=REDACTED'],
  ['https://a.test/?k=sk-ant-hushhushhushhushhushhush', 'https://a.test/?k=REDACTED'],
])('masks the URL %s', (url, expected) => expect(maskUrl(url)).toBe(expected));

it('leaves a URL without secrets as it is', () => {
  const url = 'https://a.test/m/x@1:call?api-version=1&max_tokens=5&pageToken=abc&q=%zz&flag';
  expect(maskUrl(url)).toBe(url);
});
