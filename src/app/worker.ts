import { getPriority, setPriority } from 'node:os';
import { workerData } from 'node:worker_threads';
import { connectRpc } from '../threads/rpc';
import { type Recorder, startRecorder } from './start';
import type { RecorderBoot, RecorderCalls, Supervisor } from './worker-types';

/** A third of an ordinary thread's share. Any lower, and the window lags while the machine is busy. */
const LOWER_BY = 5;
const LOWEST = 19;

/** Linux gives each thread its own priority. Elsewhere this would slow the proxy too. */
function yieldToForwarding(): void {
  try {
    if (process.platform === 'linux') setPriority(Math.min(getPriority() + LOWER_BY, LOWEST));
  } catch {
    // A sandbox may forbid it, and recording works without it.
  }
}

const boot = workerData as RecorderBoot;
let recorder: Recorder | undefined;

const calls: RecorderCalls = {
  async start(order) {
    recorder = await startRecorder(boot, order, supervisor);
    yieldToForwarding();
    return recorder.uiPort;
  },
  call: async (method, argument) => recorder?.call(method, argument),
  stop: async (forGood) => recorder?.stop(forGood),
};
const supervisor: Supervisor = connectRpc(boot.supervisor, calls);
boot.supervisor.once('close', () => process.exit());
