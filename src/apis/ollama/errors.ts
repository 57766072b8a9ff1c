import type { Failure } from '../../model/block-event';
import { usualStatus, wordsOfFailure } from '../common/replies/failure';
import type { ErrorReply } from '../common/replies/reply-form';

export function writeOllamaError(failure: Failure): ErrorReply {
  return { status: usualStatus(failure), body: { error: wordsOfFailure(failure) } };
}
