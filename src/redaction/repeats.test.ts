import { expect, test } from 'vitest';
import { ask, captureWith, chatEvents, exported, imported, textOf, turns } from '../fixtures/testing/captures';
import { testRecorder } from '../recorder/testing/recorder';
import { Matcher } from '../replay/matcher';

const SECRET = 'Hh7Gg6Ff5Ee4Dd3Cc2Bb1Aa0';
const ORGANISATION = 'org-Ab3dE6gH9jK2mN5pQ8sT1vW4';
const naming = () => captureWith({ request: ask(`STRIPE_API_KEY=${SECRET}`) });
const repeating = () =>
  captureWith({ request: ask(`Is ${SECRET} mine?`), reply: chatEvents(SECRET.slice(0, 9), SECRET.slice(9)) });

test.each([
  ['in its own reply', [{ ...repeating(), request: naming().request }]],
  ['in a later exchange', [naming(), repeating()]],
  ['in an earlier exchange', [repeating(), ...turns(3), naming()]],
])('a secret that was told by its name goes where it stands bare %s, and the export replays', async (_, captures) => {
  const text = await exported(captures, 'midstream');
  expect(text).not.toContain(SECRET.slice(9));
  expect(new Set(text.match(/REDACTED_\w+/g)).size).toBe(1);
  const matcher = new Matcher(imported(text).captures.map((capture, at) => ({ capture, number: at + 1 })));
  expect(captures.map(({ request }) => matcher.match(request)?.recorded.number)).toEqual(
    captures.map((_, at) => at + 1),
  );
});

test("an organisation's id goes from a body once a header has named it", async () => {
  const replyHeaders = [['openai-organization', ORGANISATION]];
  const text = await exported(
    [captureWith({ reply: [`Limit reached in ${ORGANISATION}.`], replyHeaders })],
    'midstream',
  );
  expect(textOf(imported(text).captures[0].response)).toBe('Limit reached in REDACTED_IDENTITY_1.');
});

test.each([
  ['postgres://app:postgres@db', 'Start postgres first.'],
  ['check(password=password2)', 'password2 = input()'],
  ['{"password":"tool_calls"}', 'Look at tool_calls.'],
  ['DB_PASSWORD=abc123', 'Commit 9abc1234 did it.'],
])('after %s, "%s" stays', async (named, said) => {
  expect(await exported([captureWith({ request: ask(named), reply: chatEvents(said) })], 'midstream')).toContain(said);
});

test('an import loses a secret that only a later entry names', async () => {
  const exchanges = [repeating(), naming()].map(({ request }) => ({
    request: { method: 'POST', url: request.url, headers: [], body: { text: textOf(request) } },
  }));
  const base64 = btoa(JSON.stringify({ format: 'midstream-fixture', version: 2, exchanges }));
  const { service } = testRecorder();
  await service.importFile({ name: 'a.midstream', base64 });
  expect((await service.getExchange({ id: 1 })).asked).toMatch(/^Is REDACTED_KEY_\w+ mine\?$/);
});
