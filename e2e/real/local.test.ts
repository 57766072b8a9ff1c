import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { commandsIn, midstream } from '../support/midstream';
import { LOCAL_TASKS, READ_NOTE } from './support/agents';
import { program } from './support/programs.mjs';
import { FILE_TEXT, sandbox } from './support/sandbox';
import { ANSWER } from './support/scripted-model';
import { llama, ollama } from './support/servers';

const SERVERS = {
  'llama.cpp': (call) => llama(call, { port: 8080, systemFirst: true }),
  Ollama: (call) => ollama(call, { port: 11434 }),
};

async function runLocal(agent, box) {
  const cli = commandsIn();
  const { args, env } = LOCAL_TASKS[agent];
  const command = ['run', '--local', '--data-dir', cli.dataDir, '--', program(agent), ...args];
  const { code, stdout, stderr } = await midstream(command, {
    cwd: box.cwd,
    env: { ...box.env, ...env },
    timeout: 120_000,
  });
  expect({ code, answered: stdout.includes(ANSWER) }, stderr).toEqual({ code: 0, answered: true });
  expect(await cli.json('list', '--search', FILE_TEXT)).not.toEqual([]);
  return stderr;
}

describe.each(Object.keys(SERVERS))('run --local on %s', (server) => {
  it.each(Object.keys(LOCAL_TASKS))('gets %s through a tool loop from an empty home', async (agent) => {
    await SERVERS[server](READ_NOTE[agent]);
    expect(await runLocal(agent, sandbox())).toMatch(/using scripted.* on (llama\.cpp|ollama)[\s\S]*look at it/);
  });
});

/** Each sends its agent to another server, which is not there. */
const OWN_FILES = {
  codex: ['.codex/config.toml', 'model = "gpt-5.5"\nmodel_provider = "openai"\n'],
  claude: [
    '.claude/settings.json',
    '{"env":{"ANTHROPIC_BASE_URL":"http://127.0.0.1:9","ANTHROPIC_AUTH_TOKEN":"dummy"}}',
  ],
  opencode: [
    '.config/opencode/opencode.json',
    '{"$schema":"https://opencode.ai/config.json","model":"anthropic/claude-opus-5"}',
  ],
  pi: ['.pi/agent/models.json', '{"providers":{"openai":{"baseUrl":"http://127.0.0.1:9"}}}'],
  gemini: [
    '.gemini/settings.json',
    '{\n  // Signed in.\n  "security": {"auth": {"selectedType": "oauth-personal"}}\n}',
  ],
};

it.each(Object.keys(OWN_FILES))("overrides %s's own settings, and leaves their file as it is", async (agent) => {
  await SERVERS['llama.cpp'](READ_NOTE[agent]);
  const box = sandbox();
  const [path, content] = OWN_FILES[agent];
  const file = box.write(path, content);
  await runLocal(agent, box);
  expect(readFileSync(file, 'utf8').slice(0, content.length)).toBe(content);
});

const VENDOR_KEYS = { codex: 'CODEX_API_KEY', claude: 'ANTHROPIC_API_KEY', gemini: 'GEMINI_API_KEY' };

it.each(Object.keys(VENDOR_KEYS))("run --upstream takes the place of %s's vendor, without --local", async (agent) => {
  const { url } = await llama(READ_NOTE[agent]);
  const box = sandbox();
  box.write('.gemini/settings.json', { security: { auth: { selectedType: 'gemini-api-key' } } });
  const { args, env } = LOCAL_TASKS[agent];
  const model = ['--model', agent === 'gemini' ? 'gemini-2.5-pro' : 'scripted'];
  const flags = ['--data-dir', commandsIn().dataDir, '--upstream', url, '--upstream-api', 'chat', '--auto-lossy'];
  const { stdout, stderr } = await midstream(['run', ...flags, '--', program(agent), ...args, ...model], {
    cwd: box.cwd,
    env: { ...box.env, ...env, [VENDOR_KEYS[agent]]: 'dummy-key-for-tests' },
    timeout: 120_000,
  });
  expect(stdout, stderr).toContain(ANSWER);
});
