import { expect, it } from 'vitest';
import { serve } from '../support/midstream';
import { chatStream, modelServer, post } from '../support/model-server';

const call = { id: 'read:0', type: 'function', function: { name: 'read', arguments: '{}' } };
const step = [
  { role: 'assistant', tool_calls: [call] },
  { role: 'tool', tool_call_id: call.id, content: 'ok' },
];

it('finds dropped reasoning, and after `fix` and a restart gives each turn its own back', async () => {
  let replies = 0;
  const server = await modelServer(() =>
    chatStream({ reasoning_content: `Thought ${++replies}` }, { tool_calls: [{ index: 0, ...call }] }),
  );
  const send = ({ proxy }, task: string, ...steps: object[][]) =>
    post(`${proxy}/v1/chat/completions`, {
      model: 'm',
      stream: true,
      tools: [{ type: 'function', function: { name: 'read', parameters: { type: 'object', properties: {} } } }],
      messages: [{ role: 'user', content: task }, ...steps.flat()],
    });

  const first = await serve({ upstream: server.url });
  await send(first, 'Fix A');
  await send(first, 'Fix B');
  await send(first, 'Fix A', step);
  const listed = await first.json('list');
  expect(listed.map(({ conversation }) => conversation)).toEqual([1, 2, 1]);
  expect(listed[2].findings).toContainEqual(expect.objectContaining({ id: 'reasoning-dropped', severity: 'warning' }));
  await first.json('fix', '3');
  await first.stop();

  const second = await serve({ upstream: server.url, dataDir: first.dataDir });
  await send(second, 'Fix A', step, step);
  const { messages } = JSON.parse(server.received.at(-1).body);
  expect(messages.flatMap((message) => message.reasoning_content ?? [])).toEqual(['Thought 1', 'Thought 3']);
  const [repaired] = await second.json('show', '4');
  expect(repaired.conversation).toBe(1);
  expect(repaired.findings.filter(({ severity }) => severity !== 'info')).toEqual([]);
  await second.stop();
  server.close();
});
