import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@playwright/test';
import { scratch, serve } from './support/midstream';
import { chatStream, modelServer, post } from './support/model-server';
import { rows } from './support/window';

const SECRET = ['sk', 'ant', 'api03', 'Vb7Qm2Zx9Lk4Tp1Rn6Wc3Hd8'].join('-');
const HOSTILE = '</script><!--<script><img src="http://127.0.0.1:9/x" onerror="document.title=1">';

test('an exported page shows the inspector offline, with no secret and no network', async ({ page }) => {
  const server = await modelServer(() =>
    chatStream(
      { reasoning_content: HOSTILE },
      { content: `The key is ${SECRET.slice(0, 9)}` },
      { content: SECRET.slice(9) },
    ),
  );
  const engine = await serve({ upstream: server.url });
  await post(`${engine.proxy}/v1/chat/completions`, {
    model: 'm',
    stream: true,
    messages: [{ role: 'user', content: `Mine is ${SECRET}` }],
  });
  const file = join(scratch(), 'capture.html');
  await engine.json('export', '--format', 'html', '-o', file);
  await engine.stop();
  const html = readFileSync(file, 'utf8');
  expect([html.includes(SECRET.slice(9)), html.includes(engine.dataDir)]).toEqual([false, false]);

  const trouble: string[] = [];
  page.on('request', (request) => request.url().startsWith('file:') || trouble.push(request.url()));
  page.on('console', (message) => message.type() === 'error' && trouble.push(message.text()));
  page.on('pageerror', (error) => trouble.push(error.message));
  await page.goto(pathToFileURL(file).href);
  await expect(page.getByText(HOSTILE).first()).toBeVisible();
  await expect(page.getByText(/The key is REDACTED_KEY_/).first()).toBeVisible();
  for (const tab of await page.getByRole('tab').all()) {
    await tab.click();
    await expect(page.getByText('An exported page holds only')).toHaveCount(0);
  }
  expect(trouble).toEqual([]);
});

test('an exported page keeps the numbers and the sessions of its exchanges', async ({ page }) => {
  const server = await modelServer((body) => chatStream({ content: `Re: ${JSON.parse(body).messages[0].content}` }));
  const engine = await serve({ upstream: server.url });
  const ask = (content) =>
    post(`${engine.proxy}/v1/chat/completions`, { model: 'm', stream: true, messages: [{ role: 'user', content }] });
  for (const name of ['Unchosen run', 'Morning', 'Evening']) {
    await engine.service.newSession({ name });
    for (const turn of [1, 2]) await ask(`${name} ${turn}`);
  }
  const file = join(scratch(), 'capture.html');
  await engine.json('export', '4', '6', '--format', 'html', '-o', file);
  const placed = ({ id, session, asked }) => ({ id, session, asked });
  const stored = (await engine.json('list')).filter(({ id }) => id === 4 || id === 6).map(placed);
  await engine.stop();

  await page.goto(pathToFileURL(file).href);
  const { exchanges } = JSON.parse(await page.locator('#snapshot').textContent());
  expect(exchanges.map(placed)).toEqual(stored);
  await expect(rows(page)).toHaveText([/Morning 2/, /Evening 2/]);
  await expect(page.getByText('#6').first()).toBeVisible();
  expect(readFileSync(file, 'utf8')).not.toContain('Unchosen run');
});

test('Compare opens on a comparison in an exported page, also for a first turn and a resend', async ({ page }) => {
  const server = await modelServer(() => chatStream({ content: 'Hello.' }));
  const engine = await serve({ upstream: server.url });
  for (const content of ['Crimson apple', 'Green pear', 'Crimson cherry'])
    await post(`${engine.proxy}/v1/chat/completions`, {
      model: 'm',
      stream: true,
      messages: [{ role: 'user', content }],
    });
  await engine.json('resend', '1', '--upstream', server.url);
  const file = join(scratch(), 'capture.html');
  await engine.json('export', '--format', 'html', '-o', file);
  await engine.stop();

  await page.goto(pathToFileURL(file).href);
  const expectCompared = async (row, before) => {
    await row.click();
    await page.getByRole('tab', { name: 'Compare' }).click();
    await expect(page.getByLabel('Exchange to compare with')).toHaveValue(before);
    await expect(page.locator('.compare-bar + .scroll')).toBeVisible();
  };
  await expectCompared(rows(page).filter({ hasText: 'pear' }), '1');
  await expectCompared(rows(page).filter({ hasText: 'apple' }).last(), '1');
  await page.getByRole('searchbox', { name: 'Search captures' }).fill('startedAt');
  await expect(rows(page)).toHaveCount(0);
  await page.getByRole('searchbox', { name: 'Search captures' }).fill('Crimson');
  await expect(rows(page)).toHaveCount(3);
  await expectCompared(rows(page).filter({ hasText: 'cherry' }), '2');
});
