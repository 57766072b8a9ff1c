import { z } from 'zod';
import { type WayOut, wholeBody } from '../../model/capture';
import { orElse, UserError } from '../../model/errors';
import type { HeaderList } from '../../model/headers';
import { httpSender } from '../../probe/http-sender';
import type { Sender } from '../../probe/sender';
import type { ServiceContext } from '../context';
import { sendRequest } from './send';

export const TYPED_KEY = z
  .string()
  .regex(/^[!-~]+$/, 'it has a character that no key has')
  .optional();

/**
 * For Midstream's own questions to a server. No rule runs and nothing is recorded. Where an engine runs they go through
 * the proxy's thread, so that the upstream proxy, the CA and the keys in its memory apply.
 */
export function senderFor(
  context: ServiceContext,
  way: { wayOut: WayOut; credentialsOf: number | null },
  signal?: AbortSignal,
): Sender {
  if (!orElse(() => context.proxy(), null)) return httpSender(context.settings(), signal);
  return async ({ body, ...request }) => {
    const reply = await sendRequest(context, { ...way, request, body: body.bytes, rules: [], record: null }, signal);
    if (reply.status === null || reply.failure) throw new UserError(reply.failure ?? 'No reply came.');
    const received: HeaderList = reply.contentType ? [['content-type', reply.contentType]] : [];
    return { status: reply.status, statusText: '', headers: received, at: 0, body: wholeBody(reply.body) };
  };
}
