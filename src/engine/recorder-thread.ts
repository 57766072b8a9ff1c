import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { RecorderBoot, RecorderCalls, RecorderOrder, Supervisor } from '../app/worker-types';
import { messageOf, UserError } from '../model/errors';
import type { Notice } from '../service/engine';
import { connectRpc } from '../threads/rpc';
import type { ProxyThread } from './proxy-thread';
import { RECORDER_LIMITS } from './thread-limits';

const RETRY_MS = 1000;
/** A recorder that is stuck must not keep the process from ending. */
const STOP_PATIENCE_MS = 30_000;

type Order = Omit<RecorderOrder, 'proxy' | 'ca' | 'after' | 'notices'>;

interface Running {
  calls: RecorderCalls;
  end(forGood: boolean): Promise<void>;
}

/** Runs the recorder, and replaces it when it dies, on the same port and with the same token. */
export class RecorderThread {
  #running: Promise<Running | null> = Promise.resolve(null);
  #stopping = false;
  #renewing = false;

  constructor(
    private readonly dataDir: string,
    private readonly order: Order,
    private readonly proxy: ProxyThread,
    private readonly onNotice: (notice: Notice) => void,
  ) {}

  /** Gives the page's port. */
  async start(): Promise<number> {
    const first = this.#launch();
    this.#running = first.catch(() => null);
    await first;
    return this.order.uiPort;
  }

  async call(method: string, argument: unknown): Promise<unknown> {
    const running = await this.#running;
    if (!running || this.#stopping) throw new UserError('Midstream has stopped.');
    return running.calls.call(method, argument);
  }

  /** Replaces the recorder for a new proxy, since all that it knew of open exchanges, keys and held requests is void. */
  async renew(): Promise<void> {
    const running = await this.#running;
    if (!running || this.#stopping) return;
    this.#renewing = true;
    await running.end(false);
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    const running = await this.#running;
    await running?.end(true);
  }

  async #launch(after?: RecorderOrder['after']): Promise<Running> {
    const [supervisor, control, feed] = [new MessageChannel(), new MessageChannel(), new MessageChannel()];
    const ports = { supervisor: supervisor.port1, control: control.port1, feed: feed.port1 };
    const worker = new Worker(join(__dirname, 'recorder-worker.js'), {
      workerData: { dataDir: this.dataDir, ...ports } satisfies RecorderBoot,
      transferList: Object.values(ports),
      resourceLimits: RECORDER_LIMITS,
    });
    this.proxy.connect(control.port2, feed.port2);

    let ending: NonNullable<RecorderOrder['after']> = { crash: 'it exited' };
    worker.on('error', (error) => {
      ending = { crash: messageOf(error) };
    });
    const calls: RecorderCalls = connectRpc(supervisor.port2, {
      noticed: async (notice) => this.onNotice(notice),
      remember: async (memory) => {
        this.order.memory = memory;
      },
      damaged: async () => {
        if (ending === 'damage') return;
        ending = 'damage';
        await end(false);
      },
    } satisfies Supervisor);

    const exited = new Promise((resolve) => worker.once('exit', resolve));
    // It exits by itself when its port closes. Terminating a thread that is inside SQLite's addon aborts the process.
    async function dismiss(lastCall?: Promise<void>): Promise<void> {
      const timer = setTimeout(() => void worker.terminate(), STOP_PATIENCE_MS);
      try {
        await lastCall;
      } finally {
        supervisor.port2.close();
        await exited;
        clearTimeout(timer);
      }
    }
    const end = (forGood: boolean): Promise<void> => dismiss(calls.stop(forGood));

    try {
      const { proxy, ca } = await this.proxy.ready;
      this.order.uiPort = await calls.start({ ...this.order, proxy, ca, after, notices: this.proxy.takeNotices() });
    } catch (error) {
      await dismiss();
      throw error;
    }
    worker.once('exit', () => {
      if (!this.#stopping) this.#running = this.#replace(this.#renewing ? 'new-proxy' : ending);
      this.#renewing = false;
    });
    return { calls, end };
  }

  async #replace(after: RecorderOrder['after']): Promise<Running | null> {
    for (let attempt = 0; !this.#stopping; attempt++) {
      try {
        // Only one attempt sets the store aside, or each would set aside the new store of the one before.
        return await this.#launch(attempt && after === 'damage' ? undefined : after);
      } catch (error) {
        const message = `The recorder could not be restarted yet (${messageOf(error)}). Traffic goes on.`;
        if (!attempt) this.onNotice({ id: 'recorder-down', severity: 'error', message });
        await sleep(RETRY_MS);
      }
    }
    return null;
  }
}
