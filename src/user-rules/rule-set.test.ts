import { expect, test } from 'vitest';
import { formatRuleSet, parseRuleSet } from './rule-set';

const parsed = (members) => parseRuleSet(JSON.stringify({ midstreamRules: 2, ...members }));
const FORM = { id: 'mine', leg: 'request', target: 'body', at: 'user', action: 'set' };

test.each([
  [{ rules: [{ rule: 'drop-images', upsteam: 'a:1' }] }, 'upstream'],
  [{ rules: [{ rule: 'drop-images', server: 'a:1' }] }, 'upstream'],
  [{ rules: [{ rule: 'drop-images', Enabled: false }] }, 'enabled'],
  [{ rules: [{ rule: 'drop-request-fields', option: { fields: ['a'] } }] }, 'options'],
  [{ profiles: [{ profile: 'ollama', route: 'local' }] }, 'upstream'],
  [{ profile: [{ profile: 'ollama' }] }, 'profiles'],
  [{ form_rules: [FORM] }, 'formRules'],
  [{ formRules: [{ ...FORM, vaule: 1 }] }, 'value'],
])('a misspelt member is refused: %j', (members, meant) => {
  expect(() => parsed(members)).toThrow(`Did you mean ${meant}?`);
});

test("the user's own members, and a step pasted from a finding's fix, are read past", () => {
  const rule = { rule: 'drop-images', lossy: true, comment: 'It has no vision', '//': 'Since March' };
  const set = parsed({ $schema: 'x', name: 'Ours', description: 'For the team', rules: [rule] });
  expect(set.rules).toEqual([{ rule: 'drop-images', upstream: null }]);
});

test.each([
  ['api_key', 'Q7zp2W9lm4R8vt1Bn6Hc3Jd5', 'REDACTED'],
  ['extra_body', { api_key: 'Q7zp2W9lm4R8vt1Bn6Hc3Jd5', top_k: 3 }, { api_key: 'REDACTED', top_k: 3 }],
  ['chat_template_kwargs.eos_token', '<|im_end|>', '<|im_end|>'],
  ['prompt_cache_key', 'Q7zp2W9lm4R8vt1Bn6Hc3Jd5', 'Q7zp2W9lm4R8vt1Bn6Hc3Jd5'],
])('a form rule that sets %s to %j is exported with %j', (at, value, exported) => {
  const text = formatRuleSet(parsed({ formRules: [{ ...FORM, at, value }] }));
  expect(parseRuleSet(text).formRules).toMatchObject([{ at, value: exported }]);
});
