import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { listLabels } from './labels';
import { listSummaries } from './listing';
import { indexText } from './search';
import { createSession, deleteSession } from './sessions';
import { addSummary, testStore } from './testing/store';

const idsOf = (db, query) => listSummaries(db, query).exchanges.map(({ id }) => id);

test('pages run oldest first from either end, and say whether there is more', () => {
  const { db, session } = testStore();
  for (let count = 0; count < 5; count++) addSummary(db, session);
  const page = (query) => [idsOf(db, query), listSummaries(db, query).more];
  expect(page({})).toEqual([[1, 2, 3, 4, 5], false]);
  expect(page({ limit: 2 })).toEqual([[4, 5], true]);
  expect(page({ before: 3, limit: 2 })).toEqual([[1, 2], false]);
  expect(page({ after: 0, limit: 2 })).toEqual([[1, 2], true]);
  expect(page({ after: 3, limit: 2 })).toEqual([[4, 5], false]);
});

describe('filters', () => {
  function filled() {
    const { db, session } = testStore();
    const other = createSession(db, 'other', 'run').id;
    addSummary(db, session, { model: 'qwen', conversation: 1, tools: ['read', 'write'] });
    addSummary(db, session, { model: 'qwen', conversation: 1, status: 429, changes: [{ rule: 'split' }] });
    addSummary(db, other, { url: 'https://b.test:8443/', api: 'anthropic', error: { message: 'inside a 200' } });
    addSummary(db, other, { model: 'qwen', tools: ['read'], findings: [{ id: 'no-finish', severity: 'warning' }] });
    for (const id of [1, 2, 4]) indexText(db, id, 'needle');
    return { db, other };
  }

  test.each([
    [{ model: 'qwen' }, [1, 2, 4]],
    [{ model: 'unseen' }, []],
    [{ host: 'b.test:8443' }, [3]],
    [{ api: 'anthropic' }, [3]],
    [{ status: '429' }, [2]],
    [{ status: '2xx' }, [1, 3, 4]],
    [{ status: 'failed' }, [2, 3]],
    [{ tool: 'read' }, [1, 4]],
    [{ finding: 'no-finish' }, [4]],
    [{ finding: 'warning' }, [4]],
    [{ finding: 'error' }, []],
    [{ rule: 'split' }, [2]],
    [{ conversation: 1 }, [1, 2]],
    [{ session: 2 }, [3, 4]],
    [{ session: 2, model: 'qwen' }, [4]],
    [{ tool: 'write', session: 1, model: 'qwen' }, [1]],
    [{ text: 'needle', conversation: 1, session: 1, status: '2xx' }, [1]],
    [{ text: ' ', model: '' }, [1, 2, 3, 4]],
  ])('%j', (filter, ids) => {
    expect(idsOf(filled().db, { filter })).toEqual(ids);
  });

  test('values, their counts and words go with their exchanges', () => {
    const { db, other } = filled();
    const tools = () => listLabels(db, 'tool').map(({ value, uses }) => `${value} ${uses}`);
    expect(tools()).toEqual(['read 2', 'write 1']);
    deleteSession(db, other);
    expect(tools()).toEqual(['read 1', 'write 1']);
    expect(listLabels(db, 'finding')).toEqual([]);
    expect(db.column("SELECT rowid FROM words WHERE words MATCH 'needle'")).toEqual([1, 2]);
  });
});

describe('search', () => {
  function searcher() {
    const { db, session } = testStore();
    const texts = ['Call read_file on src/main.ts', 'The file was read, near the Café', '请读取配置文件', 'NOT a OR b'];
    for (const text of texts) indexText(db, addSummary(db, session), text);
    const code = 'apply_patch calls readConfigFile, then HTTPServer and utf8Decode in 𠮷野家';
    indexText(db, addSummary(db, session), code, ['call_Xk29fQ7mZp', 'toolu_01AbCdEf']);
    return (text) => idsOf(db, { filter: { text } });
  }

  test.each([
    ['FILE read', [1, 2, 5]],
    ['read_file', [1]],
    ['"was read"', [2]],
    ['"read was"', []],
    ['src/main.ts', [1]],
    ['cafe', [2]],
    ['nea', [2]],
    ['配置', [3]],
    ['置配', []],
    ['NOT OR', [4]],
    ['text:file', []],
    ['***', []],
    ['patch', [5]],
    ['applyPatch', [5]],
    ['config then', [5]],
    ['readconfigfile', [5]],
    ['ConfigFi', [5]],
    ['read_config', [5]],
    ['server decode', [5]],
    ['"file http"', []],
    ['onfig', []],
    ['野家', [5]],
    ['call_Xk29fQ7mZp', [5]],
    ['29fq7', [5]],
    ['"01AbCd" patch', [5]],
    ['9fq7', []],
    ['Zptoo', []],
  ])('%s', (text, ids) => {
    expect(searcher()(text)).toEqual(ids);
  });

  test('nothing that can be typed is a syntax error', () => {
    const search = searcher();
    const unit = fc.constantFrom(...'"\'*^():-+ {}\0\\aé文', 'NEAR', 'AND', '\ud800');
    fc.assert(fc.property(fc.string({ unit }), (text) => Array.isArray(search(text))));
  });
});
