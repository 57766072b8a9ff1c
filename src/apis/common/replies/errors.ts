import type { ReplyError } from '../../../model/block';
import { asArray, asObject, isObject, type Json, type JsonObject } from '../../../model/json';
import { asText, defined, filled } from '../content';

const LONGEST_EXCERPT = 2000;

/** The error that a value describes, in the words of whichever field holds them. */
export function describeError(value: Json | undefined): ReplyError {
  if (!isObject(value)) return { message: asText(value) };
  if (isObject(value.error)) return describeError(value.error);
  const listed = asArray(value.errors)[0];
  if (listed) return describeError(listed);
  const { message, Message, msg, status_msg, error_description, detail, error, title } = value;
  const words = asText(
    message || Message || msg || status_msg || error_description || detail || error || title || value,
  );
  // A gateway's own message is generic; the provider's is beside it.
  const cause = asText(asObject(value.metadata).raw);
  const code = [value.code, value.status, value.type, value.__type].find((name) => filled(name) && name !== 'error');
  return defined({
    message: cause ? `${words}: ${cause}` : words,
    code: asText(code ?? value.code ?? value.status_code) || undefined,
  });
}

const ALL_IS_WELL = /^(ok|success)$/i;

/** Some servers send an error with every good reply: an empty one, one with blank members, or one that says `ok`. */
function saysSomething(value: Json | undefined): boolean {
  if (typeof value === 'object' && value !== null) return Object.values(value).some(saysSomething);
  return Boolean(value) && !ALL_IS_WELL.test(String(value));
}

const ERROR_FIELDS = new Set(['message', 'msg', 'detail', 'code', 'status', 'statusCode', 'success', 'request_id']);

/** The error that an event or a body reports, whatever the status was. */
export function errorIn(event: JsonObject, name: string | null = null): ReplyError | null {
  const { error, base_resp, Output, type } = event;
  if (error && saysSomething(error)) return describeError(event);
  if (base_resp && asObject(base_resp).status_code) return describeError(base_resp);
  // AWS answers an unknown path with 200.
  if (Output && asObject(Output).__type) return { message: asText(asObject(Output).__type) };
  if (name?.endsWith('Exception')) return { ...describeError(event), code: name };
  const labelled = name === 'error' || event.object === 'error' || type === 'error' || type === 'response.error';
  const words = event.message ?? event.msg;
  const bare = (words && typeof words === 'string') || event.detail;
  const failed =
    event.success === false ||
    (bare && Object.keys(event).every((key) => ERROR_FIELDS.has(key) || event[key] === null));
  return labelled || failed ? describeError(event) : null;
}

export const isHtml = (body: string): boolean => /^\s*<(!doctype|html|head|body|\?xml)/i.test(body);

/** A body that is not JSON, made short enough to show. A web page gives its title, or else its text. */
export function excerptOf(body: string): string {
  const start = body.trim().slice(0, 20 * LONGEST_EXCERPT);
  if (!isHtml(start)) return start.slice(0, LONGEST_EXCERPT);
  const words = /<title[^<>]*>([^<]+)/i.exec(start)?.[1] ?? start.replace(/<[^<>]*>/g, ' ');
  return words.replace(/\s+/g, ' ').trim().slice(0, LONGEST_EXCERPT);
}
