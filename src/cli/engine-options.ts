import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Engine, EngineOptions } from '../engine';
import { maskUrl } from '../model/credentials';
import { messageOf } from '../model/errors';
import type { RuleChoice } from '../model/finding';
import { parseModelMapping } from '../model/model-map';
import { type ModelMapping, type RunChoices, SERVER_APIS, type ServerApi } from '../model/server';
import { type CommonOptions, dataDirOf, httpUrl, jsonObject, portNumber, repeated } from './command';
import { paint, print, printJson } from './output';
import { askedToStop } from './signals';

export const DEFAULT_PORT = 4747;

export interface EngineFlags extends CommonOptions {
  port?: number;
  uiPort?: number;
  upstream?: string;
  upstreamApi?: ServerApi;
  model?: ModelMapping[];
  auto?: boolean;
  autoLossy?: boolean;
  profile?: string[];
  rule?: RuleChoice[];
  rules?: string;
  intercept?: string[];
  upstreamCa?: string;
  upstreamProxy?: string;
  host?: string;
}

function ruleChoice(text: string): RuleChoice {
  const at = text.indexOf('=');
  return at < 0 ? { rule: text } : { rule: text.slice(0, at), options: jsonObject(text.slice(at + 1)) };
}

export function modelMapping(text: string): ModelMapping {
  try {
    return parseModelMapping(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

/** The options of every command that starts an engine. They hold for that process and are not remembered. */
export function withEngineOptions(command: Command): Command {
  return command
    .option('--port <n>', `the proxy's port; 0 picks one (default: ${DEFAULT_PORT})`, portNumber)
    .option('--ui-port <n>', "the page's port (default: any free one)", portNumber)
    .option('--upstream <url>', 'the server that plain paths go to', httpUrl)
    .addOption(
      new Option('--upstream-api <api>', 'the API that it speaks; requests in another are translated').choices(
        SERVER_APIS,
      ),
    )
    .option('--model <name>', 'send every request to this model; FROM=TO maps names, with *', repeated(modelMapping))
    .option('--auto', 'when a server refuses a request, repair it without loss and send it again')
    .option('--auto-lossy', 'the same, and allow repairs that lose something')
    .option('--profile <name>', 'switch on the rules for one kind of server', repeated())
    .option('--rule <id>', 'switch a rule on; ID=JSON gives it options', repeated(ruleChoice))
    .option('--rules <file>', 'load a rule set saved by `midstream rules export`')
    .option('--intercept <host>', 'decrypt this host too', repeated())
    .option('--upstream-ca <file>', 'further root certificates to trust, as PEM')
    .option('--upstream-proxy <url>', 'reach servers through this HTTP proxy', httpUrl)
    .option('--host <address>', 'let the proxy listen beyond loopback; needs MIDSTREAM_PASSWORD');
}

/** Whether the flags ask for something that an engine already running would not have. */
export function shapesEngine(flags: EngineFlags): boolean {
  const { port, uiPort, upstream, rules, intercept, upstreamCa, upstreamProxy, host } = flags;
  const given = [port, uiPort, upstream, rules, intercept, upstreamCa, upstreamProxy, host];
  return [...given, ...Object.values(choicesOf(flags))].some(Boolean);
}

/** What the flags say about servers and their rules. */
export function choicesOf({
  upstreamApi,
  model,
  auto,
  autoLossy,
  profile,
  rule,
}: EngineFlags): Omit<RunChoices, 'upstream'> {
  return {
    api: upstreamApi,
    models: model,
    auto: autoLossy ? 'lossy' : auto ? 'lossless' : undefined,
    profiles: profile,
    rules: rule,
  };
}

export async function engineOptions(flags: EngineFlags): Promise<EngineOptions> {
  const ruleSet = flags.rules ? await (await import('./rule-set-file')).readRuleSetFile(flags.rules) : undefined;
  return {
    dataDir: await dataDirOf(flags),
    port: flags.port ?? DEFAULT_PORT,
    uiPort: flags.uiPort ?? 0,
    upstream: flags.upstream,
    ...choicesOf(flags),
    ruleSet,
    intercept: flags.intercept,
    upstreamCa: flags.upstreamCa && resolve(flags.upstreamCa),
    upstreamProxy: flags.upstreamProxy,
    host: flags.host,
    password: flags.host ? process.env.MIDSTREAM_PASSWORD : undefined,
  };
}

export function announce({ proxy, ui, ca }: Pick<Engine, 'proxy' | 'ui' | 'ca'>, flags: EngineFlags): void {
  if (flags.json) {
    printJson({ proxy, ui, ca });
    return;
  }
  print(`${paint('bold', 'Window')}  ${ui}`);
  print(`${paint('bold', 'Proxy')}   ${proxy}${flags.upstream ? ` → ${maskUrl(flags.upstream)}` : ''}`);
  print(`${paint('bold', 'CA')}      ${ca}`);
}

/** Resolves once a signal has stopped the engine and its capture is on disk. */
export async function stopOnSignal(engine: Engine): Promise<void> {
  await askedToStop();
  await engine.stop();
}
