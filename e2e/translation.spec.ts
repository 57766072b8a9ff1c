import { expect } from '@playwright/test';
import { expectAccessible } from './support/axe';
import { visit } from './support/dialogs';
import { translatedCall } from './support/translated';
import { button, test } from './support/window';

test('the two requests are linked part by part, and a loss leads to its place', async ({ page, app }) => {
  await translatedCall(app);
  await visit(page, app.ui, 1);
  await expect(page.locator('.exchange-heading')).toContainText('Responses → Chat Completions');
  await page.keyboard.press('y');
  const pairs = page.getByRole('region', { name: 'Both requests' }).locator('.pair');
  await expect(pairs.filter({ hasText: 'Which port?' })).toHaveText(
    /input\[1\].*Which port\?.*messages\[\d\].*Which port\?/,
  );
  await expect(pairs.filter({ hasText: 'web_search' })).toHaveAttribute('data-link', 'dropped');
  const losses = page.getByRole('list', { name: 'Losses' });
  await expect(losses).toHaveText(/^tools\[1\].*can change the answer/);
  await expectAccessible(page, 'both requests');

  await button(losses, 'tools[1]').press('Enter');
  await expect(page.getByRole('radio', { name: 'Client sent' })).toBeChecked();
  await expect(page.locator('.cm-lit').nth(1)).toContainText('web_search');
});

test('the two replies are linked, and an event lights its block in both streams', async ({ page, app }) => {
  await page.emulateMedia({ colorScheme: 'dark' });
  await translatedCall(app);
  await visit(page, app.ui, 1);
  await page.getByRole('tab', { name: 'Translation' }).click();
  await page.getByRole('radio', { name: 'Reply' }).click();
  const pairs = page.getByRole('region', { name: 'Both replies' }).locator('.pair');
  await expect(pairs.first()).toHaveText(/Reasoning.*The config will say\..*Reasoning.*The config will say\./);
  await expectAccessible(page, 'both replies');

  await page.getByRole('radio', { name: 'Streams' }).click();
  const [served, delivered] = ['Server sent', 'Client got'].map((name) => page.getByRole('region', { name }));
  await expect(served).toContainText('Reading it.');
  for (let presses = 0; presses < 3; presses++) await served.press('ArrowDown');
  await expect(served.locator('[data-lit="true"]')).toHaveText([/Reading it\./]);
  await expect(delivered.locator('[data-lit="true"]').filter({ hasText: 'output_text.delta' })).toContainText(
    'Reading it.',
  );
  await expect(delivered.locator('[data-lit="true"]').filter({ hasText: 'reasoning' })).toHaveCount(0);
  await expectAccessible(page, 'both streams');
});

test('a translated exchange is copied in the API of its server', async ({ page, app }) => {
  await translatedCall(app);
  await visit(page, app.ui, 1);
  await page.keyboard.press('c');
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('/v1/chat/completions');
  await dialog.getByRole('switch', { name: 'As the server got it' }).click();
  await expect(dialog).toContainText(/may not answer.*\/v1\/responses/);
});
