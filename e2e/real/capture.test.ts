import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { commandsIn, midstream, scratch } from '../support/midstream';
import { chatStream, modelServer } from '../support/model-server';
import { READ_NOTE, runAgent, WORKED } from './support/agents';
import { program } from './support/programs.mjs';
import { sandbox } from './support/sandbox';
import { geminiServer, responsesSocketServer, secureServer } from './support/scripted-servers';

const kindsOf = (exchanges) =>
  exchanges.map(({ blocks }) => blocks.map(({ kind }) => kind)).filter((kinds) => kinds.length);
const warningsOf = (exchanges) =>
  exchanges.flatMap(({ findings }) => findings).filter(({ severity }) => severity !== 'info');
const TOOL_LOOP = [
  ['reasoning', 'tool_call'],
  ['reasoning', 'text'],
];

it('captures Gemini CLI, which tunnels plain HTTP', async () => {
  const { outcome, exchanges } = await runAgent('gemini', (await geminiServer()).url);
  expect(outcome).toEqual(WORKED);
  const turns = exchanges.filter(({ url }) => url.includes(':streamGenerateContent'));
  expect(kindsOf(turns)).toEqual(TOOL_LOOP);
  expect(turns[1].conversation).toBe(turns[0].conversation);
  expect(warningsOf(exchanges)).toEqual([]);
});

it('captures Codex over WebSocket and intercepted TLS, and applies rules there', async () => {
  const { url, flags, requests, extensions } = await responsesSocketServer(READ_NOTE.codex);
  const rule = ['--rule', 'drop-request-fields={"fields":["prompt_cache_key"]}'];
  const { outcome, exchanges } = await runAgent('codex', url, { builtIn: true, flags: [...flags, ...rule] });
  expect(outcome).toEqual(WORKED);
  expect(exchanges.map(({ transport }) => transport)).toEqual(requests.map(() => 'websocket'));
  expect(kindsOf(exchanges)).toEqual(TOOL_LOOP);
  expect(exchanges.at(-1).conversation).toBe(exchanges.at(-2).conversation);
  expect(extensions[0]).toContain('permessage-deflate');
  expect(requests.filter((request) => 'prompt_cache_key' in request)).toEqual([]);
  expect(exchanges.at(-1).changes).toMatchObject([{ rule: 'drop-request-fields' }]);
  expect(warningsOf(exchanges)).toEqual([]);
});

const BODY = '{"model":"m","stream":true,"messages":[{"role":"user","content":"hi"}]}';
const FETCH = `fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body: '${BODY}' }).then((r) => r.text()).then(console.log)`;

const PYTHON_SDK = `import openai
for chunk in openai.OpenAI(api_key="dummy").chat.completions.create(model="m", stream=True, messages=[{"role": "user", "content": "hi"}]):
    print(chunk.choices[0].delta.content)`;

const PYTHON_STRICT = `import os, ssl, urllib.request
context = ssl.create_default_context()
assert context.verify_flags & ssl.VERIFY_X509_STRICT
print(urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", b'${BODY}', context=context).read())`;

const GO = `package main
import ("io"; "net/http"; "os"; "strings")
func main() {
  reply, err := http.Post(os.Getenv("OPENAI_BASE_URL") + "/chat/completions", "application/json", strings.NewReader(\`${BODY}\`))
  if err != nil { panic(err) }
  io.Copy(os.Stdout, reply.Body)
}`;

function builtGoClient({ write, home, env }) {
  execFileSync(program('go'), ['build', '-o', `${home}/client`, write('client.go', GO)], {
    env: { ...env, CGO_ENABLED: '0', GOCACHE: goCache },
  });
  return [`${home}/client`];
}
const goCache = scratch();

const CLIENTS = {
  curl: (_, base) => ['curl', '--silent', '--show-error', '--json', BODY, `${base}/chat/completions`],
  "Node 20's fetch": () => [process.execPath, '-e', FETCH],
  "Node 24's fetch": () => [program('node24'), '-e', FETCH],
  "OpenAI's Python SDK": () => [program('python'), '-c', PYTHON_SDK],
  "Python 3.13's strict TLS": () => [program('python'), '-c', PYTHON_STRICT],
  'a Go program': builtGoClient,
};

const reply = () => chatStream({ content: 'captured' });
const SERVERS = {
  'http://127.0.0.1': async () => ({ ...(await modelServer(reply)), flags: [] }),
  'https://localhost': async () => {
    const { port, flags } = await secureServer((_, response) =>
      response.setHeader('content-type', 'text/event-stream').end(reply().join('')),
    );
    return { url: `https://localhost:${port}`, flags };
  },
};

it.each(Object.keys(CLIENTS).flatMap((client) => Object.keys(SERVERS).map((server) => [client, server])))(
  'captures %s on %s',
  async (client, server) => {
    const [box, cli, { url, flags }] = [sandbox(), commandsIn(), await SERVERS[server]()];
    const env = { ...box.env, OPENAI_BASE_URL: `${url}/v1`, NO_PROXY: 'localhost,127.0.0.1' };
    const { code, stdout, stderr } = await midstream(
      ['run', '--data-dir', cli.dataDir, ...flags, '--', ...CLIENTS[client](box, `${url}/v1`)],
      { env },
    );
    expect(code, stderr).toBe(0);
    expect(stdout).toContain('captured');
    expect(await cli.json('show', '1')).toMatchObject([{ api: 'chat', blocks: [{ kind: 'text', text: 'captured' }] }]);
  },
);
