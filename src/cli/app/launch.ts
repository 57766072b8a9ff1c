import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findEngine } from '../../connect';
import { type Engine, startEngine } from '../../engine';
import { serviceAt } from '../../server/client';
import type { Service } from '../../service/service';
import { dataDirOf } from '../command';
import { type EngineFlags, engineOptions, shapesEngine } from '../engine-options';

/** Time for a window to appear before the demo starts. */
const DEMO_LEAD_IN_MS = 1500;

/** Starts an engine, or joins the one that owns the data folder. `stop` stops only an engine that was started here. */
export async function startOrJoin(flags: EngineFlags): Promise<Engine & { joined: boolean }> {
  const running = shapesEngine(flags) ? null : await findEngine(await dataDirOf(flags));
  if (running) return { ...running, service: serviceAt(running.ui), stop: async () => {}, joined: true };
  return { ...(await startEngine(await engineOptions(flags))), joined: false };
}

export function openFile(service: Service, path: string): ReturnType<Service['importFile']> {
  return service.importFile({ name: basename(path), path: resolve(path) });
}

export async function playDemo(service: Service): Promise<{ session: number }> {
  await sleep(DEMO_LEAD_IN_MS);
  return service.runDemo();
}
