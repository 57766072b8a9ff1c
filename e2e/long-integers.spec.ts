import { expect } from '@playwright/test';
import { visit } from './support/dialogs';
import { post } from './support/model-server';
import { showView, test } from './support/window';

// Both are 1234567890123456800 once they are parsed.
const [FIRST, SECOND] = ['1234567890123456781', '1234567890123456782'];

const request = (ticket: string) => `{
  "model": "m", "max_tokens": 9, "seed": ${ticket},
  "tools": [{ "name": "close", "input_schema": { "type": "object", "maxProperties": 9223372036854775807 } }],
  "messages": [
    { "role": "user", "content": "Close it" },
    { "role": "assistant", "content": [{ "type": "tool_use", "id": "c", "name": "close", "input": { "ticket": ${ticket} } }] },
    { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "c", "content": "Closed" }] }
  ]
}`;

test('an integer above 2^53 in a request is shown as it was sent', async ({ page, app }) => {
  app.answer = () => ({
    json: { type: 'message', content: [{ type: 'text', text: 'Done.' }], stop_reason: 'end_turn' },
  });
  for (const ticket of [FIRST, SECOND]) await post(`${app.proxy}/v1/messages`, request(ticket));
  await visit(page, app.ui, 2);
  const view = page.getByRole('tabpanel');

  await showView(page, 'Request');
  await expect(view.getByRole('article', { name: 'Tool call' })).toContainText(`"ticket": ${SECOND}`);
  await view.getByText(`seed: ${SECOND}`).click();
  await expect(view).toContainText(`"seed": ${SECOND}`);
  await view.locator('.prompt-section').getByText('close').click();
  await view.locator('.tool-name').click();
  await expect(view).toContainText('"maxProperties": 9223372036854775807');

  await showView(page, 'Conversation');
  await expect(view).toContainText(`"ticket": ${SECOND}`);

  const { sections } = await app.service.compareExchanges({ before: 1, after: 2 });
  expect(sections.flatMap(({ entries }) => entries).filter(({ change }) => change !== 'same')).toMatchObject([
    { label: 'seed', before: FIRST, after: SECOND },
    { before: `{"ticket":${FIRST}}`, after: `{"ticket":${SECOND}}` },
  ]);
  const { prompt } = await app.service.getRedacted({ id: 2 });
  expect(prompt.messages[1].parts).toMatchObject([{ arguments: `{"ticket":${SECOND}}` }]);
});
