import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { credentialsIn, credentialsInBaseUrl } from '../model/credentials-in';
import { KnownCredentials } from './known';
import { Masker } from './mask';

const knowing = (...headers) => new Masker(new KnownCredentials(credentialsIn({ headers })));
const bearing = (key) => knowing(['authorization', `Bearer ${key}`]);
const unicodeEscaped = (text) =>
  text.replace(/./gs, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
const htmlEscaped = (text) => text.replace(/[&<>"']/g, (char) => (char === '&' ? '&amp;' : `&#${char.charCodeAt(0)};`));

test.each([
  'abcdefghijklmnop',
  'correct-horse-battery',
  'p@$$w0rd!#(1)',
  'hunter2',
  'xkqjzvwm',
  'sk-1234',
  'pässwörd-1',
])('the key %s is masked wherever it stands', (key) =>
  expect(bearing(key).text(`You sent ${key}, twice: ${key}`)).toBe('You sent REDACTED, twice: REDACTED'),
);

test('a key of any characters is masked however it is escaped, and the JSON around it stays whole', () => {
  const keys = fc.stringMatching(/^[!-~]{6,30}$/).map((middle) => `Zq7${middle}4x`);
  fc.assert(
    fc.property(keys, fc.constantFrom('', '\n', 'a "b" \\ 100% ', '<é> '), (key, before) => {
      const masker = bearing(key);
      const said = (what) => `${before}${what}\n"`;
      const nested = (what) => JSON.stringify({ a: JSON.stringify({ b: said(what) }) }).replaceAll('/', '\\/');
      expect(masker.text(said(key))).toBe(said('REDACTED'));
      expect(masker.text(nested(key))).toBe(nested('REDACTED'));
      for (const spell of [unicodeEscaped, encodeURIComponent, htmlEscaped])
        expect(masker.text(`${spell(before)}${spell(key)}&x`)).toBe(`${spell(before)}REDACTED&x`);
    }),
    { numRuns: 500 },
  );
});

test.each([0, 1, 2])('a key is masked in wrapped base64, after %i other bytes', (lead) => {
  const key = 'Q7zp2W9lm4R8vt1Bn6Hc3Jd5';
  const encoded = btoa(`${'#'.repeat(45 + lead)}${key}\n`).replace(/.{76}/g, '$&\n');
  expect(bearing(key).text(encoded)).toMatch(/^(?:IyMj){15}\w{0,3}REDACTED[\w=]{0,6}$/);
});

test.each(['ollama', 'EMPTY', 'none', 'lm-studio', 'not-needed', 'sk-no-key-required', 'x', 'test-key', 'llama3'])(
  'the placeholder %s blanks out nothing',
  (key) => {
    const text = `Run ${key} serve. API_KEY=${key}`;
    expect(bearing(key).text(text)).toBe(text);
  },
);

test('a key that is a plain word is masked only where it is given as a key', () => {
  const masker = bearing('banana');
  const prose = 'The key to banana bread is a ripe banana.';
  expect(masker.text(prose)).toBe(prose);
  for (const lead of ['OPENAI_API_KEY=', 'Incorrect API key provided: ', 'Bearer ', '{"token": "', "bad key '"])
    expect(masker.text(`${lead}banana`)).toBe(`${lead}REDACTED`);
});

test('a short key is not found inside a longer word', () => {
  expect(bearing('abc12').text('xabc12 abc123 \\nabc12')).toBe('xabc12 abc123 \\nREDACTED');
});

test("a route's login is masked as a password, as a pair and as the header that it becomes", () => {
  const masker = new Masker(new KnownCredentials(credentialsInBaseUrl('http://alice:swordfish@a.test/v1')));
  expect(masker.text(`alice:swordfish, Basic ${btoa('alice:swordfish')}, password=swordfish, alice`)).toBe(
    'REDACTED, Basic REDACTED, password=REDACTED, alice',
  );
});

test('of cookies, only what may be a session is looked for', () => {
  const masker = knowing(['cookie', 'tz=America/Los_Angeles; sid=opensesame1; a=Zx81kQ7mP2vL9aB4']);
  expect(masker.text('America/Los_Angeles opensesame1 Zx81kQ7mP2vL9aB4')).toBe('America/Los_Angeles REDACTED REDACTED');
});

test('no number of rotating cookies displaces a key', () => {
  const masker = bearing('Q7zp2W9lm4R8');
  for (let turn = 0; turn < 5000; turn++) masker.known.learn([{ value: `cookie-${turn}-of-many`, isCookie: true }]);
  expect(masker.text('Q7zp2W9lm4R8 cookie-4999-of-many cookie-0-of-many')).toBe('REDACTED REDACTED cookie-0-of-many');
});

test.each([
  ['Q7zp2W9lm4R8vt1Bn6Hc3Jd5', 'It is Q7zp2W9lm4R8vt1Bn6Hc3J', 'It is REDACTED'],
  ['Q7zp2W9lm4R8vt1Bn6Hc3Jd5', 'It is Q7zp2W9l', 'It is Q7zp2W9l'],
  ['our-model-gateway-secret', 'Ask our-model-gateway', 'Ask our-model-gateway'],
])('with the key %s, a text that ends as "%s" becomes "%s"', (key, text, masked) =>
  expect(bearing(key).text(text)).toBe(masked),
);

test('a search does not slow down with the number of credentials that start or end alike', () => {
  const values = Array.from({ length: 8000 }, (_, at) => `Staging-${at}x-Account@2024`);
  const known = new KnownCredentials(
    values.map((value) => ({ value, isCookie: true })),
    values.length - 100,
  );
  const compared = [vi.spyOn(String.prototype, 'endsWith'), vi.spyOn(String.prototype, 'startsWith')];
  const found = [values[0], values[100], values[7999]].map((text) => known.find(text).length > 0);
  const comparisons = compared.flatMap(({ mock }) => mock.calls).length;
  vi.restoreAllMocks();
  expect(found).toEqual([false, true, true]);
  expect(comparisons).toBeLessThan(2000);
  expect(values.slice(100).every((value) => known.isBegunAtEndOf(`a ${value.slice(0, -9)}`))).toBe(true);
});
