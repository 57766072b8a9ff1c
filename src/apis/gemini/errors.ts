import type { Failure } from '../../model/block-event';
import { usualStatus, wordsOfFailure } from '../common/replies/failure';
import type { ErrorReply } from '../common/replies/reply-form';

const NAMES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  502: 'UNAVAILABLE',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

export function writeGeminiError(failure: Failure): ErrorReply {
  const status = usualStatus(failure);
  const name = NAMES[status] ?? (status >= 500 ? 'INTERNAL' : 'INVALID_ARGUMENT');
  const error = { code: status, message: wordsOfFailure(failure), status: name };
  if (failure.retryAfter === undefined) return { status, body: { error } };
  const delay = { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${failure.retryAfter}s` };
  return { status, body: { error: { ...error, details: [delay] } } };
}
