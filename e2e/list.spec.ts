import { expect } from '@playwright/test';
import { chatStream } from './support/model-server';
import { blocks, button, rows, test, user } from './support/window';

test('turns of one conversation stay together when agents interleave', async ({ page, app }) => {
  await page.goto(app.ui);
  await app.chat('Paint the fence');
  await app.chat('Wax the car', { model: 'other' });
  await app.chat([user('Paint the fence'), { role: 'assistant', content: 'Hello.' }, user('Both sides')]);
  await expect(page.locator('.conversation-row, .exchange-row')).toHaveText([
    /^m/,
    /Paint/,
    /Both sides/,
    /^other/,
    /Wax/,
  ]);
  await page.locator('.conversation-row').first().click();
  await expect(rows(page)).toHaveText([/Wax/]);
});

test('search and filters narrow the list, and new traffic respects them', async ({ page, app }) => {
  app.answer = (body) =>
    body.includes('hurry')
      ? { status: 429, json: { error: { message: 'Slow down' } } }
      : chatStream({ reasoning: body.includes('tea') ? 'Oolong it is.' : 'Hm.' }, { content: 'Done.' });
  await app.chat('Some tea');
  await app.chat('Coffee, and hurry', { model: 'barista' });
  await page.goto(app.ui);
  await expect(rows(page)).toHaveCount(2);

  await page.getByRole('searchbox', { name: 'Search captures' }).fill('oolong');
  await expect(rows(page)).toHaveText([/Some tea/]);
  await app.chat('Water');
  await app.chat('More tea');
  await expect(rows(page)).toHaveText([/Some tea/, /More tea/]);

  await button(page, 'Filters').click();
  await page.getByLabel('Filter by status').selectOption('4xx');
  await expect(page.getByText('Nothing matches')).toBeVisible();
  await button(page, 'Clear').click();
  await page.getByLabel('Filter by model').selectOption('barista');
  await expect(rows(page)).toHaveText([/^429Coffee.*Slow down/]);
});

test('earlier exchanges are a page away', async ({ page, app }) => {
  for (let n = 1; n <= 205; n++) await app.chat(`Question ${n}.`);
  await page.goto(app.ui);
  await expect(rows(page).last()).toContainText('Question 205.');
  await button(page, 'Show earlier exchanges').click();
  await expect(button(page, 'Show earlier exchanges')).toBeHidden();
  await expect(rows(page).filter({ hasText: 'Question 6.' })).toBeInViewport();
  await page.getByRole('region', { name: 'Exchanges' }).press('Home');
  await expect(rows(page).first()).toContainText('Question 1.');
});

test('a session is renamed, annotated, pinned, and deleted only after a confirmation', async ({ page, app }) => {
  const choose = async (name) => {
    await button(page, 'Session actions').first().click();
    await page.getByRole('menuitem', { name }).click();
  };
  await app.chat('Old work');
  await page.goto(app.ui);
  await button(page, 'New session').click();
  await expect(page.getByText('New traffic goes to')).toBeVisible();
  await app.chat('New work');
  await expect(page.locator('.session-row')).toHaveCount(2);

  await choose('Rename or annotate');
  await page.getByRole('textbox', { name: 'Name' }).fill('Monday');
  await page.getByRole('textbox', { name: 'Note' }).fill('Before the upgrade');
  await button(page, 'Save').click();
  await choose('Pin');
  await expect(page.getByRole('img', { name: 'Pinned' })).toBeVisible();
  expect((await app.service.listSessions())[0]).toMatchObject({
    name: 'Monday',
    note: 'Before the upgrade',
    pinned: true,
  });

  await rows(page).first().click();
  await choose('Delete');
  await button(page, 'Cancel').click();
  expect(await app.json('list')).toHaveLength(2);
  await choose('Delete');
  await button(page, 'Delete').click();
  await expect(rows(page)).toHaveText([/New work/]);
  await expect(blocks(page)).toHaveCount(1);
});
