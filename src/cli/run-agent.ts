import { setTimeout as sleep } from 'node:timers/promises';
import { findEngine } from '../connect';
import { maskUrl } from '../model/credentials';
import { messageOf, UserError } from '../model/errors';
import { inert } from '../model/inert';
import { runChild } from '../run/child';
import { childEnvironment } from '../run/environment';
import { explainSilence } from '../run/explain';
import { RunFolder } from '../run/folders';
import { argumentsFor, isGoProgram, programName } from '../run/program';
import { trustVariables } from '../run/trust';
import { serviceAt } from '../server/client';
import type { ExchangeSummary } from '../service/captures';
import type { Service } from '../service/service';
import { dataDirOf } from './command';
import { chosenRules, DEFAULT_PORT, type EngineFlags, engineOptions } from './engine-options';
import { allExchanges } from './exchanges';
import { note, oneLine, paint, plural, printJson } from './output';

export type RunFlags = EngineFlags & { name?: string };

const FINDINGS_SHOWN = 3;

const say = (text: string): void => note(`${paint('dim', 'midstream:', process.stderr)} ${inert(text)}`);

interface Host {
  proxy: string;
  ui: string;
  service: Service;
  /** Set when the engine was started for this run. */
  stop?(): Promise<void>;
}

async function engineFor(flags: RunFlags, dataDir: string): Promise<Host> {
  const join = async (): Promise<Host | null> => {
    const running = await findEngine(dataDir);
    return running && { ...running, service: serviceAt(running.ui) };
  };
  const running = await join();
  if (running) {
    const unusable = Object.entries({
      '--rules': flags.rules,
      '--upstream-ca': flags.upstreamCa,
      '--upstream-proxy': flags.upstreamProxy,
      '--host': flags.host,
    }).find(([, value]) => value);
    if (unusable)
      throw new UserError(
        `Midstream is already running, so ${unusable[0]} cannot apply. Set it there, or use another --data-dir.`,
      );
    return running;
  }
  const [{ startEngine }, options] = await Promise.all([import('../engine'), engineOptions(flags)]);
  try {
    return await startEngine(options);
  } catch (error) {
    // Another run may have started at the same moment. Failing that, the run has a port of its own and needs no fixed one.
    await sleep(1000);
    const other = await join();
    if (other) return other;
    if (flags.port === undefined && messageOf(error).includes(String(DEFAULT_PORT)))
      return startEngine({ ...options, port: 0 });
    throw error;
  }
}

function summarize(calls: ExchangeSummary[], session: number): void {
  const total = (count: (call: ExchangeSummary) => number | undefined): number =>
    calls.reduce((sum, call) => sum + (count(call) ?? 0), 0);
  const [failed, changed] = [
    total(({ error }) => Number(Boolean(error))),
    total(({ changes }) => Math.min(1, changes.length)),
  ];
  const [input, output] = [total(({ usage }) => usage?.input), total(({ usage }) => usage?.output)];
  const facts = [
    failed && `${failed} failed`,
    changed && `${changed} changed by rules`,
    input && `${input} tokens in, ${output} out`,
  ];
  say(
    `${[`captured ${plural(calls.length, 'model call')}`, ...facts.filter(Boolean)].join(', ')} (session ${session})`,
  );
  const faults = calls.flatMap(({ id, findings }) =>
    findings.filter(({ severity }) => severity !== 'info').map((finding) => ({ ...finding, exchange: id })),
  );
  const distinct = [...new Map(faults.map((fault) => [fault.id, fault])).values()].sort((a, b) =>
    a.severity.localeCompare(b.severity),
  );
  for (const { exchange, severity, message, fix } of distinct.slice(0, FINDINGS_SHOWN)) {
    const command = fix ? `fix ${exchange}${fix.some(({ lossy }) => lossy) ? ' --lossy' : ''}` : `show ${exchange}`;
    say(`#${exchange} ${severity}: ${oneLine(message, 240)} → midstream ${command}`);
  }
  say(`look at it with \`midstream\`, or \`midstream list --session ${session}\``);
}

/** Stopping the engine would cut the runs that joined it. */
async function outliveOtherRuns(folder: RunFolder): Promise<void> {
  if (folder.otherRuns()) say('another run uses this engine, which stays up until that one ends');
  while (folder.otherRuns()) await sleep(200);
}

async function capture(host: Host, folder: RunFolder, argv: string[], flags: RunFlags): Promise<number> {
  const { service } = host;
  const [command = ''] = argv;
  const own = host.stop
    ? {}
    : { upstream: flags.upstream, rules: await chosenRules(flags), intercept: flags.intercept };
  const { session, proxy, ca } = await service.openRun({
    name: flags.name ?? programName(command),
    owner: process.pid,
    ...own,
  });
  if (flags.json) printJson({ proxy, ui: host.ui, ca });
  else say(`${host.stop ? 'watch' : 'joined the running app'} at ${host.ui}`);
  const inherited = process.env.HTTPS_PROXY ?? process.env.https_proxy;
  if (inherited && !process.env.MIDSTREAM_PROXY && !(await service.getState()).settings.upstreamProxy)
    say(
      `servers are reached directly, not through your HTTPS_PROXY. To use it, add --upstream-proxy ${maskUrl(inherited)}`,
    );

  const isGo = isGoProgram(command, process.env);
  const env = childEnvironment(process.env, {
    proxy,
    trust: trustVariables(process.env, ca, folder.path),
    upstream: flags.upstream,
    isGo,
  });
  const code = await runChild(command, argumentsFor(argv, env), env).catch((error: NodeJS.ErrnoException) => {
    say(`cannot run ${command}: ${error.code === 'ENOENT' ? 'there is no such command' : error.message}`);
    return error;
  });

  try {
    const { connections } = await service.closeRun({ session: session.id });
    const exchanges: ExchangeSummary[] = [];
    for await (const exchange of allExchanges(service, { session: session.id })) exchanges.push(exchange);
    const calls = exchanges.filter(({ api }) => api !== 'http');
    if (calls.length) summarize(calls, session.id);
    else if (typeof code === 'number') {
      say('no model call was captured');
      for (const reason of explainSilence({
        command,
        env: process.env,
        ca,
        connections,
        plainExchanges: exchanges.length,
        isGo,
      }))
        note(`  - ${inert(reason)}`);
    }
  } catch (error) {
    say(`no summary, since the engine has gone: ${messageOf(error)}`);
  }
  return typeof code === 'number' ? code : code.code === 'ENOENT' ? 127 : 126;
}

/** Runs a command through the proxy as a session of its own, and gives its exit code. */
export async function runAgent(argv: string[], flags: RunFlags): Promise<number> {
  const dataDir = await dataDirOf(flags);
  const host = await engineFor(flags, dataDir);
  let folder: RunFolder | undefined;
  try {
    folder = new RunFolder(dataDir);
    return await capture(host, folder, argv, flags);
  } finally {
    folder?.remove();
    if (folder && host.stop) await outliveOtherRuns(folder);
    await host.stop?.();
  }
}
