import { lstatSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../model/settings';
import { Notices } from '../../recorder/notices';
import { switched, withFix } from '../../servers/edits';
import { inForce } from '../../servers/layers';
import { scratchDir } from '../../store/testing/store';
import { parseRuleSet } from '../../user-rules/rule-set';
import { SettingsKeeper } from './keeper';

const RELEASED = readFileSync(join(__dirname, 'samples/version-1.json'), 'utf8');
const GOOD = JSON.parse(RELEASED);

function opened(content, overrides = {}) {
  const dataDir = scratchDir();
  const path = join(dataDir, 'settings.json');
  const save = (next) => writeFileSync(path, typeof next === 'string' ? next : JSON.stringify(next));
  save(content);
  const notices = new Notices({ raised() {}, changed() {}, damaged() {} });
  const applied = [];
  const settings = new SettingsKeeper(dataDir, overrides, notices, async (given) => {
    if (given.upstreamCa) throw new Error('The CA file has gone.');
    applied.push(given);
  });
  const told = () =>
    notices
      .list()
      .map(({ message }) => message)
      .join(' ');
  return { settings, dataDir, path, save, applied, told, text: () => readFileSync(path, 'utf8') };
}

test('the settings of version 1 open whole, and are whole after a change', async () => {
  const { settings, told, text } = opened(RELEASED);
  expect([settings.current, told()]).toEqual([{ ...DEFAULT_SETTINGS, ...GOOD }, '']);
  const profiles = [{ profile: 'ollama', upstream: 'local' }];
  await settings.update({ profiles });
  expect(JSON.parse(text())).toEqual({ ...GOOD, version: 2, profiles });
});

describe('the options of a rule that version 1 had on in several places', () => {
  const rule = 'drop-request-fields';
  const dropping = (upstream, field) => ({ rule, options: { fields: [field] }, upstream });
  const rules = [
    dropping(null, 'store'),
    dropping('early', 'seed'),
    dropping('a.test', 'user'),
    dropping('late', 'n'),
    { rule, options: {}, upstream: 'b.test' },
  ];
  const routes = ['early', 'late'].map((name) => ({ name, url: 'http://a.test' }));
  const fieldsAt = (settings, host, route = null) => inForce(settings, { host, route }).rules[0].options.fields;
  const everyPlace = (settings) => [
    ...['other.test', 'a.test', 'b.test'].map((host) => fieldsAt(settings, host)),
    ...routes.map(({ name }) => fieldsAt(settings, 'a.test', name)),
  ];
  const THEN = [['store'], ['user'], undefined, ['user'], ['n']];

  test('stay as they were, also once the file has been saved in version 2', async () => {
    const { settings, told, text } = opened({ rules, routes });
    expect([everyPlace(settings.current), told()]).toEqual([THEN, '']);
    await settings.update({ intercept: ['c.test'] });
    expect(JSON.parse(text()).version).toBe(2);
    expect(everyPlace(opened(text()).settings.current)).toEqual(THEN);
  });

  test('stay through a toggle, and a fix or a lesson adds only its own', () => {
    const at = { host: 'b.test', route: null };
    const off = switched(opened({ rules, routes }).settings.current, at, { rule, enabled: false });
    const on = switched(off, at, { rule, enabled: true });
    expect(everyPlace(on)).toEqual(THEN);
    expect(fieldsAt(withFix(on, at, dropping(null, 'top_k'), 'a-finding'), 'b.test')).toEqual(['top_k']);
    const learned = [{ id: 'a', upstream: 'b.test', model: null, rules: [dropping(null, 'top_p')] }];
    expect(fieldsAt({ ...on, learned }, 'b.test')).toEqual(['top_p']);
  });

  test('stay in a rule set, and add up in version 2', () => {
    const inSet = (midstreamRules) => fieldsAt(parseRuleSet(JSON.stringify({ midstreamRules, rules })), 'a.test');
    expect([inSet(1), inSet(2)]).toEqual([['user'], ['store', 'user']]);
    expect(fieldsAt(opened({ version: 2, rules }).settings.current, 'a.test')).toEqual(['store', 'user']);
  });
});

test.each([
  [
    { retention: { maxMegabytes: 9, maxDays: '30' } },
    { retention: { maxMegabytes: 9, maxDays: null } },
    'retention.maxDays',
  ],
  [
    { retention: { maxMegabytes: '90000', maxDays: 3 } },
    { retention: { maxMegabytes: null, maxDays: 3 } },
    'maxMegabytes',
  ],
  [{ retention: 'none' }, { retention: { maxMegabytes: null, maxDays: null } }, 'retention'],
  [{ routes: [{ name: 'x', url: 'no url' }, ...GOOD.routes] }, {}, 'routes[0].url'],
  [{ routes: [...GOOD.routes, { name: 'local', url: 'b.test' }] }, {}, 'already is a route'],
  [{ rules: [...GOOD.rules, { rule: 'split-think-tags', upstream: 8080 }] }, {}, 'rules[3].upstream'],
  [{ rules: [...GOOD.rules, { rule: 'drop-images', upsteam: 'local' }] }, {}, 'Did you mean upstream?'],
  [{ formRules: [{ ...GOOD.formRules[0], id: 'bad', at: 'a[' }, ...GOOD.formRules] }, {}, 'is not a path'],
  [
    { servers: [{ upstream: 'a', api: 'chat', auto: true }] },
    { servers: [{ upstream: 'a', api: 'chat' }] },
    'servers[0].auto',
  ],
  [{ servers: [{ upstrem: 'a', api: 'chat' }] }, {}, 'servers[0].upstream'],
  [
    { servers: [{ upstream: '@local', model: 'm', auto: 'off' }] },
    { servers: [{ upstream: 'local', auto: 'off' }] },
    'Did you mean models?',
  ],
  [{ intercept: 'a.test' }, { intercept: [] }, 'intercept'],
  [{ upstrem: 'a.test' }, {}, 'Did you mean upstream?'],
  [
    { rules: [{ rule: 'split-think-tag', upstream: null }] },
    { rules: [{ rule: 'split-think-tag', upstream: null }] },
    'Did you mean',
  ],
])('%j costs only itself, is reported, and stays in the file', async (bad, left, place) => {
  const { settings, told, text } = opened({ ...GOOD, ...bad });
  expect(settings.current).toEqual({ ...DEFAULT_SETTINGS, ...GOOD, ...left });
  expect(settings.redaction()).toEqual(GOOD.redaction);
  await settings.update({ breakpoints: [] });
  expect(told()).toContain(place);
  expect(JSON.parse(text())).toMatchObject(bad);
});

test('a change that replaces a bad value keeps a copy', async () => {
  const content = JSON.stringify({ routes: [{ name: 'x', url: 'no url' }] });
  const { settings, dataDir, told } = opened(content);
  await settings.update({ routes: GOOD.routes });
  const copy = readdirSync(dataDir).find((name) => name !== 'settings.json');
  expect(readFileSync(join(dataDir, copy), 'utf8')).toBe(content);
  expect(told()).toContain(copy);
});

test.each([
  ['{"redaction": {"patterns": ["a", "("]}}', 'not a regular expression'],
  ['{"redaction": {"patterns": "a"}}', 'redaction.patterns'],
  ['{"redaction": {"pattern": ["a"]}}', 'Did you mean patterns?'],
  ['{"redactions": {"patterns": ["a"]}}', 'Did you mean redaction?'],
  ['{"redaction": {"emails": "yes"}}', 'redaction.emails'],
  ['{\n"redaction": {"patterns": ["ACME-\\d+"]}}', /line 2.*backslash twice/],
  ['{"redaction": {"patterns": ["a"]},\n"redaction": {}}', 'gives "redaction" a second time on line 2'],
  ['{"rules": [', 'not JSON'],
  ['{"version": 3}', 'newer Midstream'],
  ['', 'empty'],
])('nothing is exported while the file holds %j', async (content, cause) => {
  const { settings, save, told, text } = opened(content);
  expect(() => settings.redaction()).toThrow(cause);
  expect(text()).toBe(content);
  save(GOOD);
  await settings.reread();
  expect([settings.redaction(), told()]).toEqual([GOOD.redaction, '']);
});

test('a file that cannot be read is not written over, deletes no capture, and leaves what was in force', async () => {
  expect(opened('{').settings.current.retention).toEqual({ maxMegabytes: null, maxDays: null });
  const { settings, save, text, applied } = opened(GOOD);
  save('{"rules": [');
  await expect(settings.update({ intercept: [] })).rejects.toThrow('nothing is saved over it');
  expect(text()).toBe('{"rules": [');
  expect([settings.current, applied.at(-1)]).toMatchObject([GOOD, GOOD]);
});

test('an edit by hand is taken, and outlives the next change with its comments', async () => {
  const { settings, save, text, applied } = opened(GOOD);
  save('{\n  // Ours.\n  "upstream": "localhost:9",\n  "redaction": { "patterns": ["new",] },\n}\n');
  await settings.update({ intercept: ['a.test'] });
  const expected = { upstream: 'http://localhost:9', intercept: ['a.test'], redaction: { patterns: ['new'] } };
  expect([applied.at(-1), opened(text()).settings.current]).toMatchObject([expected, expected]);
  expect(text()).toContain('// Ours.\n  "upstream": "localhost:9"');
});

test('an edit by hand beats the option that hid its value, and no other', async () => {
  const { settings, save } = opened(GOOD, { upstream: 'http://flag.test', intercept: ['flag.test'] });
  save({ ...GOOD, upstream: 'http://hand.test' });
  await settings.reread();
  expect(settings.current).toMatchObject({ upstream: 'http://hand.test', intercept: ['llm.example.com', 'flag.test'] });
});

test('a value that the proxy refuses costs only itself, and stays in the file', async () => {
  const { settings, told, text, applied } = opened({ ...GOOD, upstreamCa: 'gone.pem' });
  await settings.start();
  await settings.update({ intercept: [] });
  await settings.update({ breakpoints: [] });
  expect(applied.at(-1)).toMatchObject({ ...GOOD, intercept: [], breakpoints: [] });
  expect(told()).toContain('The CA file has gone');
  expect(JSON.parse(text()).upstreamCa).toBe('gone.pem');
});

test('a deleted file comes back whole with the next change, and a linked one stays a link', async () => {
  const { settings, path, text } = opened(GOOD);
  rmSync(path);
  await settings.update({ upstream: null });
  expect(JSON.parse(text())).toMatchObject({ ...GOOD, upstream: null });
  const target = opened(GOOD);
  rmSync(path);
  symlinkSync(target.path, path);
  await settings.update({ intercept: [] });
  expect([lstatSync(path).isSymbolicLink(), JSON.parse(target.text()).intercept]).toEqual([true, []]);
});
