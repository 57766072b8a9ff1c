// Runs the exchanges that a user's module touches. This thread waits for that module, so that the proxy never does.
import { type MessagePort, workerData } from 'node:worker_threads';
import type { Memory } from '../../apis/common/endpoints/endpoints';
import { Passage } from '../../pipeline/passage';
import { type Plan, planOf } from '../../pipeline/plan';
import { connectRpc } from '../../threads/rpc';
import { loadRules } from '../../user-rules';
import { onStrayError } from '../../user-rules/thread/module-thread';
import { type ReplyLeg, startReply } from '../reply-leg';
import type { PassageLog, ProxyCalls, RewriteCalls } from './protocol';

const open = new Map<number, { passage: Passage; reply?: ReplyLeg; onForget?(): void }>();

const logOf = ({ changes, notes, losses }: Passage): PassageLog => ({ changes, notes, losses });

/** A small Buffer is a view on a shared pool, all of which would be cloned. */
const detached = (value: unknown): unknown => (value instanceof Uint8Array ? new Uint8Array(value) : value);

const calls: RewriteCalls = {
  async request(number, { head, setup, own, plans, remembered }, body, recall) {
    const book = await loadRules(own);
    const planFor = (model: string | null): Plan => {
      const plan = plans.get(model);
      return plan ? { ...plan, active: book.active(plan.rules) } : planOf([]);
    };
    const memory: Memory = { get: (key) => remembered.get(key), set: (...entry) => void proxy.remember(...entry) };
    const passage = new Passage({ ...setup, memory, planFor }, head);
    open.set(number, { passage });
    return { outcome: passage.request(Buffer.from(body), recall), ...logOf(passage) };
  },

  async startReply(number, head, socket, now) {
    const entry = open.get(number);
    if (!entry) return;
    const began = performance.now() - now;
    const performing =
      (on: 'client' | 'copy', method: string) =>
      (...args: unknown[]): true => {
        void proxy.perform(number, on, method, args.map(detached));
        return true;
      };
    const client = {
      head: performing('client', 'head'),
      write: performing('client', 'write'),
      end: performing('client', 'end'),
      cut: performing('client', 'cut'),
    };
    const copy = {
      head: performing('copy', 'head'),
      chunk: performing('copy', 'chunk'),
      note: performing('copy', 'note'),
      now: () => performance.now() - began,
      ended: new Promise<void>((resolve) => Object.assign(entry, { onForget: resolve })),
    };
    entry.reply = startReply(client, copy, head, entry.passage.reply(head, socket));
  },

  write: async (number, bytes) => void open.get(number)?.reply?.write(Buffer.from(bytes)),

  async end(number, trailers) {
    const entry = open.get(number);
    await (trailers ? entry?.reply?.end(trailers) : entry?.reply?.cut());
    return entry && logOf(entry.passage);
  },

  async forget(number) {
    open.get(number)?.onForget?.();
    open.delete(number);
  },
};

const proxy: ProxyCalls = connectRpc(workerData as MessagePort, calls);
onStrayError((message) => void proxy.strayError(message));
