import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@playwright/test';
import { scratch, serve } from './support/midstream';
import { chatStream, modelServer, post } from './support/model-server';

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
