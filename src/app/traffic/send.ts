import { randomUUID } from 'node:crypto';
import { credentialsIn } from '../../model/credentials-in';
import type { SendOrder, SendResult } from '../../model/proxy-control';
import type { ServiceContext } from '../context';
import { withDemoServer } from '../demo/server';

/** Sends through the proxy's thread. Once `signal` aborts, it hangs up on the server and throws. */
export async function sendRequest(
  context: ServiceContext,
  order: SendOrder,
  signal?: AbortSignal,
): Promise<SendResult> {
  const request = { ...order.request, url: await withDemoServer(order.request.url) };
  // The proxy reports only the credentials of what it records.
  context.credentials.learn(credentialsIn(request));
  signal?.throwIfAborted();
  const proxy = context.proxy();
  const ticket = randomUUID();
  // If the proxy's thread has gone, the send itself says so.
  const hangUp = (): void => void proxy.hangUp(ticket).catch(() => {});
  signal?.addEventListener('abort', hangUp);
  const result = await proxy
    .send({ ...order, request }, ticket)
    .finally(() => signal?.removeEventListener('abort', hangUp));
  signal?.throwIfAborted();
  return result;
}
