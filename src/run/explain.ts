import type { ConnectionRow } from '../service/engine';
import { keptExceptions } from './environment';
import { overridingSettings } from './program';

export interface Evidence {
  command: string;
  /** The user's own environment. */
  env: NodeJS.ProcessEnv;
  ca: string;
  connections: ConnectionRow[];
  plainExchanges: number;
  isGo: boolean;
}

const HOSTS_NAMED = 6;

/** Why a run gave no model call, each reason with what to do. The likeliest comes first. */
export function explainSilence({ command, env, ca, connections, plainExchanges, isGo }: Evidence): string[] {
  const hosts = (kind: ConnectionRow['kind']): string[] =>
    [...new Set(connections.filter((row) => row.kind === kind).map(({ host }) => host.replace(/:443$/, '')))].slice(
      0,
      HOSTS_NAMED,
    );
  const [untrusted, tunnelled, exceptions] = [hosts('handshake-failed'), hosts('tunnelled'), keptExceptions(env)];
  const reasons = [
    untrusted.length > 0 &&
      `The TLS handshake failed for ${untrusted.join(', ')}: the program does not trust Midstream's CA. Give it ${ca} in its own settings, or use a base URL, which needs no CA.`,
    tunnelled.length > 0 &&
      `Traffic to ${tunnelled.join(', ')} was tunnelled unread. If the model is there, add --intercept ${tunnelled[0]?.replace(/:\d+$/, '')}.`,
    ...connections
      .filter(({ kind }) => kind === 'refused')
      .map(({ host, detail }) => `A connection to ${host} was refused: ${detail}`),
    ...overridingSettings(command, env).map(
      ({ file, name }) => `${file} sets ${name}, which overrides the environment. Remove it for this run.`,
    ),
    exceptions.length > 0 &&
      `NO_PROXY exempts ${exceptions.join(', ')}. If the model is there, take it out of NO_PROXY.`,
    isGo && 'Go programs skip the proxy for localhost and 127.0.0.1. For a local server, write its host as LOCALHOST.',
    plainExchanges > 0 && 'Other HTTP traffic did pass, so the proxy is in use. `midstream list` shows it.',
  ].filter((reason) => typeof reason === 'string');
  if (connections.length || plainExchanges) return reasons;
  return [
    ...reasons,
    'No connection reached the proxy. If the program did call a model, it ignores HTTPS_PROXY or has a proxy setting of its own: start `midstream --upstream URL`, and set its base URL to the proxy.',
  ];
}
