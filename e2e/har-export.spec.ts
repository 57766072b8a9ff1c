import { expect, test } from '@playwright/test';
import { commandsIn } from './support/midstream';

test("Chromium's own DevTools importer reads an exported HAR, with its events and messages", async ({ page }) => {
  const cli = commandsIn();
  await cli.json('import', 'src/fixtures/samples/version-1.midstream');
  const { stdout } = await cli.run('export', '--format', 'har', '-o', '-');

  const opened = await page.goto('devtools://devtools/bundled/devtools_app.html').catch(() => null);
  test.skip(opened === null, 'This browser has no DevTools');
  const requests = await page.evaluate(async (text) => {
    const { HARFormat, Importer } = await import(new URL('models/har/har.js', location.href).href);
    const imported = Importer.Importer.requestsFromHARLog(new HARFormat.HARRoot(JSON.parse(text)).log);
    return Promise.all(
      imported.map(async (request) => ({
        status: request.statusCode,
        sent: await request.requestFormData(),
        received: (await request.requestContentData()).text,
        events: request.eventSourceMessages().map(({ data }) => data),
        messages: request.frames().map(({ type, text }) => `${type} ${text}`),
      })),
    );
  }, stdout);

  expect(requests).toMatchObject([
    {
      status: 200,
      sent: expect.stringContaining('Price?'),
      events: [
        expect.stringContaining('Easy.'),
        expect.stringContaining('5 €'),
        expect.stringContaining('stop'),
        '[DONE]',
      ],
    },
    { status: 404, received: '{"error":{"message":"No such model"}}' },
    { status: 101, messages: ['send hi', 'receive AP8='] },
  ]);
});
