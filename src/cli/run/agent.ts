import { setTimeout as sleep } from 'node:timers/promises';
import { maskUrl } from '../../model/credentials';
import { credentialsInEnvironment } from '../../model/credentials-in';
import { wire } from '../../run/environment';
import { RunFolder } from '../../run/folders';
import { isGoProgram, programName } from '../../run/program';
import { trustVariables } from '../../run/trust';
import { dataDirOf } from '../command';
import { choicesOf } from '../engine-options';
import { printJson } from '../output';
import { type Host, hostFor } from './host';
import type { Launch, LocalFlags } from './local';
import { closeAndReport, say } from './report';
import { runCommand } from './run-command';

export type RunFlags = LocalFlags & { name?: string; local?: boolean };

/** Stopping the engine would cut the runs that joined it. */
async function outliveOtherRuns(folder: RunFolder): Promise<void> {
  if (folder.otherRuns()) say('another run uses this engine, which stays up until that one ends');
  while (folder.otherRuns()) await sleep(200);
}

async function capture(host: Host, folder: RunFolder, launch: Launch, flags: RunFlags): Promise<number> {
  const { service } = host;
  const [command = ''] = launch.argv;
  const { profiles, rules, ...choices } = choicesOf(flags);
  // An engine that was started for this run has its rules already, where the window can switch them.
  const own = {
    upstream: flags.upstream,
    ...choices,
    ...(!host.stop && { profiles, rules, intercept: flags.intercept }),
  };
  const { session, proxy, ca } = await service.openRun({
    name: flags.name ?? programName(command),
    owner: process.pid,
    credentials: credentialsInEnvironment(process.env),
    ...own,
  });
  if (flags.json) printJson({ proxy, ui: host.ui, ca });
  else say(`${host.stop ? 'watch' : 'joined the running app'} at ${host.ui}`);
  const inherited = process.env.HTTPS_PROXY ?? process.env.https_proxy;
  if (inherited && !process.env.MIDSTREAM_PROXY && !(await service.getState()).settings.upstreamProxy)
    say(
      `servers are reached directly, not through your HTTPS_PROXY. To use it, add --upstream-proxy ${maskUrl(inherited)}`,
    );

  const { upstream } = flags;
  const trust = trustVariables(process.env, ca, folder.path);
  const { args, env } = wire(launch.argv, { proxy, trust, upstream }, launch.env);
  const { code, started } = await runCommand(command, args, env);
  const ran = started ? { command, env: process.env, ca, isGo: isGoProgram(command, process.env), upstream } : null;
  await closeAndReport(service, session.id, ran, host.stop ? null : host.ui);
  return code;
}

/** Runs a command through the proxy as a session of its own, and gives its exit code. */
export async function runAgent(argv: string[], typed: RunFlags): Promise<number> {
  const dataDir = await dataDirOf(typed);
  const { launch, flags } = typed.local
    ? await (await import('./local')).chooseLocal(argv, typed, dataDir)
    : { launch: { argv, env: {} }, flags: typed };
  const host = await hostFor(flags, dataDir);
  let folder: RunFolder | undefined;
  try {
    folder = new RunFolder(dataDir);
    return await capture(host, folder, launch, flags);
  } finally {
    folder?.remove();
    if (folder && host.stop) await outliveOtherRuns(folder);
    await host.stop?.();
  }
}
