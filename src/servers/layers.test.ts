import { expect, test } from 'vitest';
import { mappedModel, parseModelMapping } from '../model/model-map';
import { correctPathFix, mapModelFix, translateFix } from '../model/server-fix';
import { DEFAULT_SETTINGS } from '../model/settings';
import { switched, withChoices, withFix, withLearned, withProfile } from './edits';
import { fixHolds } from './fix-holds';
import { inForce } from './layers';
import { correctedPath } from './paths';

const HOST = '127.0.0.1:8080';
const here = { host: HOST, route: null };
const routed = { host: HOST, route: 'local' };
const everywhere = { host: null, route: null };
const elsewhere = { host: 'other.test', route: null };

const RENAME = 'rename-history-reasoning';
const drop = (...fields) => ({ rule: 'drop-request-fields', options: { fields } });
const on = (settings, rule, where = here, model?) =>
  inForce(settings, where, model).rules.find((each) => each.rule === rule);
const lesson = (id, more) => ({ id, upstream: HOST, model: null, rules: [], refusal: {}, ...more });

test('each layer beats the one below, and says so', () => {
  let settings = switched(DEFAULT_SETTINGS, everywhere, { rule: RENAME, enabled: true, options: { to: 'content' } });
  expect(on(settings, RENAME).options).toEqual({ to: 'content' });
  settings = withProfile(settings, 'ollama', HOST, true);
  expect(on(settings, RENAME).options).toMatchObject({ to: 'reasoning' });
  settings = withLearned(settings, lesson('a', { rules: [{ rule: RENAME, options: { to: 'reasoning_content' } }] }));
  expect(on(settings, RENAME).options).toMatchObject({ to: 'reasoning_content' });
  settings = withFix(settings, here, { rule: RENAME, options: { to: 'content' } }, 'found');
  expect(on(settings, RENAME).options).toMatchObject({ to: 'content' });
  expect(on(settings, RENAME).why.map(({ layer }) => layer)).toEqual(['own', 'profile', 'learned', 'fix']);
  expect(on(settings, RENAME, elsewhere).why).toEqual([{ layer: 'own', upstream: null }]);
});

test('profiles come and go without touching a fix, a rule or each other', () => {
  const before = withProfile(withFix(DEFAULT_SETTINGS, here, drop('mine'), 'found'), 'mistral', HOST, true);
  const both = withProfile(before, 'groq', HOST, true);
  expect(on(both, 'drop-request-fields').options.fields).toEqual(expect.arrayContaining(['mine', 'chat:logit_bias']));
  expect(inForce(withProfile(both, 'groq', HOST, false), here)).toEqual(inForce(before, here));
});

test("a fix widens a profile's line that is for one API only", () => {
  const fix = { rule: 'developer-to-system' };
  const profiled = withProfile(DEFAULT_SETTINGS, 'deepseek', HOST, true);
  expect(on(profiled, fix.rule).scope).toEqual({ apis: ['chat'] });
  expect(fixHolds(fix, inForce(profiled, here))).toBe(false);
  const fixed = withFix(profiled, here, fix, 'developer-role');
  expect(on(fixed, fix.rule).scope).toBeUndefined();
  expect(fixHolds(fix, inForce(fixed, here))).toBe(true);
  const onBelow = switched(profiled, everywhere, { ...fix, enabled: true });
  expect(on(onBelow, fix.rule).scope).toBeUndefined();
});

test("the user's options leave a scope as it is, whether or not a fix has lifted it", () => {
  const edit = { rule: 'system-to-user', enabled: true, options: { which: 'after-model' } };
  const profiled = withProfile(DEFAULT_SETTINGS, 'sglang', HOST, true);
  expect(on(switched(profiled, here, edit), edit.rule).scope).toEqual({ apis: ['chat'] });
  const fixed = withFix(profiled, here, { rule: edit.rule }, 'found');
  expect(on(switched(fixed, here, edit), edit.rule).scope).toBeUndefined();
});

test("a fix on a route adds to the route's options and its host's, and stays on the route", () => {
  let settings = switched(DEFAULT_SETTINGS, here, { ...drop('a'), enabled: true });
  settings = switched(settings, routed, { ...drop('b'), enabled: true });
  settings = withFix(settings, routed, drop('c'), 'found');
  expect(on(settings, 'drop-request-fields', routed).options).toEqual({ fields: ['a', 'b', 'c'] });
  expect(on(settings, 'drop-request-fields').options).toEqual({ fields: ['a'] });
});

test('a rule that is switched off keeps its options, and can be off for one server only', () => {
  const { rule } = drop();
  const own = switched(DEFAULT_SETTINGS, everywhere, { ...drop('a'), enabled: true });
  const off = switched(own, everywhere, { rule, enabled: false });
  expect(on(off, rule)).toBeUndefined();
  expect(switched(off, everywhere, { rule, enabled: true })).toEqual(own);
  const except = switched(own, here, { rule, enabled: false });
  expect([on(except, rule), on(except, rule, elsewhere)?.rule]).toEqual([undefined, rule]);
  expect(switched(except, here, { rule, enabled: true })).toEqual(own);
});

test('what was learned for a model counts for the name that the server gets', () => {
  let settings = withLearned(DEFAULT_SETTINGS, lesson('a', { model: 'qwen', api: 'chat', rules: [drop('store')] }));
  settings = withChoices(settings, 'localhost:8080', { models: [{ from: 'gpt-*', to: 'qwen' }] });
  expect(inForce(settings, here, 'gpt-5')).toMatchObject({ model: 'qwen', api: 'chat', rules: [drop('store')] });
  expect(inForce(settings, here, 'llama')).toMatchObject({ model: 'llama', api: null, rules: [] });
  expect(inForce(settings, here)).toMatchObject({ variesByModel: true, rules: [] });
  expect(inForce(withChoices(settings, HOST, { api: 'client' }), here, 'qwen').api).toBeNull();
  expect(withLearned(settings, { ...settings.learned[0], id: 'b' })).toEqual(settings);
});

test("a run's options come above the rest, and a key is never taken from everywhere", () => {
  const settings = withChoices(withChoices(DEFAULT_SETTINGS, HOST, { api: 'chat' }), null, { keyVariable: 'KEY' });
  expect(inForce(settings, here, null, { api: 'gemini', auto: 'lossy' })).toMatchObject({
    api: 'gemini',
    auto: 'lossy',
    keyVariable: null,
  });
});

test.each([translateFix('chat'), translateFix('chat', 'm'), mapModelFix({ from: 'm', to: 'n' }), drop('a')])(
  'the fix %j holds once it is applied, and only there',
  (step) => {
    const fixed = withFix(DEFAULT_SETTINGS, here, step, 'found');
    const states = [inForce(DEFAULT_SETTINGS, here, 'm'), inForce(fixed, here, 'm'), inForce(fixed, elsewhere, 'm')];
    expect(states.map((now) => fixHolds(step, now))).toEqual([false, true, false]);
  },
);

test.each([
  [{ from: '', to: '/v1' }, '/chat/completions?a=1', '/v1/chat/completions?a=1'],
  [{ from: '', to: '/v1' }, '/v1/chat/completions', '/v1/chat/completions'],
  [{ from: '/v1/v1', to: '/v1' }, '/v1/v1/models', '/v1/models'],
  [{ from: '/v1', to: '' }, '/v1beta/models', '/v1beta/models'],
  [{ from: '', to: '/v1', api: 'chat' }, '/chat/completions', '/v1/chat/completions'],
  [{ from: '', to: '/v1', api: 'chat' }, '/api/v0/chat/completions', '/api/v0/chat/completions'],
  [{ from: '/v1/chat/completions', to: '/v1', api: 'chat' }, '/v1/chat/completions', '/v1/chat/completions'],
  [{ from: '', to: '/v1', api: 'ollama' }, '/chat/completions', '/chat/completions'],
])('the correction %j makes %s into %s', (correction, path, expected) => {
  const { paths } = inForce(withFix(DEFAULT_SETTINGS, here, correctPathFix(correction), 'found'), here);
  expect(correctedPath(path, 'chat', paths)).toBe(expected);
});

test.each([
  [['big', 'claude-*haiku*=small'], 'claude-3-haiku-1', 'small'],
  [['big', 'claude-*haiku*=small'], 'gpt-5', 'big'],
  [['gpt-*=a', 'gpt-5=b'], 'gpt-5', 'b'],
  [['*=openai/*'], 'gpt-5', 'openai/gpt-5'],
  [['a.b=c', 'ab*ba=d'], 'aba', 'aba'],
  [['hf.co/x/y:Q4_K_M'], 'any', 'hf.co/x/y:Q4_K_M'],
])('the map %j sends %s to %s', (typed, asked, sent) => {
  expect(mappedModel(typed.map(parseModelMapping), asked)).toBe(sent);
});

test.each(['', '=b', 'a=', 'qwen*', 'a=b*'])('the mapping "%s" is refused', (typed) => {
  expect(() => parseModelMapping(typed)).toThrow();
});

test('a rule that was tried and switched off holds back no later profile or lesson, and lends them no option', () => {
  const tried = switched(DEFAULT_SETTINGS, here, { rule: RENAME, enabled: true, options: { to: 'content' } });
  const off = switched(tried, here, { rule: RENAME, enabled: false });
  expect(inForce(off, here)).toMatchObject({ rules: [], off: [] });
  const later = withLearned(off, lesson('a', { rules: [{ rule: RENAME, options: { to: 'reasoning' } }] }));
  expect(on(later, RENAME).options).toEqual({ to: 'reasoning' });
  const vetoed = switched(later, here, { rule: RENAME, enabled: false });
  expect(inForce(vetoed, here)).toMatchObject({ rules: [], off: [{ rule: RENAME, options: { to: 'reasoning' } }] });
});
