import { test as base, expect, type Page } from '@playwright/test';
import { serve } from './midstream';
import { chatStream, modelServer, post } from './model-server';

/** A promise that a test settles when it is ready for the server to go on. */
export function gate() {
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export const user = (content: unknown) => ({ role: 'user', content });

/** `app` is an engine in front of a scripted server. Set `app.answer` to change what the server says. */
export const test = base.extend<{ app }>({
  app: async ({ page }, use) => {
    const app = { answer: (_body: string) => chatStream({ content: 'Hello.' }) };
    const server = await modelServer((body) => app.answer(body));
    const engine = await serve({ upstream: server.url });
    const chat = (messages: string | object[], fields = {}) =>
      post(`${engine.proxy}/v1/chat/completions`, {
        model: 'm',
        stream: true,
        messages: typeof messages === 'string' ? [user(messages)] : messages,
        ...fields,
      });
    const thrown = [];
    page.on('pageerror', (error) => thrown.push(error.message));
    await use(Object.assign(app, engine, { server, chat }));
    server.close();
    await engine.stop();
    expect(thrown).toEqual([]);
  },
});

export const rows = (page: Page) => page.locator('.exchange-row');
export const blocks = (page: Page) => page.getByRole('region', { name: 'Blocks' }).getByRole('article');
export const ruleSwitch = (page: Page, id: string) => page.getByRole('switch', { name: id, exact: true });
export const showView = (page: Page, name: string) => page.getByRole('tab', { name }).click();
export const button = (within: Pick<Page, 'getByRole'>, name: string) =>
  within.getByRole('button', { name, exact: true });
