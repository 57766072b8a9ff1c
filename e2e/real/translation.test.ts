import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { READ_NOTE, runAgent, WORKED } from './support/agents';
import { gate } from './support/gate';
import { FILE_TEXT } from './support/sandbox';
import { geminiServer } from './support/scripted-servers';
import { llama, ollama } from './support/servers';

const SERVERS = [
  { title: 'llama.cpp, Chat', api: 'chat', start: llama },
  { title: 'llama.cpp, Responses', api: 'responses', start: llama },
  { title: 'llama.cpp, Anthropic', api: 'anthropic', start: llama },
  { title: 'Ollama, its own API', api: 'ollama', start: ollama },
  { title: 'A scripted server, Gemini', api: 'gemini', start: geminiServer },
];

/** `only` names the servers for a variant that need not meet them all. */
const AGENTS = [
  { title: 'Codex', agent: 'codex', speaks: 'responses' },
  {
    title: 'Codex, its default model',
    agent: 'codex',
    speaks: 'responses',
    call: 'codexScript',
    model: null,
    only: ['chat'],
  },
  { title: 'Claude Code', agent: 'claude', speaks: 'anthropic' },
  { title: 'opencode', agent: 'opencode', speaks: 'chat' },
  { title: 'Gemini CLI', agent: 'gemini', speaks: 'gemini' },
  { title: 'pi, by Chat', agent: 'pi', speaks: 'chat' },
  { title: 'pi, by Responses', agent: 'pi', speaks: 'responses', api: 'openai-responses', only: ['chat'] },
  { title: 'pi, by Anthropic', agent: 'pi', speaks: 'anthropic', api: 'anthropic-messages', path: '', only: ['chat'] },
  {
    title: 'pi, by Gemini',
    agent: 'pi',
    speaks: 'gemini',
    api: 'google-generative-ai',
    path: '/v1beta',
    only: ['chat'],
  },
];

const isTried = ({ speaks, only }, { api }) => api !== speaks && (only?.includes(api) ?? true);
const results = new Map<string, string>();

async function throughGate({ start, api }, call, agent, options = {}) {
  const { url, profile } = await start(call);
  const gated = await gate(url, api);
  const flags = ['--upstream-api', api, '--model', 'scripted', ...(profile ? ['--profile', profile] : [])];
  return { ...(await runAgent(agent, gated.url, { ...options, flags })), calls: gated.calls };
}

describe.each(AGENTS)('$title', (client) => {
  const { title, agent, speaks, only, call = agent, ...options } = client;

  it.each(SERVERS.filter((server) => isTried(client, server)))('works on $title', async (server) => {
    const cell = `${title} on ${server.title}`;
    results.set(cell, '**fails**');
    const { outcome, code, exchanges, calls } = await throughGate(server, READ_NOTE[call], agent, options);
    expect({ ...outcome, code }).toEqual({ ...WORKED, code: 0 });

    const last = exchanges.findLast(({ blocks }) => blocks.some(({ text }) => text?.includes('SCRIPT_DONE')));
    const turns = exchanges.filter(({ conversation }) => conversation === last.conversation);
    expect(turns.map(({ api, attempts }) => [api, attempts[0].api])).toEqual(Array(2).fill([speaks, server.api]));
    const thought = JSON.stringify(turns[0].blocks[0].text.trim()).slice(1, -1);
    expect(turns[0].blocks[0].kind).toBe('reasoning');
    expect(calls.findLast((body) => body.includes(FILE_TEXT))).toContain(thought);
    if (server.api === 'gemini') expect(calls.findLast((body) => body.includes(FILE_TEXT))).toContain('c2lnbmVk');

    const findings = exchanges.flatMap((exchange) => exchange.findings);
    expect(findings.filter(({ id, severity }) => severity !== 'info' && id !== 'translation-loss')).toEqual([]);
    const isLossy = turns.some(({ findings }) => findings.some(({ id }) => id === 'translation-loss'));
    results.set(cell, isLossy ? 'works, with a loss' : 'works');
  });
});

it('docs/bridges.md has these results', ({ skip }) => {
  const cellOf = (client, server) => {
    if (isTried(client, server)) return results.get(`${client.title} on ${server.title}`) ?? skip();
    return server.api === client.speaks ? 'own API' : 'not run';
  };
  const rows = [
    ['Agent', ...SERVERS.map(({ title }) => title)],
    Array(SERVERS.length + 1).fill('---'),
    ...AGENTS.map((client) => [client.title, ...SERVERS.map((server) => cellOf(client, server))]),
  ];
  const page = `# Agents on other APIs

Each cell is a run of the real agent through [translation](translation.md), against a server that takes model calls in
that one API. It works if the agent ran the model's tool, the server got its reasoning back with the result, the answer
arrived, and nothing was refused. A loss is a dropped part that could change an answer, such as a hosted web search.

${rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}

\`npm run test:real -- translation --update\` writes this page. The versions of the agents and servers are pinned in
[\`programs.mjs\`](../e2e/real/support/programs.mjs).
`;
  return expect(page).toMatchFileSnapshot('../../docs/bridges.md');
});

it("Codex's apply_patch edits a file through a server that has only Chat", async () => {
  const input = `*** Begin Patch\n*** Update File: note.txt\n@@\n-${FILE_TEXT}\n+patched\n*** End Patch\n`;
  const call = { name: 'apply_patch', arguments: { input } };
  const { cwd, outcome } = await throughGate(SERVERS[0], call, 'codex', { model: 'gpt-5.5' });
  expect(outcome).toMatchObject({ refused: [], answered: true });
  expect(readFileSync(join(cwd, 'note.txt'), 'utf8')).toBe('patched\n');
});

it("Codex's own provider works over its WebSocket", async () => {
  const { outcome, exchanges, calls } = await throughGate(SERVERS[0], READ_NOTE.codex, 'codex', { builtIn: true });
  expect(outcome).toMatchObject({ toolRan: true, answered: true });
  // The first is its warm-up.
  expect(exchanges.map(({ transport }) => transport)).toEqual(Array(3).fill('websocket'));
  expect(exchanges.map(({ attempts }) => attempts.map(({ api }) => api))).toEqual([[], ['chat'], ['chat']]);
  expect(calls.at(-1)).toContain(JSON.stringify(exchanges[1].blocks[0].text.trim()).slice(1, -1));
  const findings = exchanges.flatMap((exchange) => exchange.findings);
  expect(findings.filter(({ id, severity }) => severity !== 'info' && id !== 'translation-loss')).toEqual([]);
});
