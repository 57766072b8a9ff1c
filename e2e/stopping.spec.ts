import { once } from 'node:events';
import { expect } from '@playwright/test';
import { openByKey, visit } from './support/dialogs';
import { serve } from './support/midstream';
import { modelServer, post } from './support/model-server';
import { button, rows, test, user } from './support/window';

/** Refuses the first request, and leaves each later one waiting until its client hangs up. */
const stalling = test.extend<{ stalled }>({
  stalled: async ({ page }, use) => {
    const stalled = { waiting: 0, left: 0 };
    const server = await modelServer(async (_, { socket }) => {
      if (server.received.length > 1) {
        stalled.waiting++;
        await once(socket, 'close').catch(() => {});
        stalled.left++;
      }
      return { status: 400, json: { error: { message: 'No.' } } };
    });
    const engine = await serve({ upstream: server.url });
    await post(`${engine.proxy}/v1/chat/completions`, { model: 'm', messages: [user('One'), user('Two')] });
    await visit(page, engine.ui, 1);
    await use(stalled);
    await engine.stop();
    server.close();
    expect(stalled).toEqual({ waiting: 1, left: 1 });
  },
});

const DIALOGS = [
  { key: 's', title: 'Shrink #1', start: 'Send up to 60 requests' },
  { key: 'Shift+S', title: 'Probe a server', start: 'Probe' },
  { key: 'Shift+E', title: 'Edit and resend #1', start: 'Send' },
];

for (const { key, title, start } of DIALOGS) {
  for (const way of ['Stop', 'Close']) {
    stalling(`${way} in "${title}" hangs up and sends no more`, async ({ page, stalled }) => {
      const dialog = await openByKey(page, key, title);
      await button(dialog, start).click();
      await expect.poll(() => stalled.waiting).toBe(1);
      await button(dialog, way).click();
      await expect.poll(() => stalled.left).toBe(1);
      await expect(button(page, 'Stop')).toBeHidden();
      await expect(page.getByText(/abort/i)).toBeHidden();
    });
  }
}

test('a stopped shrink shows the smallest request so far', async ({ page, app }) => {
  const refusal = { status: 400, json: { error: { message: 'No.' } } };
  // The capture, the check that it still fails, and one smaller request.
  app.answer = () => (app.server.received.length <= 3 ? refusal : new Promise(() => {}));
  await app.chat([user('One'), user('Two')]);
  await visit(page, app.ui, 1);
  const dialog = await openByKey(page, 's', 'Shrink #1');
  await button(dialog, 'Send up to 60 requests').click();
  await expect.poll(() => app.server.received.length).toBe(4);
  await button(dialog, 'Stop').click();
  await expect(dialog).toContainText(/From \d+ B to \d+ B.*It was stopped/);
  expect(app.server.received).toHaveLength(4);
});

test('a stopped probe shows the shapes tried so far', async ({ page, app }) => {
  const answer = { json: { choices: [{ message: { role: 'assistant', content: 'Hi' }, finish_reason: 'stop' }] } };
  // The capture, the list of models, and two shapes.
  app.answer = () => (app.server.received.length <= 4 ? answer : new Promise(() => {}));
  await app.chat([user('One')]);
  await visit(page, app.ui, 1);
  const dialog = await openByKey(page, 'Shift+S', 'Probe a server');
  await dialog.getByLabel('Model').fill('m');
  await button(dialog, 'Probe').click();
  await expect.poll(() => app.server.received.length).toBe(5);
  await button(dialog, 'Stop').click();
  await expect(dialog).toContainText(/It was stopped.*2 of 2 shapes passed/);
  expect(app.server.received).toHaveLength(5);
});

stalling('a resend is stopped from its heading, and stays in the list', async ({ page, stalled }) => {
  await page.keyboard.press('Shift+R');
  await expect.poll(() => stalled.waiting).toBe(1);
  await expect(page.locator('.exchange-heading')).toContainText('#2');
  await button(page, 'Stop').click();
  await expect.poll(() => stalled.left).toBe(1);
  await expect(rows(page).last()).toContainText('left');
  await expect(button(page, 'Stop')).toBeHidden();
});

stalling('a resend that the search hides is stopped from the first exchange', async ({ page, stalled }) => {
  await page.getByRole('searchbox', { name: 'Search captures' }).fill('nothing');
  await expect(rows(page)).toHaveCount(0);
  await page.locator('.exchange-heading h2').click();
  await page.keyboard.press('Shift+R');
  await expect.poll(() => stalled.waiting).toBe(1);
  await page.keyboard.press('q');
  await expect.poll(() => stalled.left).toBe(1);
});

stalling('leaving the page stops what it began', async ({ page, stalled }) => {
  await button(await openByKey(page, 's', 'Shrink #1'), 'Send up to 60 requests').click();
  await expect.poll(() => stalled.waiting).toBe(1);
  await page.reload();
  await expect.poll(() => stalled.left).toBe(1);
});
