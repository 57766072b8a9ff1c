import { describe, expect, it } from 'vitest';
import { closedPort, privateCertificate, startServer } from '../../src/proxy/testing/servers';
import { BIN, midstream, scratch } from '../support/midstream';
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

  it('trusts the CA that it is given, and otherwise names the certificate as the cause', async () => {
    const certificate = await privateCertificate();
    const { url } = await startServer((response) => response.end('{"data":[{"id":"qwen"}]}'), certificate);
    expect((await run(url, [], 'node')).stderr).toMatch(/No reply came from .*certificate/);
    expect((await run(url, ['--upstream-ca', certificate.caPath], 'node', '-e', '')).stderr).toContain('using qwen');
  });

  it('refuses an address with a password, which the agent would be given', async () => {
    const { url } = await vllm('qwen');
    const { code, stderr } = await run(url.replace('//', '//me:made-up-word@'), [], 'node');
    expect([code, stderr]).toEqual([2, expect.stringContaining('no password')]);
  });

  it("gives the server's profile to no other server, which a run that joins may reach", async () => {
    const [{ url }, dataDir] = [await vllm('qwen'), scratch()];
    const rulesFor = async (server) => {
      const show = [process.execPath, BIN, 'server', server, '--json', '--data-dir', dataDir];
      const flags = ['--local', '--data-dir', dataDir, '--port', '0', '--upstream', url];
      return JSON.parse((await midstream(['run', ...flags, '--', ...show])).stdout).rules;
    };
    expect(await rulesFor(url)).not.toEqual([]);
    expect(await rulesFor('api.example.com')).toEqual([]);
  });

  it('says how to start a server when none answers', async () => {
    const { url } = await closedPort();
    expect(await run(url, [], 'node')).toMatchObject({ code: 1, stderr: expect.stringContaining('llama-server -m') });
  });
});
