import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { ANSWER_CHARACTERS } from '../../src/mcp/answer';
import { BIN, serve } from '../support/midstream';
import { chatStream, modelServer, post } from '../support/model-server';

const KEY = `sk-proj-${'Zx81Qm4TbV'.repeat(5)}`;

let engine;
beforeAll(async () => {
  const pieces = ['<think>the key is ', KEY.slice(0, 10), KEY.slice(10), '</think>', 'word '.repeat(50_000)];
  const server = await modelServer(() => chatStream(...pieces.map((content) => ({ content }))));
  engine = await serve({ upstream: server.url });
  await post(`${engine.proxy}/v1/chat/completions`, {
    model: 'm',
    stream: true,
    messages: [{ role: 'user', content: `zebra ${KEY}` }],
  });
});
afterAll(() => engine.stop());

async function connect(...flags) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp', '--data-dir', engine.dataDir, ...flags] }),
  );
  onTestFinished(() => client.close());
  const call = (name, input = {}) => client.callTool({ name, arguments: input });
  return { client, call, text: async (name, input) => (await call(name, input)).content[0].text };
}

it('searches, reads and previews, in bounded and redacted answers', async () => {
  const { text } = await connect();
  expect(JSON.parse(await text('search_exchanges', { text: 'zebra' })).exchanges).toMatchObject([{ id: 1 }]);
  expect(JSON.parse(await text('search_exchanges', { text: 'giraffe' })).exchanges).toEqual([]);
  expect(JSON.parse(await text('preview_rule', { rule: 'split-think-tags' })).changed).toMatchObject([{ id: 1 }]);
  for (const [name, input, holds] of [
    ['get_exchange', { id: 1 }, 'split-think-tags'],
    ['get_request', { id: 1 }, 'zebra'],
    ['read_block', { id: 1, index: 0, offset: 12 }, 'word word'],
    ['preview_rule', { id: 1, rule: 'split-think-tags' }, 'reasoning_content'],
  ]) {
    const answer = await text(name, input);
    expect(answer).toContain(holds);
    expect(answer).not.toContain(KEY.slice(10, 30));
    expect(answer.length).toBeLessThanOrEqual(ANSWER_CHARACTERS);
  }
});

it('reports an unknown exchange as an error', async () => {
  expect(await (await connect()).call('get_exchange', { id: 99 })).toMatchObject({ isError: true });
});

it('changes rules only with the flag', async () => {
  const enabled = async () => (await engine.json('rules')).filter((rule) => rule.enabled).map(({ id }) => id);
  expect(await (await connect()).call('fix_exchange', { id: 1 })).toMatchObject({ isError: true });
  expect(await enabled()).toEqual([]);
  await (await connect('--allow-changes')).call('fix_exchange', { id: 1 });
  expect(await enabled()).toEqual(['split-think-tags']);
});
