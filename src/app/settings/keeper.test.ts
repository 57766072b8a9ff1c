import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../model/settings';
import { scratchDir } from '../../store/testing/store';
import { masked } from './credentials';
import { SettingsKeeper } from './keeper';

const on = (rule, options?) => ({ rule, upstream: null, ...(options && { options }) });

function keeper(dataDir = scratchDir(), overrides = {}) {
  const notices = { raise: vi.fn(), dismiss: vi.fn() };
  const apply = vi.fn(async ({ upstreamCa }) => {
    if (upstreamCa) throw new Error('Refused by the proxy.');
  });
  const settings = new SettingsKeeper(dataDir, overrides, notices, apply);
  return { settings, notices, apply, dataDir, remembered: () => keeper(dataDir).settings.current };
}

test('options show as on and are not remembered, while toggles beside them are', async () => {
  const overrides = { rules: [on('flag')], upstream: 'http://flag.test', intercept: ['flag.test'] };
  const { settings, remembered } = keeper(undefined, overrides);
  const { rules, upstream, intercept } = settings.current;
  await settings.update({ rules: [...rules, on('toggle')], upstream, intercept: [...intercept, 'mine.test'] });
  expect(settings.current).toMatchObject({ rules: [on('toggle'), on('flag')], upstream: 'http://flag.test' });
  expect(remembered()).toMatchObject({ rules: [on('toggle')], upstream: null, intercept: ['mine.test'] });
});

test('an option can be switched off or changed, and the change is remembered', async () => {
  const { settings, remembered } = keeper(undefined, { rules: [on('a'), on('b')], upstream: 'http://flag.test' });
  const patch = { rules: [on('b', { to: 'x' })], upstream: 'http://mine.test' };
  await settings.update(patch);
  expect(settings.current).toMatchObject(patch);
  expect(remembered()).toMatchObject(patch);
});

test('a saved rule that an option hides comes back afterwards', async () => {
  const first = keeper();
  await first.settings.update({ rules: [on('a', { to: 'saved' })] });
  const { settings, remembered } = keeper(first.dataDir, { rules: [on('a', { to: 'flag' })] });
  expect(settings.current.rules).toEqual([on('a', { to: 'flag' })]);
  await settings.update({ rules: settings.current.rules });
  expect(remembered().rules).toEqual([on('a', { to: 'saved' })]);
});

test("an option's list adds to the saved one, and an option with no values keeps those saved", async () => {
  const first = keeper();
  await first.settings.update({ rules: [on('a', { fields: ['store'] }), on('b', { to: 'saved' })] });
  const { settings } = keeper(first.dataDir, { rules: [on('a', { fields: ['seed'] }), on('b')] });
  expect(settings.current.rules).toEqual([on('a', { fields: ['store', 'seed'] }), on('b', { to: 'saved' })]);
});

test('changes made at once all count, except one that the proxy refuses', async () => {
  const { settings, remembered } = keeper();
  const toggle = (rule) => settings.change(({ rules }) => ({ rules: [...rules, on(rule)] }));
  const results = await Promise.allSettled([toggle('a'), settings.update({ upstreamCa: 'gone.pem' }), toggle('b')]);
  expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(settings.current).toEqual({ ...DEFAULT_SETTINGS, rules: [on('a'), on('b')] });
  expect(remembered()).toEqual(settings.current);
});

test.each([
  [{ upstream: 'local host' }, /^Give an address such as/],
  [{ routes: [{ name: 'a/b', url: 'http://a.test' }] }, /^A name has only letters/],
  [{ routes: [1, 2].map(() => ({ name: 'a', url: 'http://a.test' })) }, /^There already is a route called a/],
  [{ retention: { maxMegabytes: 0, maxDays: null } }, /^A limit is a number above zero/],
  [{ redaction: { homePaths: true, emails: true, patterns: ['('] } }, 'not a regular expression'],
  [{ servers: [{ upstream: 'a', keyVariable: 'gsk_Ab12' }] }, /^Give the name of a variable/],
  [{ upstrem: null }, 'upstrem'],
])('refuses %j', async (patch, message) => {
  const { settings, apply } = keeper();
  await expect(settings.update(patch)).rejects.toThrow(message);
  expect(apply).not.toHaveBeenCalled();
});

test('a file saved by an editor is read, and its unknown fields are kept', async () => {
  const dataDir = scratchDir();
  const path = join(dataDir, 'settings.json');
  writeFileSync(path, '\ufeff{"intercept": ["a.test"],\r\n"future": 1}', 'utf16le');
  await keeper(dataDir).settings.update({ upstream: 'http://[::1]:8080/v1' });
  expect(JSON.parse(readFileSync(path, 'utf8'))).toMatchObject({ intercept: ['a.test'], future: 1 });
});

const SECRET = {
  upstream: 'https://one.test/v1?key=s3cret&api-version=1',
  upstreamProxy: 'http://ann:s3cret word@proxy.test:3128',
  routes: [
    { name: 'a', url: 'https://two.test/?key=s3cret-a' },
    { name: 'b', url: 'https://two.test/?key=s3cret-b' },
  ],
};

test('credentials in addresses reach the proxy and a replacing recorder, but neither the disk nor the page', async () => {
  const { settings, apply, dataDir, remembered } = keeper();
  await settings.update(SECRET);
  expect(apply).toHaveBeenLastCalledWith(expect.objectContaining(SECRET));
  expect(keeper(dataDir, settings.overrides).settings.current).toMatchObject(SECRET);
  expect(JSON.stringify(masked(settings.current))).not.toContain('s3cret');
  expect(readFileSync(join(dataDir, 'settings.json'), 'utf8')).not.toContain('s3cret');
  expect(remembered()).toMatchObject({
    upstream: 'https://one.test/v1?api-version=1',
    upstreamProxy: 'http://proxy.test:3128',
    routes: [{ url: 'https://two.test/' }, { url: 'https://two.test/' }],
  });
});

test('a masked address keeps its credential when it is sent back or its route is renamed, and never takes it elsewhere', async () => {
  const { settings, dataDir } = keeper();
  await settings.update(SECRET);
  const shown = masked(settings.current);
  await settings.update({ ...shown, routes: [shown.routes[0], { ...shown.routes[1], name: 'c' }] });
  expect(settings.current).toMatchObject({ ...SECRET, routes: [SECRET.routes[0], { ...SECRET.routes[1], name: 'c' }] });
  expect(readFileSync(join(dataDir, 'settings.json'), 'utf8')).not.toContain('s3cret');
  await expect(settings.update({ upstreamProxy: 'http://REDACTED@other.test' })).rejects.toThrow('type its password');
  await settings.update({ routes: [], upstream: null });
  expect(settings.current).toMatchObject({ routes: [], upstream: null });
});

test('a credential that the user wrote into the file stays there', async () => {
  const dataDir = scratchDir();
  writeFileSync(join(dataDir, 'settings.json'), JSON.stringify(SECRET));
  const { settings, remembered } = keeper(dataDir);
  await settings.update({ ...masked(settings.current), intercept: ['x.test'] });
  expect(remembered()).toMatchObject(SECRET);
});

const ROUTED = {
  routes: [{ name: 'a', url: 'localhost:1' }],
  rules: [{ rule: 'split-think-tags', upstream: 'a' }],
  profiles: [{ profile: 'ollama', upstream: 'a' }],
  servers: [{ upstream: 'a', api: 'chat', keyVariable: 'KEY' }],
  learned: [{ id: '1', upstream: 'a', api: 'chat', refusal: { exchange: 1, status: 404, words: '', at: 1 } }],
};

test("a removed route's layers do not come back for a later route of its name, but an undo restores them", async () => {
  const { settings, remembered } = keeper();
  const before = await settings.update(ROUTED);
  await settings.undo(await settings.change(() => ({ routes: [] })));
  expect(settings.current).toEqual(before);
  await settings.update({ routes: [] });
  await settings.update({ routes: ROUTED.routes });
  expect(remembered()).toEqual({ ...DEFAULT_SETTINGS, routes: [{ name: 'a', url: 'http://localhost:1' }] });
});

test('a renamed route keeps its layers, and one that is pointed elsewhere forgets its lessons and its key', async () => {
  const { settings } = keeper();
  await settings.update(ROUTED);
  const renamed = await settings.update({ routes: [{ name: 'b', url: 'localhost:1' }] });
  expect([renamed.rules, renamed.learned]).toMatchObject([[{ upstream: 'b' }], [{ upstream: 'b' }]]);
  const moved = await settings.update({ routes: [{ name: 'b', url: 'other.test' }] });
  expect([moved.servers, moved.learned]).toEqual([[{ upstream: 'b', api: 'chat' }], []]);
});

test('an undo leaves later changes, refuses when they are in its way, and gives an option back unsaved', async () => {
  const { settings, remembered } = keeper(undefined, { servers: [{ upstream: null, auto: 'lossy' }] });
  const first = await settings.change(() => ({ rules: [on('a')], servers: [{ upstream: null, auto: 'off' }] }));
  const second = await settings.change(({ rules }) => ({ rules: [...rules, on('b')] }));
  await settings.undo(first);
  expect(settings.current).toMatchObject({ rules: [on('b')], servers: [{ auto: 'lossy' }] });
  expect(remembered().servers).toEqual([]);
  await settings.update({ rules: [on('b', { to: 'x' })] });
  await expect(settings.undo(second)).rejects.toThrow('changed again since');
});

test("a server's option is not saved with a change beside it", async () => {
  const { settings, remembered } = keeper(undefined, { servers: [{ upstream: 'a:1', api: 'chat' }] });
  await settings.update({ servers: [{ upstream: 'a:1', api: 'chat', auto: 'lossless' }] });
  expect(remembered().servers).toEqual([{ upstream: 'a:1', auto: 'lossless' }]);
});
