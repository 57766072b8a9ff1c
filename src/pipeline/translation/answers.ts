import { ownFailure, RefusedRequest } from '../../apis/common/replies/failure';
import { DIALECTS } from '../../apis/dialects';
import type { Failure } from '../../model/block-event';
import { messageOf, UserError } from '../../model/errors';
import { type HeaderList, headerValue, withHeader } from '../../model/headers';
import type { Json } from '../../model/json';
import type { ServerApi } from '../../model/server';

/** A whole reply that Midstream wrote. */
export interface OwnAnswer {
  status: number;
  headers: HeaderList;
  body: Uint8Array;
}

const OF_THE_SERVERS_BODY = /^(content-|etag$|last-modified$|(repr-)?digest$|transfer-encoding$|location$)/i;

/** The server's headers, for a body that Midstream wrote. */
export const headersFor = (contentType: string, served: HeaderList = []): HeaderList => [
  ['content-type', contentType],
  ...served.filter(([name]) => !OF_THE_SERVERS_BODY.test(name)),
];

export const jsonAnswer = (json: Json, served?: HeaderList, status = 200): OwnAnswer => ({
  status,
  headers: headersFor('application/json', served),
  body: Buffer.from(JSON.stringify(json)),
});

export function errorAnswer(api: ServerApi, failure: Failure, served?: HeaderList): OwnAnswer {
  const { status, body } = DIALECTS[api].writeError(failure);
  const answer = jsonAnswer(body, served, status);
  // Codex tries a 429 again only if it is told when.
  const isUntold = failure.kind === 'rate-limit' && !headerValue(answer.headers, 'retry-after');
  const delay = failure.retryAfter ?? (isUntold ? 1 : undefined);
  if (delay === undefined) return answer;
  return { ...answer, headers: withHeader(answer.headers, 'retry-after', String(Math.ceil(delay))) };
}

export function failureOfThrown(error: unknown): Failure {
  if (error instanceof RefusedRequest) return error.failure;
  if (error instanceof UserError) return ownFailure(400, error.message);
  return ownFailure(500, `Midstream could not translate this: ${messageOf(error)}`);
}
