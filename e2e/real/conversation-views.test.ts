import { chromium, expect as onPage } from '@playwright/test';
import { expect, it, onTestFinished } from 'vitest';
import { findBrowser } from '../support/browser.mjs';
import { serve } from '../support/midstream';
import { READ_NOTE, runAgent, WORKED } from './support/agents';
import { FILE_TEXT } from './support/sandbox';
import { ANSWER } from './support/scripted-model';
import { geminiServer } from './support/scripted-servers';
import { llama } from './support/servers';

it.each(['codex', 'claude', 'opencode', 'pi', 'gemini'])(
  'shows a run of %s in each conversation view, finds it and resends it',
  async (agent) => {
    const { url } = await (agent === 'gemini' ? geminiServer() : llama(READ_NOTE[agent]));
    const { outcome, exchanges, cli } = await runAgent(agent, url);
    expect(outcome).toEqual(WORKED);
    const called = exchanges.find(({ blocks }) => blocks.some(({ kind }) => kind === 'tool_call'));
    const answered = exchanges.findLast(({ conversation }) => conversation === called.conversation);

    const engine = await serve({ dataDir: cli.dataDir });
    const browser = await chromium.launch({ executablePath: findBrowser() });
    onTestFinished(async () => void (await Promise.all([browser.close(), engine.stop()])));
    const page = await browser.newPage();
    const see = onPage.configure({ timeout: 30_000 });
    await page.goto(engine.ui);
    await page.locator(`[data-id="${answered.id}"]`).click();

    await page.getByRole('tab', { name: 'Conversation' }).click();
    const turn = page.getByRole('article', { name: 'Turn 1', exact: true });
    await see(turn.locator('[data-kind="tool_call"] [data-kind="tool_result"]')).toHaveCount(1);
    await see(turn).toContainText(new RegExp(`Sent back (unchanged )?in #${answered.id}`));

    await page.getByRole('tab', { name: 'Timing' }).click();
    await see(page.getByRole('figure', { name: 'Context by turn' })).toContainText(/Turn 2: [\d,]+/);
    await see(page.getByRole('region', { name: 'Turns' }).getByRole('button')).toHaveCount(2);

    await page.getByRole('tab', { name: 'Compare' }).click();
    await see(page.getByText(`The prompt begins with all of #${called.id}`)).toBeVisible();
    await see(page.getByRole('region', { name: 'History' })).toContainText('tool result');

    await page.getByRole('searchbox', { name: 'Search captures' }).fill(FILE_TEXT);
    await see(page.locator(`[data-id="${called.id}"]`)).toBeHidden();
    await page.locator(`[data-id="${answered.id}"]`).click();

    await page.keyboard.press('Shift+E');
    const dialog = page.getByRole('dialog', { name: 'Edit and resend' });
    await dialog.getByRole('textbox', { name: 'Request body' }).press('ControlOrMeta+Enter');
    for (const name of ['Before', 'Resent'])
      await see(dialog.getByRole('region', { name, exact: true })).toContainText(ANSWER);
  },
);
