import { expect } from '@playwright/test';
import { expectAccessible } from './support/axe';
import { openByKey, saved, visit } from './support/dialogs';
import { chatStream } from './support/model-server';
import { button, test } from './support/window';

const refusing = (field: string, words: string) => (body: string) =>
  field in JSON.parse(body) ? { status: 400, json: { error: { message: words } } } : chatStream({ content: 'Hello.' });
const steps = (page) => page.getByRole('list', { name: 'Attempts' }).getByRole('button');

test('"Find a repair" shows each attempt with its diff, and what it learned can be forgotten', async ({
  page,
  app,
}) => {
  app.answer = refusing('max_completion_tokens', 'Unrecognized request argument supplied: max_completion_tokens');
  await app.chat('Hi', { max_completion_tokens: 64 });
  await visit(page, app.ui, 1);
  await expect(button(page, 'Find a repair')).toBeVisible();
  await page.keyboard.press('Shift+H');
  await expect(steps(page).first()).toContainText('400');
  await expect(steps(page).last()).toHaveText(/200.*the client got this/);
  await expect(page.locator('.diff-removed')).toContainText('max_completion_tokens');
  await expect(page.locator('.diff-added')).toContainText('max_tokens');
  await expectAccessible(page, 'the attempts');

  await steps(page).first().click();
  await expect(page.locator('.cm-content')).toContainText('Unrecognized request argument');
  await page.keyboard.press('ArrowDown');
  await expect(steps(page).nth(1)).toHaveAttribute('aria-current', 'true');

  expect((await app.chat('Again', { max_completion_tokens: 64 })).status).toBe(200);
  await button(page.getByRole('main'), 'Forget').click();
  await expect(page.getByRole('main').getByText('Learned for')).toBeHidden();
  expect((await app.chat('Once more', { max_completion_tokens: 64 })).status).toBe(400);
});

test('a repair that loses something is made only when that is allowed, and an exported page shows it', async ({
  page,
  app,
}) => {
  app.answer = refusing('logit_bias', 'No.');
  await app.chat('Hi', { logit_bias: { 7: 1 } });
  await visit(page, app.ui, 1);
  await button(page, 'Find a repair').click();
  await expect(page.getByText('No repair was found that loses nothing.')).toBeVisible();
  await button(page, 'Allow loss').click();
  await expect(steps(page).last()).toHaveText(/200.*the client got this/);
  await expect(page.getByRole('list', { name: 'Losses' })).toContainText('logit_bias');

  const dialog = await openByKey(page, 'Shift+X', 'Export');
  await dialog.getByLabel('Format').selectOption('html');
  const { text } = await saved(button(dialog, 'Save'));
  await page.route('http://export.invalid/', (route) => route.fulfill({ contentType: 'text/html', body: text }));
  await page.goto('http://export.invalid/#3/attempts');
  await expect(page.locator('.diff-removed').filter({ hasText: 'logit_bias' })).toBeVisible();
});

test('in a small window, the attempt that worked is in view', async ({ page, app }) => {
  await page.setViewportSize({ width: 760, height: 620 });
  app.answer = refusing('logit_bias', 'No.');
  await app.chat('Hi', { logit_bias: { 7: 1 } });
  await visit(page, app.ui, 1);
  await button(page, 'Allow loss').click();
  await expect(steps(page).last()).toContainText('the client got this');
  await expect(steps(page).last()).toBeInViewport();
  await expect(steps(page).first()).not.toBeInViewport();
});

test('no repair is offered for a rate limit', async ({ page, app }) => {
  app.answer = () => ({ status: 429, json: { error: { message: 'Slow down' } } });
  await app.chat('Hi');
  await visit(page, app.ui, 1);
  await expect(page.getByRole('region', { name: 'Findings' })).toContainText('Slow down');
  await expect(button(page, 'Find a repair')).toBeHidden();
});
