import { MessageChannel, Worker } from 'node:worker_threads';
import type { Memory } from '../../apis/common/endpoints/endpoints';
import { connectRpc } from '../../threads/rpc';
import { threadFile } from '../../user-rules/thread/thread-file';
import type { ProxyCalls, RewriteCalls } from './protocol';

type Performer = (on: 'client' | 'copy', method: string, args: unknown[]) => void;

/** The threads that rewrite exchanges with users' modules: one for each set of modules, so that none waits for another's. */
export class RewriteThreads {
  /** Who takes each passage's reply as it comes back. */
  readonly performers = new Map<number, Performer>();
  lastPassage = 0;
  private readonly threads = new Map<string, { worker: Worker; calls: RewriteCalls }>();

  constructor(
    private readonly memory: Memory,
    private readonly onStrayError: (message: string) => void,
  ) {}

  callsFor(modules: string[]): RewriteCalls {
    const key = modules.join('\0');
    const running = this.threads.get(key);
    if (running) return running.calls;
    const { port1, port2 } = new MessageChannel();
    const worker = new Worker(threadFile('rewrite-worker'), { workerData: port2, transferList: [port2] });
    worker.on('error', ({ message }) => this.onStrayError(`The thread of your rules stopped: ${message}`));
    worker.once('exit', () => this.threads.delete(key));
    const calls = connectRpc<RewriteCalls>(port1, {
      perform: async (passage, on, method, args) => this.performers.get(passage)?.(on, method, args),
      remember: async (...entry) => this.memory.set(...entry),
      strayError: async (message) => this.onStrayError(message),
    } satisfies ProxyCalls);
    this.threads.set(key, { worker, calls });
    return calls;
  }

  stop(): void {
    for (const { worker } of this.threads.values()) void worker.terminate();
  }
}
