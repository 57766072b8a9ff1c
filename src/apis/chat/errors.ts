import type { Failure, FailureKind } from '../../model/block-event';
import { OVERFLOW_CODE, usualStatus, wordsOfFailure } from '../common/replies/failure';
import type { ErrorReply } from '../common/replies/reply-form';

const CODES: Partial<Record<FailureKind, string>> = {
  overflow: OVERFLOW_CODE,
  'rate-limit': 'rate_limit_exceeded',
  quota: 'insufficient_quota',
  'unknown-model': 'model_not_found',
};

const TYPES: Partial<Record<FailureKind, string>> = { 'rate-limit': 'rate_limit_error', quota: 'insufficient_quota' };

/** What Chat and Responses both say of an error. Codex reads only a `code` that is a string. */
export function openAiError(failure: Failure): { message: string; type: string; param: null; code: string | null } {
  const { kind, status, code } = failure;
  const type = TYPES[kind] ?? (status >= 500 ? 'server_error' : 'invalid_request_error');
  return { message: wordsOfFailure(failure), type, param: null, code: CODES[kind] ?? code ?? null };
}

export function writeOpenAiError(failure: Failure): ErrorReply {
  return { status: usualStatus(failure), body: { error: openAiError(failure) } };
}
