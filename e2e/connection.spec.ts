import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type WebSocketRoute } from '@playwright/test';
import { scratch, serve } from './support/midstream';
import { chatStream } from './support/model-server';
import { blocks, button, gate, rows, ruleSwitch, showView, test } from './support/window';

/** A reply of three words, each later one behind a gate. */
function slowReply(app) {
  const gates = [gate(), gate()];
  const [first, second, ...rest] = chatStream({ content: 'One ' }, { content: 'two ' }, { content: 'three.' });
  app.answer = async function* () {
    yield first;
    await gates[0].opened;
    yield second;
    await gates[1].opened;
    yield* rest;
  };
  return gates;
}

const text = (page) => blocks(page).locator('.prose');

test('a reload in mid-stream loses nothing and repeats nothing', async ({ page, app }) => {
  const [second, third] = slowReply(app);
  await page.goto(app.ui);
  const reply = app.chat('Count');
  await expect(text(page)).toHaveText('One');
  await page.reload();
  await expect(text(page)).toHaveText('One');
  second.open();
  await expect(text(page)).toHaveText('One two');
  third.open();
  await expect(text(page)).toHaveText('One two three.');
  expect((await reply).text).toContain('[DONE]');
});

test('a link to a view is followed, although the selection changes at that moment', async ({ page, app }) => {
  await app.chat('First');
  await app.chat('Second');
  await page.goto(app.ui);
  await expect(rows(page)).toHaveCount(2);
  await page.evaluate(() => {
    location.hash = '1/request';
    dispatchEvent(new CustomEvent('midstream:select', { detail: 2 }));
  });
  await expect(page.getByRole('region', { name: 'Request' })).toContainText('First');
});

test('a reload comes back to the same exchange and view', async ({ page, app }) => {
  await app.chat('First');
  await app.chat('Second');
  await page.goto(app.ui);
  await rows(page).first().click();
  await showView(page, 'Request');
  await page.reload();
  await expect(page.getByRole('region', { name: 'Request' })).toContainText('First');
});

test('no row shows before the whole list has come', async ({ page, app }) => {
  await app.chat('First');
  await app.service.listExchanges({});
  const listing = gate();
  await page.route('**/api/listExchanges', async (route) => {
    const response = await route.fetch();
    await listing.opened;
    await route.fulfill({ response });
  });
  await page.goto(app.ui);
  await expect(page.getByText('No rule is on')).toBeVisible();
  await app.chat('Second');
  // Patches come in order, so a page that shows this switch has had the exchange too.
  await app.service.setRule({ rule: 'split-think-tags', enabled: true });
  await expect(ruleSwitch(page, 'split-think-tags')).toBeChecked();
  expect(await rows(page).allTextContents()).toEqual([]);
  listing.open();
  await expect(rows(page)).toHaveText([/First/, /Second/]);
  // The page lists again once its socket is open, and that call may still be under way.
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});

test('a lost connection is shown, traffic goes on, and the page catches up', async ({ page, app }) => {
  let reachable = true;
  let socket: WebSocketRoute;
  await page.routeWebSocket(/api\/live/, (route) => {
    socket = route;
    if (reachable) route.connectToServer();
    else route.close();
  });
  const [second, third] = slowReply(app);
  await page.goto(app.ui);
  const reply = app.chat('Count');
  await expect(text(page)).toHaveText('One');

  reachable = false;
  await socket.close();
  await expect(page.getByText('lost its connection')).toBeVisible();
  second.open();
  app.answer = () => chatStream({ content: 'Hello.' });
  expect((await app.chat('Meanwhile')).status).toBe(200);

  reachable = true;
  await expect(page.getByText('lost its connection')).toBeHidden();
  await expect(rows(page)).toHaveText([/^liveCount/, /^200Meanwhile/]);
  await expect(text(page)).toHaveText('One two');
  third.open();
  await reply;
  await expect(rows(page).first()).toHaveText(/^200/);
});

test('a failed query says why, and can be tried again', async ({ page, app }) => {
  await app.chat('Hi');
  await page.route(
    '**/api/getPrompt',
    (route) => route.fulfill({ status: 500, json: { error: { message: 'The disk is asleep.' } } }),
    { times: 1 },
  );
  await page.goto(app.ui);
  await showView(page, 'Request');
  await expect(page.getByRole('alert')).toContainText('The disk is asleep.');
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(page.getByRole('region', { name: 'Request' })).toContainText('Hi');
});

test('a view whose code cannot be fetched says so, and the others go on working', async ({ page, app }) => {
  await app.chat('Hi');
  await page.route('**/timing-view-*.js', (route) => route.abort());
  await page.goto(app.ui);
  await showView(page, 'Timing');
  await expect(page.getByRole('alert')).toContainText('could not be fetched');
  await showView(page, 'Blocks');
  await expect(text(page)).toHaveText('Hello.');
});

test('a long block that is still growing keeps its end in view', async ({ page, app }) => {
  const [more, end] = [gate(), gate()];
  const [long, last, ...rest] = chatStream(
    { content: 'A line of thought.\n'.repeat(2000) },
    { content: 'The latest line.' },
  );
  app.answer = async function* () {
    yield long;
    await more.opened;
    yield last;
    await end.opened;
    yield* rest;
  };
  await page.goto(app.ui);
  const reply = app.chat('Think hard');
  await expect(blocks(page)).toContainText('A line of thought.');
  more.open();
  await expect(blocks(page).getByText('The latest line.')).toBeInViewport();
  end.open();
  await reply;
});

test('a notice from the engine stays until it is dismissed', async ({ page }) => {
  const dataDir = scratch();
  writeFileSync(join(dataDir, 'captures.db'), 'This is no database. '.repeat(100));
  const engine = await serve({ dataDir });
  await page.goto(engine.ui);
  const notices = page.getByRole('region', { name: 'Notices' });
  await expect(notices).toContainText('damaged');
  await button(notices, 'Dismiss').click();
  await expect(notices).toBeEmpty();
  await engine.stop();
});
