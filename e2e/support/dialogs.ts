import { readFile } from 'node:fs/promises';
import { expect, type Locator, type Page } from '@playwright/test';

/** Waits until nothing loads or works. A result can show live before then, while its form still ignores input. */
export const settled = (page: Page) => expect(page.locator('.loading, [aria-busy=true]')).toHaveCount(0);

/** Opens the page, and waits until keys have something to act on: the newest exchange, if `id` names one. */
export async function visit(page: Page, ui: string, id?: number) {
  await page.goto(ui);
  await expect(page.locator('.status-bar')).toContainText('on disk');
  if (id) await expect(page.locator('.exchange-heading')).toContainText(`#${id}`);
  await settled(page);
}

export async function openByKey(page: Page, key: string, name: string) {
  await page.keyboard.press(key);
  const dialog = page.getByRole('dialog', { name });
  await expect(dialog).toBeVisible();
  return dialog;
}

export const field = (within: Locator, name: string) => within.getByRole('textbox', { name });

export async function submit(input: Locator, text: string) {
  await settled(input.page());
  await input.fill(text);
  await input.press('Enter');
}

/** What a click on `button` saves. */
export async function saved(button: Locator) {
  const [download] = await Promise.all([button.page().waitForEvent('download'), button.click()]);
  const path = await download.path();
  return { name: download.suggestedFilename(), path, text: await readFile(path, 'utf8') };
}

export async function choose(button: Locator, files: Record<string, string | Buffer>) {
  const [chooser] = await Promise.all([button.page().waitForEvent('filechooser'), button.click()]);
  await chooser.setFiles(
    Object.entries(files).map(([name, content]) => ({ name, mimeType: '', buffer: Buffer.from(content) })),
  );
}

export async function clipboard(page: Page) {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  return () => page.evaluate(() => navigator.clipboard.readText());
}
