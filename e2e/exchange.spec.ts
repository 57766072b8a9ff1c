import { once } from 'node:events';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { WebSocket, WebSocketServer } from 'ws';
import { scratch } from './support/midstream';
import { chatChunk, chatStream, sse } from './support/model-server';
import { blocks, button, rows, showView, test, user } from './support/window';

const PIXEL = 'data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7';

test('a block lights up its events, and an event its block', async ({ page, app }) => {
  app.answer = () => chatStream({ reasoning: 'One, ' }, { reasoning: 'two.' }, { content: 'Three.' });
  await app.chat('Count');
  await page.goto(app.ui);
  await button(page, 'events 1–2').click();
  await expect(page.locator('.event-line[data-lit=true]')).toHaveText([/"One, "/, /"two\."/]);

  await page.locator('.event-line', { hasText: 'Three.' }).click();
  await expect(page.getByRole('region', { name: 'Selected event' })).toContainText('"content": "Three."');
  await showView(page, 'Blocks');
  await expect(page.locator('article[data-lit=true]')).toContainText('Three.');
});

test('the heading has the figures, and other choices can be read', async ({ page, app }) => {
  const usage = { prompt_tokens: 2000, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 1500 } };
  const choices = ['Heads.', 'Tails.'].map((content, index) => ({
    index,
    message: { role: 'assistant', content },
    finish_reason: 'stop',
  }));
  app.answer = () => ({ json: { object: 'chat.completion', choices, usage } });
  await app.chat('Toss a coin', { stream: false, n: 2 });
  await page.goto(app.ui);
  await expect(page.locator('.stats')).toContainText('Input2,000Cached75%Output7');
  await expect(blocks(page)).toHaveText([/Heads/]);
  await page.getByRole('radio', { name: 'Choice 1' }).click();
  await expect(blocks(page)).toHaveText([/Tails/]);
});

test('the request reads as a conversation, and raw bodies keep their digits', async ({ page, app }) => {
  const body = `{"model":"m","stream":true,"seed":12345678901234567890,
    "tools":[{"type":"function","function":{"name":"lookup","description":"Finds a word"}}],
    "messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Hi"},
    {"role":"assistant","content":"Hello.","reasoning":"A greeting."},{"role":"user","content":"Again"}]}`;
  await (
    await fetch(`${app.proxy}/v1/chat/completions`, {
      method: 'POST',
      body,
      headers: { authorization: 'Bearer sk-dummy' },
    })
  ).text();
  await page.goto(app.ui);
  await showView(page, 'Request');
  await expect(page.locator('.prompt-line')).toHaveText([
    /seed/,
    /^toolslookup/,
    /^system.*Be brief/,
    /^user.*Hi/,
    /^assistantReasoning.*A greeting/,
    /Hello/,
    /^user.*Again/,
  ]);

  await showView(page, 'Raw');
  await expect(page.getByRole('textbox', { name: 'Body' })).toContainText('"seed": 12345678901234567890');
  await expect(page.locator('.raw-head')).toContainText('Bearer REDACTED');
  await page.getByRole('radio', { name: 'Server sent' }).click();
  await expect(page.getByRole('textbox', { name: 'Body' })).toContainText('data: [DONE]');
});

test('captured markup stays text in every view, and only inline images are shown', async ({ page, app }) => {
  const markup = `<img src="${app.server.url}/seen" onerror="document.title='ran'"><b id="planted">bold</b>`;
  const image = (url) => ({ type: 'image_url', image_url: { url } });
  const tool_calls = [
    { index: 0, id: markup, type: 'function', function: { name: markup, arguments: JSON.stringify({ markup }) } },
  ];
  app.answer = () => chatStream({ reasoning: markup }, { content: markup }, { tool_calls });
  await app.chat([user([{ type: 'text', text: markup }, image(`${app.server.url}/remote.png`), image(PIXEL)])], {
    model: markup,
  });
  await page.goto(app.ui);
  await expect(blocks(page).nth(1)).toContainText(markup);
  for (const tab of await page.getByRole('tab').all()) {
    await tab.click();
    await expect(page.locator('.loading')).toHaveCount(0);
    await expect(page.locator('#planted, img:not([src^="data:"])')).toHaveCount(0);
  }
  await showView(page, 'Request');
  await expect(page.locator('article img')).toHaveAttribute('src', PIXEL);
  await expect(page).toHaveTitle('Midstream');
  // The view Prompt asks a local server to render the request. Nothing may fetch what the text points at.
  expect(app.server.received.filter(({ url }) => /seen|remote/.test(url))).toEqual([]);
});

test('a huge block and a long stream draw only what is in view', async ({ page, app }) => {
  const line = `${'word '.repeat(19)}\n`;
  app.answer = () => [
    chatChunk({ role: 'assistant' }),
    chatChunk({ content: line }).repeat(20_000),
    chatChunk({}, 'stop'),
    sse('[DONE]'),
  ];
  await app.chat('Go on');
  await page.goto(app.ui);
  await expect(rows(page)).toHaveText([/^200/]);
  await expect(blocks(page)).toContainText('word word');
  expect((await blocks(page).innerText()).length).toBeLessThan(50_000);

  await showView(page, 'Events');
  await expect(page.locator('.event-line').first()).toBeVisible();
  await page.getByRole('region', { name: 'Events' }).press('End');
  await expect(page.locator('.event-line').last()).toHaveText(/^20003.*\[DONE\]/);
  expect(await page.locator('.event-line').count()).toBeLessThan(100);
});

test('a plain WebSocket shows its messages in both directions, as they pass', async ({ page, app }) => {
  const echo = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  echo.on('connection', (socket) => socket.on('message', (data) => socket.send(`heard ${data}`)));
  await once(echo, 'listening');
  await app.service.updateSettings({ upstream: `http://127.0.0.1:${echo.address().port}` });
  const client = new WebSocket(`${app.proxy}/echo`);
  await once(client, 'open');
  client.send('knock');
  await once(client, 'message');
  await page.goto(app.ui);
  await showView(page, 'Events');
  await expect(page.locator('.event-line')).toHaveText([/clientknock$/, /serverheard knock$/]);
  client.send('again');
  await expect(page.locator('.event-line')).toHaveText([/knock$/, /knock$/, /clientagain$/, /serverheard again$/]);
  client.close();
  echo.close();
});

test('an exported page shows its captures with no engine, and offers nothing that needs one', async ({ page, app }) => {
  app.answer = () => chatStream({ content: '<think>Hm.</think>Offline.' });
  await app.chat('Hi');
  const file = join(scratch(), 'capture.html');
  await app.json('export', '--format', 'html', '-o', file);
  await app.stop();
  await page.goto(pathToFileURL(file).href);
  await expect(blocks(page)).toContainText('Offline.');
  await page.getByTitle('Go to this place').click();
  await expect(page.getByRole('region', { name: 'Selected event' })).toContainText('Offline.');
  await expect(page.getByRole('button', { name: /^(Fix|New session|Rules)/ })).toHaveCount(0);
  await expect(page.getByText('lost its connection')).toBeHidden();
});
