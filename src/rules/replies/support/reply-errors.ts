import type { Api } from '../../../model/capture';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../../model/json';

export interface CarriedError {
  message: string;
  /** The server's own error object, or one made of what it gave. */
  fields: JsonObject;
}

function describe(error: Json | undefined): CarriedError | null {
  if (typeof error === 'string') return error ? { message: error, fields: { message: error } } : null;
  if (!isObject(error) || !Object.values(error).some(Boolean)) return null;
  const message = asString(error.message) || JSON.stringify(error);
  return { message, fields: error.message === message ? error : { ...error, message } };
}

/** The error in an event or a body, wherever servers are known to put it. */
export function errorIn(payload: Json | undefined, eventName: string | null = null): CarriedError | null {
  const json = asObject(Array.isArray(payload) ? payload[0] : payload);
  const nested = describe(json.error) ?? describe(asObject(json.response).error);
  if (nested) return nested;
  for (const choice of asArray(json.choices).map(asObject)) {
    const own = describe(choice.error);
    if (own) return own;
    if (choice.finish_reason === 'error') return describe('The server ended the reply with the finish reason "error".');
  }
  const { status_code, status_msg } = asObject(json.base_resp);
  if (status_code) return describe({ code: status_code, message: status_msg });
  const isBare = json.object === 'error' || json.type === 'error' || eventName === 'error';
  return isBare && isObject(payload) ? describe({ ...json, object: undefined, sequence_number: undefined }) : null;
}

/** Whether an event gives its error in the form that the API's clients look for. */
export function isProperErrorEvent(api: Api, json: JsonObject, eventName: string | null): boolean {
  if (api === 'responses') return typeof json.type === 'string' && /^(error$|response\.(?!completed))/.test(json.type);
  if (api === 'ollama') return typeof json.error === 'string';
  const isWorded = typeof asObject(json.error).message === 'string';
  if (api === 'anthropic') return isWorded && json.type === 'error' && eventName === 'error';
  return isWorded && json.choices === undefined;
}

/** Whether a body reports its own failure, as a Response does that was made in the background. */
export const isFailedResponse = (json: Json | undefined): boolean =>
  asObject(json).object === 'response' && asObject(json).background === true;

/** The HTTP status that an error names, or else 502. */
export function statusOf({ fields }: CarriedError): number {
  const named = [fields.code, fields.status, fields.status_code].map(Number);
  return named.find((status) => Number.isInteger(status) && status >= 400 && status < 600) ?? 502;
}

/** The event that ends a failed Responses stream. */
export function failedEvent(response: JsonObject, { message, fields }: CarriedError): JsonObject {
  const code = asString(fields.code) || 'server_error';
  const failed = { object: 'response', output: [], ...response, status: 'failed', error: { code, message } };
  // The AI SDK ignores this event without a sequence number.
  return { type: 'response.failed', sequence_number: 0, response: failed };
}

export const plainError = (message: string): CarriedError => ({ message, fields: { message, type: 'server_error' } });
