import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CREDENTIALS_ONLY, KEY } from '../fixtures/testing/captures';
import { volatileSpans } from '../replay/volatile';
import { indexText } from '../store/search';
import { testStore } from '../store/testing/store';
import { Redactor } from './redactor';

const RUN = 'a1'.repeat(4_000_000);
const redact = (text) => new Redactor({ ...CREDENTIALS_ONLY, homePaths: true }).text(text);

test.each([
  ['an attachment', `{"data":"${RUN}"}`],
  ['a word in a text with a percent sign', `100% ${RUN}%20`],
])('%s of megabytes is kept, and a key after it is found', (_, text) => {
  expect(redact(`${text} ${KEY}`) === `${text} ${redact(KEY)}`).toBe(true);
});

test.each(['ghp_', 'API_KEY=', 'Bearer ', '{"password":"', '€ /home/'])(
  'a run of megabytes after %s is read',
  (lead) => {
    expect(redact(lead + RUN).slice(0, 40)).toContain('REDACTED');
  },
);

test('a run of megabytes is indexed and matched', () => {
  expect(() => indexText(testStore().db, 1, RUN)).not.toThrow();
  expect(volatileSpans(RUN, 'tool')).toEqual([[0, RUN.length]]);
  expect(() => volatileSpans('/a'.repeat(8_000_000), 'tool')).not.toThrow();
});

test('no pattern says X{n,}, for which V8 takes stack with each character, where X{n}X* takes none', () => {
  const sources = ['app', 'fixtures', 'proxy', 'recorder', 'redaction', 'replay', 'store'].flatMap((name) => {
    const folder = join(__dirname, '..', name);
    return readdirSync(folder, { recursive: true }).map((file) => join(folder, file));
  });
  const open = sources.filter((path) => /(?<!\.test)\.ts$/.test(path) && /\{\d+,\}/.test(readFileSync(path, 'utf8')));
  expect(open).toEqual([]);
});
