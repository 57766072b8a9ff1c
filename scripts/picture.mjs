// Takes the README's picture: a scripted agent that speaks Responses, translated for a scripted Chat server.
// Run it from the project's root, after `npm run build`.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startMidstream } from '../bench/support/midstream.mjs';
import { launchBrowser } from '../bench/window/page.mjs';

const TURNS = 32;
const [SHOWN_TURN, STALLED_TURN] = [21, 12];
const MODEL = 'qwen3-coder';

/** What the model thinks, the command that it runs, what that prints, and how many milliseconds that takes. */
const STEPS = [
  [
    'Two waits of 30 ms leave 40 ms of slack on the real clock. A busy runner uses that up, so I run the test under load.',
    'npm test -- retry',
    'FAIL test/retry.test.ts > gives up after three tries\nAssertionError: expected 112 to be less than 100',
    700,
  ],
  ['The limit may have been changed lately.', 'git log --oneline -1 test', '9c1e4f2 Tighten the retry test', 60],
  ['The runner may have a timeout of its own.', 'cat vitest.config.ts', 'export default defineConfig({})', 40],
  [
    'Now for where it waits.',
    'grep -n setTimeout src/retry.ts',
    '14: await new Promise((go) => setTimeout(go, delay));',
    90,
  ],
  ['I should read the whole helper.', 'cat src/retry.ts', 'export async function retry(task, { tries, delay }) {', 40],
];
const stepOf = (turn) => STEPS[(turn - 1) % STEPS.length];
const promptTokens = (turn) => 8000 + turn * 1150;

async function answer(request, response) {
  const { messages } = await json(request);
  const turn = messages.filter(({ role }) => role === 'tool').length + 1;
  const [thought, cmd] = stepOf(turn);
  const cached = turn === 1 || turn === SHOWN_TURN ? 0 : promptTokens(turn - 1);
  const send = (delta, finish_reason = null, usage) => {
    const choices = [{ index: 0, delta, finish_reason }];
    const chunk = { id: `chatcmpl-${turn}`, object: 'chat.completion.chunk', created: 1, model: MODEL, choices, usage };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  await sleep(cached ? 120 : 800);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send({ role: 'assistant' });
  for (const word of thought.split(/(?<= )/)) {
    send({ reasoning_content: word });
    await sleep(20);
  }
  if (turn === STALLED_TURN) await sleep(1200);
  const call = { name: 'shell', arguments: JSON.stringify({ cmd }) };
  send({ tool_calls: [{ index: 0, id: `call_${turn}`, type: 'function', function: call }] });
  const usage = { prompt_tokens: promptTokens(turn), completion_tokens: 40, total_tokens: promptTokens(turn) + 40 };
  send({}, 'tool_calls', { ...usage, prompt_tokens_details: { cached_tokens: cached } });
  response.end('data: [DONE]\n\n');
}

async function playAgent(url) {
  const parameters = { type: 'object', properties: { cmd: { type: 'string' } }, required: ['cmd'] };
  const tools = [{ type: 'function', name: 'shell', parameters }];
  const input = [{ role: 'user', content: 'Why does the retry test fail only in CI?' }];
  for (let turn = 1; turn <= TURNS; turn++) {
    const body = JSON.stringify({ model: MODEL, stream: true, instructions: 'You are a coding agent.', tools, input });
    const headers = { 'content-type': 'application/json' };
    const stream = await (await fetch(`${url}/v1/responses`, { method: 'POST', headers, body })).text();
    const { output } = JSON.parse(/^data: (.*"response\.completed".*)$/m.exec(stream)[1]).response;
    const [, , printed, milliseconds] = stepOf(turn);
    await sleep(milliseconds);
    input.push(...output, { type: 'function_call_output', call_id: output.at(-1).call_id, output: printed });
  }
}

const server = createServer((request, response) =>
  request.method === 'POST' ? answer(request, response) : response.writeHead(404).end(),
);
await once(server.listen(0, '127.0.0.1'), 'listening');
const upstream = `127.0.0.1:${server.address().port}`;
const engine = await startMidstream(`http://${upstream}`);
await engine.call('changeServer', { upstream, choices: { api: 'chat', auto: 'lossless' } });
await playAgent(engine.url);

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
await page.goto(`${engine.ui}#${SHOWN_TURN}/conversation`);
await page.getByRole('button', { name: 'Add a profile' }).click();
await page.getByRole('menuitem', { name: 'llama.cpp', exact: true }).click();
await page
  .getByRole('dialog')
  .getByRole('button', { name: /^Switch o/ })
  .click();
await page.getByText(/\d+ rules on/).waitFor();
await page.reload();
await page.getByRole('button', { name: /without hits/ }).click();
await page.locator('.rules-pane .scroll').evaluate((pane) => pane.scrollTo(0, 0));
await page.mouse.move(0, 0);
await sleep(1000);
await page.screenshot({ path: 'docs/images/window.png' });
await browser.close();
await engine.stop();
process.exit();
