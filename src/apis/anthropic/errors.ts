import type { Failure } from '../../model/block-event';
import { OVERLOADED, wordsOfFailure } from '../common/replies/failure';
import type { ErrorReply } from '../common/replies/reply-form';

const TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  [OVERLOADED]: 'overloaded_error',
};

export function writeAnthropicError(failure: Failure): ErrorReply {
  const { kind, status } = failure;
  const byStatus = TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error');
  const type = kind === 'overloaded' ? 'overloaded_error' : byStatus;
  return { status, body: { type: 'error', error: { type, message: wordsOfFailure(failure) } } };
}
