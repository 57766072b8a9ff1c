import { setTimeout as sleep } from 'node:timers/promises';
import { findEngine } from '../../connect';
import { messageOf, UserError } from '../../model/errors';
import { serviceAt } from '../../server/client';
import type { Service } from '../../service/service';
import { DEFAULT_PORT, type EngineFlags, engineOptions } from '../engine-options';

/** Time for a run that started at the same moment to publish its engine. */
const RIVAL_MS = 1000;

/** The engine that a run uses. */
export interface Host {
  ui: string;
  service: Service;
  /** Set when the engine was started for this run. */
  stop?(): Promise<void>;
}

async function join(flags: EngineFlags, dataDir: string): Promise<Host | null> {
  const running = await findEngine(dataDir);
  if (!running) return null;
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
  return { ui: running.ui, service: serviceAt(running.ui) };
}

export async function hostFor(flags: EngineFlags & { local?: boolean }, dataDir: string): Promise<Host> {
  const running = await join(flags, dataDir);
  if (running) return running;
  const [{ startEngine }, given] = await Promise.all([import('../../engine'), engineOptions(flags)]);
  const options = { ...given, ofOneRun: true, profilesOfUpstream: flags.local };
  try {
    return await startEngine(options);
  } catch (error) {
    await sleep(RIVAL_MS);
    const rival = await join(flags, dataDir);
    if (rival) return rival;
    // A run has a port of its own, so it can do without the default one.
    if (flags.port === undefined && messageOf(error).includes(String(DEFAULT_PORT)))
      return startEngine({ ...options, port: 0 });
    throw error;
  }
}
