import { describe, expect, it } from 'vitest';
import { closedPort } from '../../src/proxy/testing/servers';
import { midstream, scratch } from '../support/midstream';
import { modelServer } from '../support/model-server';

const PRINT = 'console.log(process.env.OPENAI_BASE_URL, process.env.OPENAI_API_KEY, process.env.ANTHROPIC_AUTH_TOKEN)';

/** Answers as vLLM does. */
const vllm = (...ids) =>
  modelServer(() => ({
    json: { object: 'list', data: ids.map((id) => ({ id, owned_by: 'vllm', max_model_len: 4096 })) },
  }));

const run = (url, flags, ...argv) =>
  midstream(['run', '--local', '--data-dir', scratch(), '--port', '0', '--upstream', url, ...flags, '--', ...argv], {
    env: {
      ...process.env,
      OPENAI_API_KEY: 'a-real-key-of-the-user',
      ANTHROPIC_AUTH_TOKEN: 'a-real-token',
      SERVER_KEY: 'test-key',
    },
  });

describe('run --local', () => {
  it("takes the one model that can chat, and keeps the user's own key from the server", async () => {
    const { url } = await vllm('text-embedding', 'qwen');
    const { stdout, stderr } = await run(`${url}/v1/`, [], 'node', '-e', PRINT);
    expect(stderr).toContain(`using qwen on vllm at ${url}`);
    expect(stdout).toBe(`${url}/v1 none undefined\n`);
    expect((await run(url, ['--key-env', 'SERVER_KEY'], 'node', '-e', PRINT)).stdout).toContain('test-key');
  });

  it('lists several models where it cannot ask, and takes --model', async () => {
    const { url } = await vllm('qwen', 'gemma');
    expect(await run(url, [], 'node')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/--model[\s\S]*2\. gemma/),
    });
    expect((await run(url, ['--model', 'gemma'], 'node', '-e', '')).stderr).toContain('using gemma');
    expect((await run(url, ['--model', 'gema'], 'node')).stderr).toMatch(/gema.*gemma/);
  });

  it("warns when the context is too small for the agent's prompt", async () => {
    const { url } = await vllm('qwen');
    const { stderr } = await run(url, [], `${scratch()}/claude`);
    expect(stderr).toMatch(/context is 4096 tokens.*Claude Code.*will not fit.*--max-model-len/);
  });

  it('says how to start a server when none answers', async () => {
    const { url } = await closedPort();
    expect(await run(url, [], 'node')).toMatchObject({ code: 1, stderr: expect.stringContaining('llama-server -m') });
  });
});
