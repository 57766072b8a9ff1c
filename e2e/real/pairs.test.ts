import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { cacheFaults } from '../../src/faults/cache';
import { roundTripFaults } from '../../src/faults/round-trips';
import { serve } from '../support/midstream';
import { post } from '../support/model-server';
import { READ_NOTE, runAgent, WORKED } from './support/agents';
import { llama, ollama } from './support/servers';

const CODEX_OWN_MODEL = 'gpt-6.3-astra';

const working = [
  ['Codex on llama.cpp', 'codex', () => llama(READ_NOTE.codex)],
  ['Claude Code on llama.cpp', 'claude', () => llama(READ_NOTE.claude)],
  ['opencode on llama.cpp, by Chat Completions', 'opencode', () => llama(READ_NOTE.opencode)],
  ['pi on llama.cpp', 'pi', () => llama(READ_NOTE.pi)],
];

const broken = [
  ['Codex on Ollama', 'codex', () => ollama(READ_NOTE.codex)],
  ["Codex's default model on llama.cpp", 'codex', () => llama(READ_NOTE.codexScript), { model: null }],
  [
    "Codex's default model on Ollama",
    'codex',
    () => ollama(READ_NOTE.codexScript, { model: CODEX_OWN_MODEL }),
    { model: CODEX_OWN_MODEL },
  ],
  ['Codex on a system-first template', 'codex', () => llama(READ_NOTE.codex, { systemFirst: true })],
  ['Claude Code on a system-first template', 'claude', () => llama(READ_NOTE.claude, { systemFirst: true })],
  ['opencode on llama.cpp, by Responses', 'opencode', () => llama(READ_NOTE.opencode), { sdk: '@ai-sdk/openai' }],
];

describe.each([...working, ...broken])('%s', (_, agent, start, options = {}) => {
  it("works with the server's profile", async () => {
    const { url, profile } = await start();
    const { outcome, exchanges, code } = await runAgent(agent, url, { ...options, flags: ['--profile', profile] });
    expect({ ...outcome, code }).toEqual({ ...WORKED, code: 0 });
    expect(exchanges.flatMap(({ findings }) => findings).filter(({ severity }) => severity === 'error')).toEqual([]);
  });
});

describe.each(working)('%s', (_, agent, start) => {
  it('is captured with no rule on, as one conversation with no round-trip warning', async () => {
    const { outcome, exchanges, session, stderr } = await runAgent(agent, (await start()).url);
    expect(outcome).toEqual(WORKED);
    expect(session).toMatchObject({ name: agent, kind: 'run' });
    expect(stderr).toContain(`captured ${exchanges.length} model calls`);
    const last = exchanges.findLast(({ blocks }) => blocks.some(({ text }) => text?.includes('SCRIPT_DONE')));
    const turns = exchanges.filter(({ conversation }) => conversation === last.conversation);
    expect(turns.map(({ blocks }) => blocks.map(({ kind }) => kind))).toEqual([
      ['reasoning', 'tool_call'],
      ['reasoning', 'text'],
    ]);
    const roundTrip = new Set([...roundTripFaults, ...cacheFaults].flatMap(({ checks }) => checks).map(({ id }) => id));
    expect(
      exchanges
        .flatMap(({ findings }) => findings)
        .filter(({ id, severity }) => roundTrip.has(id) && severity !== 'info'),
    ).toEqual([]);
  });
});

describe.each(broken)('%s', (_, agent, start, options = {}) => {
  it('fails with no rule on, and is repaired by `fix` alone', async () => {
    const { url } = await start();
    let run = await runAgent(agent, url, options);
    expect(run.outcome).not.toEqual(WORKED);
    const works = ({ outcome }) => outcome.toolRan && outcome.answered && outcome.refused.length === 0;
    // A fault in the second turn only shows once the first turn passes.
    for (let round = 0; round < 2 && !works(run); round++) {
      for (const { id } of run.exchanges) await run.cli.json('fix', `${id}`, '--lossy');
      run = await runAgent(agent, url, { ...options, cli: run.cli });
    }
    expect(run.outcome).toEqual(WORKED);
  });
});

it("Codex's apply_patch edits a file through llama.cpp", async () => {
  const input =
    '*** Begin Patch\n*** Update File: note.txt\n@@\n-the gate code is in the drawer\n+patched\n*** End Patch\n';
  const { url, profile } = await llama({ name: 'apply_patch', arguments: { input } });
  const { cwd, outcome } = await runAgent('codex', url, { model: 'gpt-5.5', flags: ['--profile', profile] });
  expect(outcome).toMatchObject({ refused: [], answered: true });
  expect(readFileSync(join(cwd, 'note.txt'), 'utf8')).toBe('patched\n');
});

it('a note that the profile moves stays behind the result, though llama.cpp puts words before results', async () => {
  const template = `{% for turn in messages %}{% if turn.content and 'sandbox' in turn.content %}{{ raise_exception('It follows a ' ~ messages[loop.index0 - 1].role) }}{% endif %}{{ turn.content }}{% endfor %}`;
  const { url, profile } = await llama(READ_NOTE.claude, { template });
  const { proxy } = await serve({ upstream: url, flags: ['--profile', profile] });
  const messages = [
    { role: 'user', content: 'Run it' },
    { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'Bash', input: {} }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: 'done' }] },
    { role: 'system', content: 'The sandbox is off.' },
  ];
  const { text } = await post(`${proxy}/v1/messages`, { model: 'scripted', max_tokens: 9, messages });
  expect(text).toContain('It follows a tool');
});
