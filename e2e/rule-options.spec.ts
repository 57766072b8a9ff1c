import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { expectAccessible } from './support/axe';
import { field, visit } from './support/dialogs';
import { scratch } from './support/midstream';
import { button, test } from './support/window';

async function openRule(page, app, id: string) {
  await visit(page, app.ui);
  await page.getByRole('searchbox', { name: 'Search rules' }).fill(id);
  await page.locator('.entry-head').getByRole('button', { name: id }).click();
  return page.locator('.entry-details');
}

const saved = (app) => expect.poll(async () => (await app.service.getState()).settings.rules[0]?.options);

async function add(form, list: string, fields: Record<string, string>) {
  await button(form, `Add to ${list}`).click();
  for (const [name, text] of Object.entries(fields)) await field(form, name).fill(text);
}

test('a list is edited row by row, and takes effect', async ({ page, app }) => {
  const form = await openRule(page, app, 'drop-request-fields');
  await add(form, 'fields', { 'fields 1': 'seed' });
  await add(form, 'fields', { 'fields 2': 'store' });
  await button(form, 'Remove fields 1').click();
  await expect(field(form, 'fields 1')).toHaveValue('store');
  await button(form, 'Switch on').click();
  await saved(app).toEqual({ fields: ['store'] });
  await app.chat('Hi', { seed: 1, store: true });
  expect(Object.keys(JSON.parse(app.server.received[0].body))).toEqual(['model', 'stream', 'messages', 'seed']);
});

test('rows hold objects and lists of their own, and leave out what is not set', async ({ page, app }) => {
  const form = await openRule(page, app, 'adapt-reasoning-controls');
  await add(form, 'models', { 'models 1 model': 'small' });
  await add(form, 'models 1 drop', { 'models 1 drop 1': 'top_p' });
  await add(form, 'models 1 efforts', {});
  await button(form, 'Remove models 1 efforts 1').click();
  await add(form, 'models', {});
  await form.getByRole('combobox', { name: 'models 2 thinking' }).selectOption('off');
  await expectAccessible(page, 'rule options');
  await button(form, 'Switch on').click();
  await saved(app).toEqual({ models: [{ model: 'small', drop: ['top_p'] }, { thinking: 'off' }] });
});

test("a map in a user's module is edited as names and values", async ({ page, app }) => {
  const path = join(scratch(), 'rules.mjs');
  const rule = "{ id: 'aliases', title: 'Aliases', options: z.object({ names }), request: () => [] }";
  const names = "z.record(z.string(), z.string()).default({ big: 'm1' })";
  writeFileSync(path, `export default ({ z }) => { const names = ${names}; return [${rule}]; };`);
  await app.service.updateSettings({ ruleModules: [path] });
  const form = await openRule(page, app, 'aliases');
  await add(form, 'names', { 'names 2 name': 'small', 'names 2 value': 'm2' });
  await button(form, 'Switch on').click();
  await saved(app).toEqual({ names: { big: 'm1', small: 'm2' } });
});
