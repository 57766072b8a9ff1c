import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { expectAccessible } from './support/axe';
import { choose, field, openByKey, saved, submit, visit } from './support/dialogs';
import { chatStream, modelServer, post } from './support/model-server';
import {
  acceptRisks,
  addProfile,
  messages,
  openRule,
  pane,
  searchRules,
  serverSelect,
  showServer,
} from './support/pane';
import { button, rows, ruleSwitch, showView, test, user } from './support/window';

const RENAME = 'rename-max-tokens';
const hostOf = (server) => new URL(server.url).host;
const settingsOf = async (app) => (await app.service.getState()).settings;
const option = (details, name) => details.getByRole('combobox', { name, exact: true });

/** Adds the route `other`, and gives a function that sends these fields there and returns what arrived. */
async function addOther(app) {
  const other = await modelServer(() => chatStream({ content: 'Hello.' }));
  await app.service.updateSettings({ routes: [{ name: 'other', url: other.url }] });
  return async (fields = {}) => {
    await post(`${app.proxy}/@other/v1/chat/completions`, {
      model: 'm',
      stream: true,
      messages: [user('Hi')],
      ...fields,
    });
    return JSON.parse(other.received.at(-1).body);
  };
}

async function arrived(app, fields) {
  await app.chat('Hi', fields);
  return JSON.parse(app.server.received.at(-1).body);
}

test('the pane opens on the server of the exchange, and a profile there is still shown on after a reload', async ({
  page,
  app,
}) => {
  const toOther = await addOther(app);
  await app.chat('Hi');
  await toOther();
  await acceptRisks(page);
  await visit(page, app.ui, 2);
  await expect(serverSelect(page)).toHaveValue('other');
  await addProfile(page, 'Ollama');
  await expect(messages(page)).toContainText('The Ollama profile is on for @other');
  await rows(page).first().click();
  await expect(serverSelect(page)).toHaveValue(hostOf(app.server));
  await expect(pane(page)).toContainText('No rule is on');
  await page.reload();
  await showServer(page, 'other');
  await expect(button(pane(page), 'Switch off Ollama')).toBeVisible();
  expect(await toOther({ max_completion_tokens: 5 })).toMatchObject({ max_tokens: 5 });
  await expect(page.locator(`[data-rule=${RENAME}]`)).toContainText(/ollama.*1 hit/);
  await expectAccessible(page, 'profile');
});

test('an everywhere rule that is tied to one server is on only there, until that is undone', async ({ page, app }) => {
  const toOther = await addOther(app);
  await app.service.setRule({ rule: RENAME, enabled: true, options: { to: 'max_tokens' } });
  const limit = { max_completion_tokens: 5 };
  await visit(page, app.ui);
  await button(await openRule(page, RENAME), 'Only for this server').click();
  await expect(messages(page)).toContainText(`is on for ${hostOf(app.server)}, and no longer everywhere`);
  await expect(ruleSwitch(page, RENAME)).toBeChecked();
  expect([await arrived(app, limit), await toOther(limit)]).toMatchObject([{ max_tokens: 5 }, limit]);
  await button(messages(page), 'Undo').click();
  await expect(messages(page)).toContainText('Undone');
  expect(await toOther(limit)).toMatchObject({ max_tokens: 5 });
});

test("a rule's switch keeps the server and the options that were chosen, also through off and on", async ({
  page,
  app,
}) => {
  await addOther(app);
  await visit(page, app.ui);
  await showServer(page, 'other');
  const details = await openRule(page, RENAME);
  await option(details, 'to').selectOption('max_tokens');
  for (const on of [true, false, true]) {
    await ruleSwitch(page, RENAME).click();
    await expect(ruleSwitch(page, RENAME)).toBeChecked({ checked: on });
    await expect(option(details, 'to')).toHaveValue('"max_tokens"');
  }
  expect((await settingsOf(app)).rules).toEqual([{ rule: RENAME, options: { to: 'max_tokens' }, upstream: 'other' }]);
});

test("Enter in an option's field saves it, and never switches the rule off", async ({ page, app }) => {
  const rule = 'drop-request-fields';
  await app.service.setRule({ rule, enabled: true, options: { fields: ['store'] }, upstream: app.server.url });
  await visit(page, app.ui);
  const first = field(await openRule(page, rule), 'fields 1');
  await first.press('Enter');
  await submit(first, 'seed');
  await expect(messages(page)).toContainText('"seed"');
  await first.press('Enter');
  const sent = await arrived(app, { seed: 1, store: true });
  expect([sent.seed, sent.store]).toEqual([undefined, true]);
  await pane(page).getByRole('button', { name: /^Undo/ }).click();
  await expect(first).toHaveValue('store');
  await expect(ruleSwitch(page, rule)).toBeChecked();
});

test("a preview tries the rule on that server's exchanges", async ({ page, app }) => {
  const toOther = await addOther(app);
  await app.chat('Hi', { max_tokens: 5 });
  await app.chat('Hi again', { max_tokens: 5 });
  await toOther({ max_tokens: 5 });
  await visit(page, app.ui, 3);
  await expect(serverSelect(page)).toHaveValue('other');
  await button(await openRule(page, RENAME), 'Preview').click();
  await expect(page.getByRole('dialog')).toContainText('It would change 1 of the last 1 exchange');
  await expect(page.getByRole('list', { name: 'Exchanges that it would change' })).toHaveText(/^#3/);
});

test('a finding says when its fix no longer holds, and Fix makes it hold again', async ({ page, app }) => {
  const message =
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
  app.answer = () => ({ status: 400, json: { error: { message } } });
  await app.chat('Hi', { max_tokens: 5 });
  await visit(page, app.ui, 1);
  const findings = page.getByRole('region', { name: 'Findings' });
  await button(findings, 'Fix').click();
  await expect(findings).toContainText('Fix is on');
  await expect(page.locator(`[data-rule=${RENAME}] .badge`)).toHaveText(['fix']);
  const details = await openRule(page, RENAME);
  await option(details, 'to').selectOption('max_tokens');
  await button(details, 'Save options').click();
  await expect(findings).toContainText('Fix no longer holds');
  await button(findings, 'Fix').click();
  await expect(findings).toContainText('Fix is on');
  expect(await arrived(app, { max_tokens: 5 })).toMatchObject({ max_completion_tokens: 5 });
});

test('a word in the palette searches, and choosing a rule there only opens it', async ({ page, app }) => {
  await app.chat('Hi');
  await visit(page, app.ui, 1);
  await page.keyboard.press('ControlOrMeta+k');
  await page.keyboard.type('think-tags');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('searchbox', { name: 'Search captures' })).toHaveValue('think-tags');
  await page.keyboard.press('ControlOrMeta+k');
  await page.keyboard.type('split-think-tags');
  await page.getByRole('option', { name: /split-think-tags$/ }).click();
  await expect(page.locator('#entry-split-think-tags')).toBeFocused();
  expect((await settingsOf(app)).rules).toEqual([]);
});

test('Escape keeps the draft of a new rule, and an automatic title follows its rule', async ({ page, app }) => {
  await visit(page, app.ui);
  const form = await openByKey(page, 'Shift+W', 'New rule');
  await form.getByRole('combobox', { name: 'Action' }).selectOption('remove');
  await field(form, 'Path').fill('user');
  await page.keyboard.press('Escape');
  await expect(form).toBeHidden();
  await button(pane(page), 'New rule').click();
  await expect(field(form, 'Path')).toHaveValue('user');
  await button(form, 'Save').click();
  await expect(ruleSwitch(page, 'my-remove-user')).toBeChecked();
  await button(await openByKey(page, 'w', 'Your rules'), 'Edit my-remove-user').click();
  await submit(page.getByRole('textbox', { name: 'Path' }), 'seed');
  await expect(page.getByRole('dialog', { name: 'Your rules' })).toContainText('Remove seed');
});

test('a bad address or limit gets plain words at its field, and what people type is taken', async ({ page, app }) => {
  await app.chat('Hi');
  await visit(page, app.ui, 1);
  const dialog = await openByKey(page, ',', 'Settings');
  const adding = dialog.getByRole('form', { name: 'Add a route' });
  await field(adding, 'Name').fill('@second');
  await submit(field(adding, 'Server'), 'htp:/nowhere');
  await expect(adding.getByRole('alert')).toHaveText(/^Give an address such as localhost:8080/);
  await submit(field(adding, 'Server'), 'localhost:8080');
  await expect
    .poll(() => settingsOf(app))
    .toMatchObject({ routes: [{ name: 'second', url: 'http://localhost:8080' }] });
  await showView(page, 'Storage');
  await submit(dialog.getByLabel('Most days'), '0');
  await expect(dialog.getByRole('alert')).toHaveText('A limit is a number above zero. Leave it empty for none.');
  await expect(page.locator('.toasts')).toBeEmpty();
});

test('the banner about a missing upstream or route goes once it is set', async ({ page, app }) => {
  await app.service.updateSettings({ upstream: null });
  await visit(page, app.ui);
  const notices = page.getByRole('region', { name: 'Notices' });
  await app.chat('Hi');
  await expect(notices).toContainText('no upstream');
  await app.service.updateSettings({ upstream: app.server.url });
  await expect(notices).toBeEmpty();
  await post(`${app.proxy}/@other/v1/chat/completions`, {});
  await expect(notices).toContainText('no route named');
  await addOther(app);
  await expect(notices).toBeEmpty();
});

test('what was learned shows with its refusal, and can be exported, forgotten and imported', async ({ page, app }) => {
  await addOther(app);
  await app.chat('Hi');
  const refusal = { exchange: 1, status: 400, words: 'Unknown field <b>store</b>', at: Date.now() };
  const rules = [{ rule: 'drop-request-fields', options: { fields: ['store'] } }];
  await app.service.updateSettings({
    learned: [{ id: 'a', upstream: hostOf(app.server), model: 'm', rules, refusal }],
  });
  await visit(page, app.ui, 1);
  const learned = page.getByRole('region', { name: 'Learned' });
  await expect(learned).toHaveText(/drop-request-fields.*"store".*400 Unknown field <b>store<\/b>From #1 · m/);
  await expect(page.locator('[data-rule=drop-request-fields]')).toContainText('learned');
  await expectAccessible(page, 'learned');
  const { text } = await saved(button(learned, 'Export as a server file'));
  await button(learned, 'Forget drop-request-fields').click();
  await expect(learned).toBeHidden();
  expect(await arrived(app, { store: true })).toMatchObject({ store: true });

  await showServer(page, 'other');
  await button(pane(page), 'Server files').click();
  await choose(page.getByRole('menuitem', { name: 'Import a server file' }), { 'server.json': text });
  await expect(learned).toContainText('Unknown field');
  expect((await settingsOf(app)).learned).toMatchObject([{ upstream: 'other', rules, refusal: { exchange: null } }]);
});

test("a server's settings are changed by keyboard alone, and undone by key", async ({ page, app }) => {
  const upstream = hostOf(app.server);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await visit(page, app.ui);
  await press('v');
  await expect(serverSelect(page)).toBeFocused();
  await press('Tab', 'Tab', 'Tab', 'Tab', 'Tab');
  await expect(page.getByRole('radio', { name: 'Off' })).toBeFocused();
  await press('ArrowRight');
  await expect(page.getByRole('radio', { name: 'Lossless' })).toBeFocused();
  await press('Space');
  await expect(messages(page)).toContainText(`Refusals are repaired without loss for ${upstream}`);
  await press('Tab', 'Tab');
  await page.keyboard.type('big=');
  await press('Enter');
  await expect(pane(page).getByRole('alert')).toContainText('a name on each side');
  await page.keyboard.type('small, qwen');
  await press('Enter');
  const models = [
    { from: 'big', to: 'small' },
    { from: '*', to: 'qwen' },
  ];
  await expect.poll(() => settingsOf(app)).toMatchObject({ servers: [{ upstream, auto: 'lossless', models }] });
  await expect(button(pane(page), 'Discard what was typed')).toBeHidden();
  await press('Tab', 'Tab', 'Enter');
  await expect(field(pane(page), 'Key variable')).toBeFocused();
  await page.keyboard.type('NO_SUCH_KEY');
  await press('Enter');
  await expect(pane(page)).toContainText('no such variable');
  await expectAccessible(page, 'server settings');
  await press('Shift+Tab', 'Shift+U');
  await expect(messages(page)).toContainText('Undone: The key comes from $NO_SUCH_KEY');
  expect((await settingsOf(app)).servers).toEqual([{ upstream, auto: 'lossless', models }]);
});

test('the options of a run that joined show for its exchanges until it ends', async ({ page, app }) => {
  const { session, proxy } = await app.service.openRun({ name: 'run', auto: 'lossy', rules: [{ rule: RENAME }] });
  await post(`${proxy}/v1/chat/completions`, { model: 'm', stream: true, messages: [user('Hi')] });
  await visit(page, app.ui, 1);
  await expect(page.getByRole('radio', { name: 'Lossy' })).toBeChecked();
  await expect(ruleSwitch(page, RENAME)).toBeDisabled();
  await app.service.closeRun({ session: session.id });
  await expect(page.getByRole('radio', { name: 'Off' })).toBeChecked();
  await expect(pane(page)).toContainText('No rule is on');
});

test('an edit of the settings file shows at once, and so does a bad value in it', async ({ page, app }) => {
  const path = join(app.dataDir, 'settings.json');
  await visit(page, app.ui);
  await searchRules(page, RENAME);
  writeFileSync(path, JSON.stringify({ rules: [{ rule: RENAME }], retention: { maxDays: '30' } }));
  await expect(ruleSwitch(page, RENAME)).toBeChecked();
  await expect(page.getByRole('region', { name: 'Notices' })).toContainText('retention.maxDays: A limit is a number');
  await ruleSwitch(page, RENAME).click();
  await expect(ruleSwitch(page, RENAME)).not.toBeChecked();
  expect(JSON.parse(readFileSync(path, 'utf8')).retention).toEqual({ maxDays: '30' });
});

test('the banners of held requests tell them apart', async ({ page, app }) => {
  await app.service.updateSettings({ breakpoints: [{ id: 'all', enabled: true, url: '', body: '' }] });
  await visit(page, app.ui);
  const banners = page.getByRole('region', { name: 'Notices' }).getByRole('status');
  const first = app.chat('Name this chat', { model: 'small' });
  await expect(banners).toHaveCount(1);
  const second = app.chat('Fix the build');
  await expect(banners).toHaveText([/#1“Name this chat”small on/, /#2“Fix the build”m on/]);
  await button(banners.last(), 'Continue').click();
  await second;
  await button(banners.first(), 'Abort').click();
  await first;
  expect(app.server.received.map(({ body }) => JSON.parse(body).model)).toEqual(['m']);
});

test('Fix switches translation on, and the self-repair switch leads to a lesson', async ({ page, app }) => {
  app.answer = (text) => {
    const body = JSON.parse(text || '{}');
    if (!body.messages) return { status: 404, json: { error: { message: 'File Not Found' } } };
    if ('store' in body) return { status: 400, json: { error: { message: 'Unknown parameter: store' } } };
    return chatStream({ content: 'Four.' });
  };
  const ask = () => post(`${app.proxy}/v1/responses`, { model: 'm', input: 'Hi', stream: true });
  await ask();
  await visit(page, app.ui, 1);
  await button(page.getByRole('region', { name: 'Findings' }), 'Fix').click();
  await expect(pane(page).getByRole('combobox', { name: 'API' })).toHaveValue('chat');
  expect((await ask()).text).toContain('response.completed');

  await page.getByRole('radio', { name: 'Lossless' }).click();
  await expect(page.getByRole('radio', { name: 'Lossless' })).toBeChecked();
  expect((await app.chat('Hi', { store: true })).status).toBe(200);
  await expect(page.getByRole('region', { name: 'Learned' })).toContainText('400 Unknown parameter: storeFrom #3');
});

test('a new exchange does not change the server under a menu or a dialog', async ({ page, app }) => {
  const toOther = await addOther(app);
  await app.chat('Hi');
  await visit(page, app.ui);
  const select = page.locator('#server-select');
  const arrives = async (id) => {
    await toOther();
    await expect(page.locator('.exchange-heading')).toContainText(`#${id}`);
    // Long enough for the pane to have followed.
    await page.waitForTimeout(300);
    await expect(select).toHaveValue(hostOf(app.server));
  };
  await expect(page.locator('.exchange-heading')).toContainText('#1');
  await openByKey(page, 'w', 'Your rules');
  await arrives(2);
  await page.keyboard.press('Escape');
  await button(pane(page), 'Server files').click();
  await page.getByRole('menuitem', { name: /Export this server/ }).hover();
  await arrives(3);
});

for (const [name, target] of [
  ['its row', '.exchange-row:has-text("Hey")'],
  ['a rule in its finding', '.findings .rule-link'],
]) {
  test(`the pane that stayed behind goes to the exchange's server on a click on ${name}`, async ({ page, app }) => {
    const other = await modelServer(() => chatStream({ content: '<think>Hm.</think>Hello.' }));
    await app.service.updateSettings({ routes: [{ name: 'other', url: other.url }] });
    await app.chat('Hi');
    await visit(page, app.ui);
    await expect(page.locator('.exchange-heading')).toContainText('#1');
    await pane(page).hover();
    await post(`${app.proxy}/@other/v1/chat/completions`, { model: 'm', stream: true, messages: [user('Hey')] });
    await expect(page.locator('.exchange-heading')).toContainText('#2');
    await expect(serverSelect(page)).toHaveValue(hostOf(app.server));
    await page.locator(target).first().click();
    await expect(serverSelect(page)).toHaveValue('other');
  });
}

test("a rule's details and its preview keep to the scope that a profile gives it", async ({ page, app }) => {
  const messages = [{ role: 'developer', content: 'Be brief.' }, user('Hi')];
  await app.chat(messages);
  await post(`${app.proxy}/v1/responses`, { model: 'm', input: messages });
  await app.service.setProfile({ profile: 'sglang', enabled: true, upstream: hostOf(app.server) });
  await visit(page, app.ui, 2);
  const details = await openRule(page, 'developer-to-system');
  await expect(details).toContainText('Acts on requests of Chat Completions.');
  await button(details, 'Preview').click();
  await expect(page.getByRole('dialog')).toContainText('It would change 1 of the last 2 exchanges');
});
