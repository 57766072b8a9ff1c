import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { expectAccessible } from './support/axe';
import { choose, field, openByKey, saved, submit, visit } from './support/dialogs';
import { scratch } from './support/midstream';
import { button, ruleSwitch, showView, test } from './support/window';

async function sent(app, fields) {
  await app.chat('Hi', fields);
  return JSON.parse(app.server.received.at(-1).body);
}

test('a rule is previewed as it is typed, saved, shared as a file and deleted', async ({ page, app }) => {
  await app.chat('Hi', { max_tokens: 9 });
  await visit(page, app.ui, 1);
  await button(page.getByRole('complementary'), 'New rule').click();
  const form = page.getByRole('dialog', { name: 'New rule' });
  await form.getByRole('combobox', { name: 'Action' }).selectOption('rename');
  await field(form, 'New name').fill('limit');
  await submit(field(form, 'Path'), 'max_tokens[');
  await expect(form.getByRole('alert')).toContainText('is not a path');
  await field(form, 'Path').fill('max_tokens');
  await expect(form.locator('.diff-added')).toContainText('"limit": 9');
  expect((await app.service.getState()).settings.formRules).toEqual([]);
  await expectAccessible(page, 'rule-form');
  await button(form, 'Save').click();
  await expect(ruleSwitch(page, 'my-rename-max-tokens')).toBeChecked();
  expect(await sent(app, { max_tokens: 5 })).toMatchObject({ limit: 5 });

  const dialog = await openByKey(page, 'w', 'Your rules');
  await expectAccessible(page, 'own-rules');
  await button(dialog, 'Edit my-rename-max-tokens').click();
  await submit(page.getByRole('textbox', { name: 'New name' }), 'most');
  await showView(page, 'Rule set');
  await expect(field(dialog, 'The rule set')).toContainText('"most"');
  const { text } = await saved(button(dialog, 'Export to a file'));
  await showView(page, 'Rules');
  await button(dialog, 'Delete my-rename-max-tokens').click();
  await button(page, 'Delete').click();
  await expect(dialog).toContainText('You have made no rule yet');
  expect(await sent(app, { max_tokens: 5 })).toMatchObject({ max_tokens: 5 });

  await showView(page, 'Rule set');
  await choose(button(dialog, 'Import from a file'), { 'other.json': '{}' });
  await expect(dialog.getByRole('alert')).toContainText('not a Midstream rule set');
  await choose(button(dialog, 'Import from a file'), { 'team.json': Buffer.from(`\ufeff${text}`, 'utf16le') });
  await expect(dialog).toContainText('team.json switched on 1 rule');
  await expectAccessible(page, 'rule-set');
  expect(await sent(app, { max_tokens: 5 })).toMatchObject({ most: 5 });
});

test('the starter module works, and a later mistake in it is shown in place', async ({ page, app }) => {
  const path = join(scratch(), 'rules.mjs');
  await visit(page, app.ui);
  const dialog = await openByKey(page, 'w', 'Your rules');
  await showView(page, 'Modules');
  await submit(field(dialog, 'full path'), path);
  await expect(dialog.getByRole('alert')).toContainText('did not load');
  writeFileSync(path, (await saved(button(dialog, 'Save as rules.mjs'))).text);
  await button(dialog, 'Add').click();
  for (const name of ['cap-temperature', 'drop-timings']) {
    await dialog.getByRole('switch', { name }).click();
    await expect(dialog.getByRole('switch', { name })).toBeChecked();
  }
  await expectAccessible(page, 'modules');
  app.answer = () => ['data: {"choices":[],"timings":{"n":1}}\n\n'];
  expect((await app.chat('Hi', { temperature: 2 })).text).toBe('data: {"choices":[]}\n\n');
  expect(JSON.parse(app.server.received[0].body).temperature).toBe(1);

  writeFileSync(path, '\nthrow new Error("Half written");');
  await expect(dialog.getByRole('listitem').getByRole('alert')).toContainText('Line 2: Half written');
});
