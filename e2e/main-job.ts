import { expect, type Page } from '@playwright/test';
import OpenAI from 'openai';
import { remoteService } from '../src/service/service';
import { openByKey, saved } from './support/dialogs';
import { commandsIn } from './support/midstream';
import { chatStream, modelServer } from './support/model-server';
import { blocks, button, gate, rows, ruleSwitch, showView } from './support/window';

const call = {
  index: 0,
  id: 'call_1',
  type: 'function',
  function: { name: 'read', arguments: '{"path":"notes.txt"}' },
};

/**
 * What Midstream is for, from an empty window to an export: the official SDK streams through the proxy, a rule is
 * switched on by a click, and the next request arrives changed. `page` already shows the engine's window, and
 * `save` presses a button and gives the file that it saved.
 */
export async function mainJob(page: Page, engine: { proxy: string; ui: string }, save = saved) {
  const ending = gate();
  const server = await modelServer(async function* (body) {
    if (body.includes('Buy milk')) return yield* chatStream({ content: 'They say to buy milk.' });
    const stream = chatStream(
      { reasoning: 'The notes will say.' },
      { content: 'Reading them.' },
      { tool_calls: [call] },
    );
    yield* stream.slice(0, 2);
    await ending.opened;
    yield* stream.slice(2);
  });
  await remoteService(engine.ui).updateSettings({ upstream: server.url });
  const openai = new OpenAI({ baseURL: new URL('/v1', engine.proxy).href, apiKey: 'sk-dummy-main-job', maxRetries: 0 });
  const ask = (messages) => openai.chat.completions.stream({ model: 'm', messages }).finalMessage();
  await expect(page.getByText('midstream run -- codex')).toBeVisible();

  const question = { role: 'user', content: 'What do my notes say?' };
  const firstReply = ask([question]);
  await expect(blocks(page)).toHaveText([/^0Reasoning.*The notes will say\./, /^1Text.*Reading them\./]);
  await expect(rows(page)).toHaveText([/^live/]);
  ending.open();
  const { content, tool_calls } = await firstReply;
  await expect(blocks(page).nth(2)).toHaveText(/^2Tool callread.*notes\.txt/s);
  await expect(rows(page)).toHaveText([/^200/]);

  const rule = ruleSwitch(page, 'rename-history-reasoning');

  await page.getByRole('searchbox', { name: 'Search rules' }).fill('rename-history');
  await rule.click();

  await expect(rule).toBeChecked();

  const earlier = { role: 'assistant', content, tool_calls, reasoning: 'The notes will say.' };
  await ask([question, earlier, { role: 'tool', tool_call_id: call.id, content: 'Buy milk' }]);
  const arrived = JSON.parse(server.received[1].body).messages[1];
  expect(arrived.reasoning_content).toBe('The notes will say.');
  expect(arrived).not.toHaveProperty('reasoning');
  await expect(blocks(page)).toHaveText([/They say to buy milk\./]);
  await showView(page, 'Changes');
  await expect(page.getByRole('list', { name: 'Rules that changed it' })).toContainText('rename-history-reasoning');
  await expect(page.locator('.diff-removed')).toContainText('"reasoning":');
  await expect(page.locator('.diff-added')).toContainText('"reasoning_content":');

  const { path: file, text: exported } = await save(button(await openByKey(page, 'e', 'Export'), 'Save'));
  expect(exported).not.toContain('sk-dummy-main-job');
  const copy = commandsIn();
  await copy.json('import', file);
  const [first, second] = await copy.json('show', ...(await copy.json('list')).map(({ id }) => String(id)));
  expect(first.blocks.map(({ kind }) => kind)).toEqual(['reasoning', 'text', 'tool_call']);
  expect(second.changes).toMatchObject([{ rule: 'rename-history-reasoning' }]);
  server.close();
}
