import { errorIn } from '../../../apis/common/replies/errors';
import type { CarriedError } from '../../../apis/common/replies/mending';
import { type HeaderList, headerValue } from '../../../model/headers';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../../model/json';
import { framingOf } from '../../../wire/framers';
import type { StreamEvent } from '../../events';
import { GAVE_UP } from './finish-reasons';

function errorOf(holder: JsonObject, eventName: string | null = null): CarriedError | null {
  const found = errorIn(holder, eventName);
  if (!found) return null;
  const own = isObject(holder.error) ? holder.error : { code: holder.code ?? found.code, param: holder.param };
  const message = asString(own.message) || found.message;
  return { message, fields: own.message === message ? own : { ...own, message } };
}

/** The error in an event or a body, wherever servers are known to put it. */
export function carriedError(payload: Json | undefined, eventName: string | null = null): CarriedError | null {
  const json = Array.isArray(payload) ? payload[0] : payload;
  if (!isObject(json)) return null;
  const choices = asArray(json.choices).map(asObject);
  let found = errorOf(json, eventName);
  for (const { error } of [asObject(json.response), asObject(json.x_groq), ...choices]) {
    if (error) found ??= errorOf({ error });
  }
  const reason = choices
    .map((choice) => String(choice.finish_reason))
    .find((each) => each === 'error' || GAVE_UP.test(each));
  return found ?? (reason ? plainError(`The server ended the reply with the finish reason "${reason}".`) : null);
}

export const plainError = (message: string): CarriedError => ({ message, fields: { message, type: 'server_error' } });

/** Whether an event lacks the `data:` that its content type calls for, and so is none to a client. */
export const isBare = (event: StreamEvent, headers: HeaderList): boolean =>
  framingOf(headerValue(headers, 'content-type')) === 'sse' && !/^\uFEFF?data:/m.test(event.raw);
