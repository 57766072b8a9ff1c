import { LIMITS } from '../../src/model/limits';
import type { BodySlice, ExchangeDetail } from '../../src/service/captures';
import { service } from '../state/service';

/** Throws for a body that was not kept whole, since a part of one is another request. */
export async function requestBody(exchange: ExchangeDetail, side: 'request' | 'forwarded'): Promise<BodySlice> {
  const body = await service.getBody({ id: exchange.id, side, limit: LIMITS.bodyBytes });
  if (body.truncated || exchange[side]?.missing)
    throw new Error('Part of this request was not kept, so it cannot be sent again.');
  return body;
}
