import { expect, type Page } from '@playwright/test';
import axe from 'axe-core';
import { settled } from './dialogs';

/** Fails on anything that axe rates serious or critical in what the page shows now. */
export async function expectAccessible(page: Page, what: string) {
  // Text that is fading in has no contrast yet.
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await settled(page);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ resultTypes: ["violations"] })');
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  expect.soft(serious, what).toEqual([]);
}
