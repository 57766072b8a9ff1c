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
  ['hash_password: sha256', 'Run sha256 on it.'],
  ['password: SHA-256', 'Use SHA-256 here.'],
  ['password = base64', 'import base64'],
  ['DEFAULT_MODEL_KEY = "claude-sonnet-4-5"', 'I am claude-sonnet-4-5.'],
  ['CACHE_KEY = "user-profile-v2"', 'GET /user-profile-v2/list'],
])('after %s, "%s" stays', async (named, said) => {
  expect(await exported([captureWith({ request: ask(named), reply: chatEvents(said) })], 'midstream')).toContain(said);
});

test.each([
  ['password', 'hunter22'],
  ['password', 'Winter2024!'],
  ['password', 'winter-2024'],
  ['API_KEY', 'my-dev-secret-2024'],
])('the %s %s goes where it stands bare', async (name, secret) => {
  const capture = captureWith({ request: ask(`${name} = "${secret}"`), reply: chatEvents(`Try ${secret} now`) });
  expect(await exported([capture], 'midstream')).not.toContain(secret);
});

test('a repeat leaves the names of members, models and tools, and the export replays', async () => {
  const name = 'hunter22';
  const parameters = { properties: { [name]: { type: 'string' } }, required: [name] };
  const request = { ...ask(`password: ${name}`), model: name, tools: [{ function: { name, parameters } }] };
  const calling = (value) => JSON.stringify({ name, arguments: JSON.stringify({ [name]: value, name: value }) });
  const url = `/openai/deployments/${name}/chat/completions`;
  const capture = captureWith({ url, request, reply: [calling(name)] });
  const [redacted] = imported(await exported([capture], 'midstream')).captures;
  expect(redacted.request.url).toContain(url);
  expect(JSON.parse(textOf(redacted.request))).toMatchObject({ model: name, tools: request.tools });
  expect(textOf(redacted.response)).toBe(calling('REDACTED_PASSWORD_1'));
  expect(new Matcher([{ capture: redacted, number: 1 }]).match(capture.request)).toBeTruthy();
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
