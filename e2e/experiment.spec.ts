import { expect } from '@playwright/test';
import { expectAccessible } from './support/axe';
import { clipboard, field, openByKey, saved, settled, submit, visit } from './support/dialogs';
import { chatChunk, chatStream, modelServer, post } from './support/model-server';
import { button, gate, rows, showView, test, user } from './support/window';

const asking = (content) => JSON.stringify({ model: 'm', stream: true, messages: [user(content)] });
const region = (within, name) => within.getByRole('region', { name, exact: true });
const withKey = (app) => post(`${app.proxy}/v1/chat/completions`, asking('Hi'), { authorization: 'Bearer first-key' });

test('an edited request goes to the same server or another, with the replies side by side', async ({ page, app }) => {
  const rest = gate();
  const other = await modelServer(async function* () {
    yield chatChunk({ role: 'assistant', content: 'Elsewhere' });
    await rest.opened;
    yield* chatStream({ content: ', too.' });
  });
  await withKey(app);
  await visit(page, app.ui, 1);
  const dialog = await openByKey(page, 'Shift+E', 'Edit and resend');
  await field(dialog, 'Request body').fill(asking('Edited'));
  await page.keyboard.press('Escape');
  await openByKey(page, 'Shift+E', 'Edit and resend');
  app.answer = () => chatStream({ reasoning_content: 'It was edited.' }, { content: 'Again.' });
  await expect(field(dialog, 'Request body')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(region(dialog, 'Resent')).toContainText('Again.');
  await expect(region(dialog, 'Before')).toContainText('Hello.');
  expect(app.server.received[1]).toMatchObject({
    body: asking('Edited'),
    headers: { authorization: 'Bearer first-key' },
  });
  await expectAccessible(page, 'resend');

  await dialog.getByLabel('API key').fill('second-key');
  await submit(dialog.getByLabel('Send to'), 'nowhere');
  await expect(dialog.getByRole('alert')).toContainText('There is no route "nowhere"');
  await submit(dialog.getByLabel('Send to'), other.url);
  await expect(region(dialog, 'Resent')).toContainText('Elsewhere');
  rest.open();
  await expect(region(dialog, 'Resent')).toContainText('Elsewhere, too.');
  await settled(page);
  expect(other.received[0].headers.authorization).toBe('Bearer second-key');

  await page.keyboard.press('Escape');
  await page.keyboard.press('9');
  await expect(page.getByRole('tabpanel')).toHaveText(/Before, #1.*Hello\..*Resent, #3.*Elsewhere, too\./);
  await expectAccessible(page, 'side-by-side');
  other.close();
});

test('a breakpoint says that it holds a request, which is edited, continued or aborted', async ({ page, app }) => {
  await visit(page, app.ui);
  const dialog = await openByKey(page, 'b', 'Breakpoints');
  await submit(field(dialog, 'Body contains'), 'wait');
  await expect(dialog.getByRole('switch')).toBeChecked();
  await expectAccessible(page, 'breakpoints');
  await page.keyboard.press('Escape');
  expect((await app.chat('Go on')).status).toBe(200);

  const notices = region(page, 'Notices');
  const edited = app.chat('Please wait');
  await expect(notices).toContainText('A request is held');
  await page.reload();
  await expect(notices).toContainText('A request is held');
  await expect(rows(page).last()).toContainText('held');
  await expect(page.getByRole('tabpanel')).toContainText('A breakpoint holds this request');
  await showView(page, 'Request');
  await expectAccessible(page, 'held-banner');
  const editor = await openByKey(page, 'Shift+B', 'A request is held');
  // With the focus on Abort, the first space typed would end the request.
  await expect(field(editor, 'Request body')).toBeFocused();
  await field(editor, 'Request body').fill(asking('By hand'));
  await expectAccessible(page, 'held');
  await page.keyboard.press('Escape');
  await openByKey(page, 'Shift+B', 'A request is held');
  await expect(field(editor, 'Request body')).toBeFocused();
  await button(editor, 'Continue with edits').click();
  await edited;
  await expect(rows(page).last()).toContainText('200');
  await expect(notices).toBeEmpty();

  for (const [action, status] of [
    ['Abort', 400],
    ['Continue', 200],
  ] as const) {
    const held = app.chat('Just wait');
    await button(notices, action).click();
    expect((await held).status).toBe(status);
    await expect(notices).toBeEmpty();
  }
  expect(app.server.received.map(({ body }) => body)).toEqual(['Go on', 'By hand', 'Just wait'].map(asking));
});

test('a request that has been edited stays held when its breakpoint is switched off', async ({ page, app }) => {
  await visit(page, app.ui);
  await submit(field(await openByKey(page, 'b', 'Breakpoints'), 'Body contains'), 'secret');
  await expect(page.getByRole('dialog').getByRole('switch')).toBeChecked();
  await page.keyboard.press('Escape');
  const held = app.chat('My secret');
  const notices = region(page, 'Notices');
  await expect(notices).toContainText('A request is held');
  await field(await openByKey(page, 'Shift+B', 'A request is held'), 'Request body').fill(asking('Taken out'));
  await page.keyboard.press('Escape');

  const breakpoint = (await openByKey(page, 'b', 'Breakpoints')).getByRole('switch');
  await breakpoint.click();
  await expect(breakpoint).not.toBeChecked();
  await page.keyboard.press('Escape');
  await button(notices, 'Continue with edits').click();
  await held;
  expect(app.server.received.map(({ body }) => body)).toEqual([asking('Taken out')]);
});

test('a request is copied as code that reads its key from the environment', async ({ page, app }) => {
  const copied = await clipboard(page);
  await withKey(app);
  await visit(page, app.ui, 1);
  const dialog = await openByKey(page, 'c', 'Copy #1 as code');
  await expect(dialog).toContainText('Set MIDSTREAM_API_KEY');
  await expectAccessible(page, 'copy');
  await dialog.getByRole('radio', { name: 'Python' }).click();
  await button(dialog, 'Copy').click();
  await expect.poll(copied).toContain("'authorization': 'Bearer ' + os.environ['MIDSTREAM_API_KEY']");
  expect(await copied()).toContain(asking('Hi'));
});

test('a failing request shrinks within the budget, and is offered as a bug report', async ({ page, app }) => {
  app.answer = (body) =>
    body.includes('"verbosity"')
      ? { status: 400, json: { error: { message: 'Unknown field verbosity' } } }
      : chatStream({});
  await app.chat([user('padding '.repeat(500)), user('More')], { verbosity: 'low', temperature: 1 });
  await visit(page, app.ui, 1);
  const dialog = await openByKey(page, 's', 'Shrink #1');
  await dialog.getByLabel('Limit of requests').fill('25');
  await expectAccessible(page, 'shrink');
  expect(app.server.received).toHaveLength(1);
  await button(dialog, 'Send up to 25 requests').click();
  await expect(dialog).toContainText(/From 4\.\d+ kB to \d+ B/);
  expect(app.server.received.length).toBeLessThanOrEqual(26);
  await expectAccessible(page, 'shrunk');
  await button(dialog, 'Export a bug report').click();
  const { text } = await saved(button(page, 'Save'));
  expect(text).toContain('Unknown field verbosity');
  expect(text).not.toContain('padding padding');
});

test('the probe says what it spends, and offers the rules that a server needs', async ({ page, app }) => {
  app.answer = (body) =>
    body.includes('"developer"')
      ? { status: 400, json: { error: { message: 'Unexpected message role: developer' } } }
      : { json: { choices: [] } };
  await visit(page, app.ui);
  const dialog = await openByKey(page, 'Shift+S', 'Probe a server');
  await expect(dialog).toContainText('This spends tokens');
  expect(app.server.received).toEqual([]);
  await button(dialog, 'Probe').click();
  await expect(dialog.getByRole('alert')).toContainText('lists no model');
  await submit(field(dialog, 'Model'), 'm');
  await expect(dialog.getByRole('listitem').first()).toContainText(/Codex.*Unexpected message role/, {
    timeout: 30_000,
  });
  await expect(dialog).toContainText(/0 of \d+ tool loops passed.*It needs: developer-to-system/);
  await expectAccessible(page, 'probe');
  expect((await saved(button(dialog, 'Save as Markdown'))).text).toContain('### Codex: fails');
  await dialog.getByRole('button', { name: /Switch on/ }).click();
  await expect(page.getByText(/On for .*, from the next request/)).toBeVisible();
  expect((await app.chat([{ role: 'developer', content: 'Be brief' }, user('Hi')])).status).toBe(200);
});

test('what a probe found can be switched on when it includes a setting of the server', async ({ page, app }) => {
  const upstream = new URL(app.server.url).host;
  const needed = [{ rule: 'correct-path', options: { from: '/v1', to: '/api/v1' }, lossy: false }];
  const results = [{ id: 'plain', title: 'A plain request', api: 'chat', accepted: true, detail: '', fix: null }];
  const result = { model: 'm', profile: null, failure: null, agents: [], results, needed, upstream };
  await page.route('**/api/probe', (route) => route.fulfill({ json: { result } }));
  await page.goto(app.ui);
  const dialog = await openByKey(page, 'Shift+S', 'Probe a server');
  await dialog.getByLabel('Server').fill(app.server.url);
  await button(dialog, 'Probe').click();
  await button(dialog, 'Switch on 1 rule').click();
  await expect(dialog).toContainText('The rules are on');
});
