import { asObject, type JsonObject } from '../../model/json';
import { parseExactly } from '../../wire/exact-integers';
import { recastDeltas } from '../chat/recast';
import type { Mending, Recaster, RecastOptions } from '../common/replies/mending';
import { ANYTHING, requestedModel } from '../common/replies/template';

const MESSAGE = { role: 'assistant', content: '' };
const LINE = { model: requestedModel, created_at: '1970-01-01T00:00:00Z', message: MESSAGE };

/** `/api/generate` has no message, and calls the content `response`. */
function another({ model, created_at, message }: JsonObject, _path: unknown, delta: JsonObject): JsonObject {
  const said = message ? { message: { ...MESSAGE, ...delta, role: MESSAGE.role } } : { response: '', ...delta };
  return { model, created_at, ...said, done: false };
}

const recast = (options: RecastOptions): Recaster =>
  recastDeltas(
    {
      ...options,
      to: 'thinking',
      repeatsRole: true,
      callOf: ({ id, name, text }) => ({ id, function: { name, arguments: parseExactly(text) } }),
    },
    another,
  );

export const ollamaMending: Mending = {
  closing: 'its `done` line',
  required({ given }) {
    const { message, model, created_at, done_reason } = asObject(given);
    if (!message) return ANYTHING;
    return (model ?? created_at) ? { ...LINE, done: Boolean(done_reason) } : { message: MESSAGE };
  },
  servesOpenModels: true,
  recast,
  isErrorEvent: ({ error }) => typeof error === 'string',
  errorBody: ({ message }) => ({ error: message }),
};
