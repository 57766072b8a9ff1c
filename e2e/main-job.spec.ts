import { mainJob } from './main-job';
import { test } from './support/window';

test('the main job, in a browser', async ({ page, app }) => {
  await page.goto(app.ui);
  await mainJob(page, app);
});
