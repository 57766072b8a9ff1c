import { expect, it } from 'vitest';
import { chatChunks, sse } from '../apis/testing/replies';
import { startRig, textOf } from './testing/rig';
import { startServer } from './testing/servers';

const HALF = sse(...chatChunks({ content: 'Hal' }));

it.each([
  ['fails', (response) => response.end(HALF + sse({ error: { message: 'Out of memory.' } })), 'Out of memory.'],
  ['hangs up', (response) => response.write(HALF, () => response.destroy()), 'broke off'],
])('a Gemini client gets the bare error in a read of its own, when the server %s', async (_name, respond, words) => {
  const server = await startServer((response) =>
    respond(response.writeHead(200, { 'content-type': 'text/event-stream' })),
  );
  const rig = await startRig({ upstream: server.url, servers: [{ upstream: null, api: 'chat' }] });
  const { body } = await fetch(`${rig.url}/v1beta/models/m:streamGenerateContent?alt=sse`, {
    method: 'POST',
    body: JSON.stringify({ contents: [{ parts: [{ text: 'Go.' }] }] }),
  });
  const reads = [];
  for await (const bytes of body) reads.push(Buffer.from(bytes).toString());
  expect(reads[0]).toContain('Hal');
  expect(JSON.parse(reads.at(-1)).error.message).toContain(words);
  expect(textOf((await rig.ended()).delivered)).toBe(reads.join(''));
});
