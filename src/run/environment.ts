import { join } from 'node:path';
import { agentFor } from './agents';
import { argumentsFor, isGoProgram } from './program';

const BASE_URL = /(_BASE_URL|_API_BASE|_ENDPOINT|^OLLAMA_HOST)$/;
const HIDES_LOOPBACK = /^(\*|\.?localhost|127(\.\d+){0,3}(\/\d+)?|\[?::1\]?(\/128)?|0\.0\.0\.0)$/i;

export interface Wiring {
  proxy: string;
  trust: Record<string, string>;
  /** Becomes the SDKs' base URL where the user has set none. */
  upstream?: string;
}

/** The model servers that the user's variables name. */
export const baseUrlsIn = (env: NodeJS.ProcessEnv): string[] =>
  Object.entries(env).flatMap(([name, value]) =>
    value && /^(OPENAI|ANTHROPIC|OLLAMA|.*GEMINI)_/.test(name) && BASE_URL.test(name) ? value : [],
  );

/** The user's exceptions to the proxy, less those that would hide every local server. One with a port stays. */
export function keptExceptions(env: NodeJS.ProcessEnv): string[] {
  const entries = `${env.no_proxy ?? ''},${env.NO_PROXY ?? ''}`.split(/[\s,]+/);
  return [...new Set(entries)].filter((entry) => entry && !HIDES_LOOPBACK.test(entry));
}

/** The variables that send a program's traffic to the proxy. */
function proxyVariables(env: NodeJS.ProcessEnv, proxy: string): Record<string, string> {
  const upper = { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: keptExceptions(env).join(',') };
  // Windows ignores the case of names. Elsewhere programs differ in which they read.
  const lower =
    process.platform === 'win32' ? [] : Object.entries(upper).map(([name, value]) => [name.toLowerCase(), value]);
  return { ...upper, ...Object.fromEntries(lower) };
}

/** SDKs take neither a query nor a password in a base URL, so such an upstream is reached by way of the proxy's port. */
function rootOf(upstream: string, proxy: string): string {
  const { username, password, search, pathname } = new URL(upstream);
  return (username || password || search ? proxy + pathname : upstream).replace(/\/+$/, '');
}

function baseUrls(command: string, env: NodeJS.ProcessEnv, { upstream, proxy }: Wiring): Record<string, string> {
  const { rootVariable } = agentFor(command);
  const root = upstream && rootOf(upstream, proxy);
  const urls: Record<string, string> = root
    ? {
        OPENAI_BASE_URL: new URL(root).pathname === '/' ? `${root}/v1` : root,
        ANTHROPIC_BASE_URL: root.replace(/\/v1$/, ''),
        ...(rootVariable && { [rootVariable]: root.replace(/\/v1(beta)?$/, '') }),
      }
    : {};
  for (const [name, value] of Object.entries(env)) if (value && BASE_URL.test(name)) urls[name] = value;
  // Go never proxies `localhost` or a loopback address, but it compares the name by case.
  if (isGoProgram(command, env))
    for (const [name, url] of Object.entries(urls))
      urls[name] = url.replace(/^(\w+:\/\/)?(localhost|127\.0\.0\.1)(?=[:/]|$)/, '$1LOCALHOST');
  return urls;
}

function childEnvironment(command: string, env: NodeJS.ProcessEnv, wiring: Wiring): NodeJS.ProcessEnv {
  const preload = `--require ${JSON.stringify(join(__dirname, 'node-preload.js'))}`;
  const ours = {
    ...proxyVariables(env, wiring.proxy),
    ...wiring.trust,
    ...baseUrls(command, env, wiring),
    NODE_OPTIONS: [env.NODE_OPTIONS, preload].filter(Boolean).join(' '),
    MIDSTREAM_PROXY: wiring.proxy,
  };
  const replaced = new Set([...Object.keys(ours), 'ALL_PROXY'].map((name) => name.toUpperCase()));
  return { ...Object.fromEntries(Object.entries(env).filter(([name]) => !replaced.has(name.toUpperCase()))), ...ours };
}

/** The arguments and the environment with which a command goes through the proxy. `own` are further variables to set. */
export function wire(
  argv: string[],
  wiring: Wiring,
  own: NodeJS.ProcessEnv = {},
): { args: string[]; env: NodeJS.ProcessEnv } {
  const [command = ''] = argv;
  const env = childEnvironment(command, { ...process.env, ...own }, wiring);
  const args = argumentsFor(argv, env, Object.keys(own));
  return { args: (wiring.upstream && agentFor(command).withBaseUrl?.(args, env)) || args, env };
}
