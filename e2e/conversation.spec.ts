import { setTimeout as sleep } from 'node:timers/promises';
import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/axe';
import { chatChunk, chatStream, sse } from './support/model-server';
import { button, rows, showView, test, user } from './support/window';

const call = (id: string, path: string) => ({
  id,
  type: 'function',
  function: { name: 'read', arguments: JSON.stringify({ path }) },
});
const calling = (id: string, path: string, more = {}) => ({ role: 'assistant', tool_calls: [call(id, path)], ...more });
const result = (id: string, content: string) => ({ role: 'tool', tool_call_id: id, content });
const tools = (...names: string[]) => ({ tools: names.map((name) => ({ type: 'function', function: { name } })) });
const turn = (page: Page, number: number) => page.getByRole('article', { name: `Turn ${number}`, exact: true });

/** A reasoned call and its answer. `echo` is what the client sends back besides the call. */
async function toolLoop(app, echo: object, answer = 'It is 8080.') {
  app.answer = () =>
    chatStream(
      { reasoning_content: 'The config will say.' },
      { tool_calls: [{ index: 0, ...call('c1', 'app.toml') }] },
    );
  await app.chat('Which port?');
  app.answer = () => chatStream({ content: answer });
  await app.chat([user('Which port?'), calling('c1', 'app.toml', echo), result('c1', 'port = 8080')]);
}

async function open(page: Page, app, row: number, view: string) {
  await page.goto(app.ui);
  await rows(page).nth(row).click();
  await showView(page, view);
}

test('the transcript shows each thing once, pairs a call with its result, and grows live', async ({ page, app }) => {
  const echo = { reasoning_content: 'The config will say.' };
  await toolLoop(app, echo);
  await open(page, app, 0, 'Conversation');
  await expect(turn(page, 1).locator('[data-kind="tool_call"]')).toContainText(/read.*app\.toml.*port = 8080/);
  await expect(turn(page, 1)).toContainText('Sent back unchanged in #2');
  await expect(turn(page, 2)).toContainText(/follows #1, inferred.*It is 8080\./);
  await expect(turn(page, 2)).not.toContainText(/Which port|port = 8080/);
  await expectAccessible(page, 'the transcript');

  const history = [user('Which port?'), calling('c1', 'app.toml', echo), result('c1', 'port = 8080')];
  await app.chat([...history, { role: 'assistant', content: 'It is 8080.' }, user('And the host?')]);
  await expect(turn(page, 3)).toContainText('And the host?');
});

test('a reply is set beside what came back, with the dropped block marked', async ({ page, app }) => {
  await toolLoop(app, {});
  await open(page, app, 1, 'Conversation');
  const trips = page.getByRole('table', { name: 'Reply 1 beside what request 2 sent back' });
  await expect(trips).toBeInViewport();
  await expect(trips.locator('tbody tr')).toHaveText([/The config will say\.dropped/, /app\.toml.*app\.toml/]);
  await expectAccessible(page, 'the round trip');
});

test('Markdown renders, and loads and runs nothing', async ({ page, app }) => {
  const image = `${app.server.url}/pixel.png`;
  await toolLoop(app, {}, `## Port\n\n![a map](${image}) [docs](${image}) <img src="${image}"><b>raw</b>`);
  await open(page, app, 1, 'Conversation');
  await expect(turn(page, 2)).toContainText('## Port');
  await page.keyboard.press('m');
  await expect(turn(page, 2).getByRole('heading', { name: 'Port' })).toBeVisible();
  await expect(turn(page, 2)).toContainText(/\[image: a map\].*<b>raw<\/b>/);
  await expect(turn(page, 2).locator('img, a, b')).toHaveCount(0);
  expect(app.server.received.map(({ url }) => url)).not.toContain('/pixel.png');
});

test('300 turns open at the chosen one, and only those in view are rendered', async ({ page, app }) => {
  const history: object[] = [user('Read every file')];
  for (let at = 1; at <= 300; at++) {
    app.answer = () => chatStream({ tool_calls: [{ index: 0, ...call('c', `file-${at}`) }] });
    await app.chat(history);
    history.push(calling('c', `file-${at}`), result('c', `text of ${at}`));
  }
  await page.goto(app.ui);
  await page.locator('[data-id="296"]').click();
  await showView(page, 'Conversation');
  await expect(page.getByText('300 turns')).toBeVisible();
  await expect(turn(page, 296).getByText('text of 296')).toBeInViewport();

  const transcript = page.getByRole('region', { name: 'Transcript' });
  await transcript.hover();
  await page.mouse.wheel(0, -1_000_000);
  await expect(turn(page, 1).getByText('text of 1')).toBeInViewport();
  expect(await transcript.getByRole('article').count()).toBeLessThan(15);
});

test('the charts show a stall, the growth of the context and each turn', async ({ page, app }) => {
  await toolLoop(app, {});
  app.answer = async function* () {
    yield chatChunk({ reasoning_content: 'Hm.' });
    // The pause counts from when the proxy has the first token, however late that is.
    await expect.poll(async () => (await app.service.listExchanges({})).exchanges[2]?.shape).toEqual(['reasoning']);
    await sleep(1100);
    yield chatChunk({ content: 'Yes.' }, 'stop') + sse('[DONE]');
  };
  const history = [user('Which port?'), calling('c1', 'app.toml'), result('c1', 'port = 8080')];
  await app.chat([...history, { role: 'assistant', content: 'It is 8080.' }, user('Sure?')]);
  await open(page, app, 2, 'Timing');

  const stream = page.getByRole('figure', { name: 'This stream' });
  await expect(stream.getByRole('button')).toHaveText([/headers/, /first token/, /0 Reasoning/, /1 Text/, /Stall/]);
  await expect(page.getByRole('figure', { name: 'Context by turn' }).getByRole('listitem')).toHaveText([
    'Turn 3: 57 characters',
    'System 0',
    'Tools 0',
    'Messages 46',
    'Tool results 11',
  ]);
  await expectAccessible(page, 'the charts');
  await page.getByRole('region', { name: 'Turns' }).getByRole('button', { name: /read/ }).click();
  await expect(rows(page).first()).toHaveAttribute('aria-current', 'true');
});

test('a comparison points at the cache break, for the turn before or any baseline', async ({ page, app }) => {
  const system = (time: string) => ({ role: 'system', content: `Be brief.\nTime: ${time}` });
  await app.chat([system('09:14'), user('Hi')], tools('read', 'grep'));
  await app.chat(
    [system('09:15'), user('Hi'), { role: 'assistant', content: 'Hello.' }, user('Bye')],
    tools('read', 'grep'),
  );
  await app.chat([system('09:14'), user('Other')], tools('grep', 'read'));
  await open(page, app, 1, 'Compare');
  await expect(page.getByText(/The cache breaks/).locator('..')).toContainText('line 2 of the system prompt changed');
  await expect(page.getByRole('region', { name: 'System prompt' })).toContainText('The cached prefix ends here');
  await expect(page.getByRole('region', { name: 'Tools' })).toContainText('the same');
  await expectAccessible(page, 'the comparison');

  await rows(page).first().click();
  await button(page, 'Use as baseline').click();
  await rows(page).last().click();
  await expect(page.getByRole('region', { name: 'Tools' })).toContainText(/moved.*from place/);
  await page.getByRole('textbox', { name: 'Exchange to compare with' }).fill('99');
  await expect(page.getByRole('alert')).toContainText('99');
});
