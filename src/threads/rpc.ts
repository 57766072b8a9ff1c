import type { MessagePort } from 'node:worker_threads';
import { revived, type SentError, sendable } from '../model/errors';

type Call = { id: number; method: string; args: unknown[] };
type Answer = { id: number; result?: unknown; error?: SentError };
type Methods = Record<string, ((...args: unknown[]) => unknown) | undefined>;

const GONE = 'The other thread stopped before it answered.';

/**
 * Serves the methods of `local` on a port, and gives the methods that the other end serves. A UserError stays one
 * across the port. When the port closes, every call rejects.
 */
export function connectRpc<Remote extends object>(port: MessagePort, local: object): Remote {
  const waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  let nextId = 0;
  let closed = false;

  async function serve({ id, method, args }: Call): Promise<void> {
    try {
      const run = (local as Methods)[method];
      if (!run) throw new Error(`No method ${method} is served on this port.`);
      port.postMessage({ id, result: await run.apply(local, args) } satisfies Answer);
    } catch (error) {
      port.postMessage({ id, error: sendable(error) } satisfies Answer);
    }
  }

  function settle({ id, result, error }: Answer): void {
    const call = waiting.get(id);
    waiting.delete(id);
    if (error) call?.reject(revived(error));
    else call?.resolve(result);
  }

  function call(method: string, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (closed) throw new Error(GONE);
      const id = nextId++;
      port.postMessage({ id, method, args } satisfies Call);
      waiting.set(id, { resolve, reject });
    });
  }

  port.on('message', (message: Call | Answer) => ('method' in message ? void serve(message) : settle(message)));
  port.once('close', () => {
    closed = true;
    for (const { reject } of waiting.values()) reject(new Error(GONE));
    waiting.clear();
  });

  // Without the `then` exception, awaiting the remote itself would call a method of that name.
  const get = (_: object, method: string | symbol): unknown =>
    typeof method === 'string' && method !== 'then' ? (...args: unknown[]) => call(method, args) : undefined;
  return new Proxy({}, { get }) as Remote;
}
