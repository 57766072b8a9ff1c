import type { Api, RequestHead } from '../model/capture';
import { headerValue } from '../model/headers';
import { asObject, asString, type Json, type JsonObject } from '../model/json';
import { DIALECTS } from './dialects';
import { apiOfRequest } from './request-shape';

const DECODED = Object.keys(DIALECTS) as Exclude<Api, 'http'>[];

/** Paths whose bodies could be mistaken for a model call. */
const NO_CALLS = [
  /count[-_]?tokens|input_tokens$|\/(de)?tokenize$|\/apply-template$/i,
  /\/(embed|embeddings?|models|moderations|rerank|batches|cachedContents)$|embedContents?$/i,
  /\/(audio|images)\/\w+$|\/api\/(show|tags|create)$/,
  /\/model\/[^/]*(embed|rerank|image|canvas|stability)[^/]*\/invoke$/,
];

/** The API that a URL or path names. Null when only the body can tell. */
export function apiOfUrl(url: string): Api | null {
  const path = (url.split(/[?#]/, 1)[0] ?? '').replace(/\/$/, '').replace(/%3A/gi, ':');
  if (NO_CALLS.some((pattern) => pattern.test(path))) return 'http';
  return DECODED.find((api) => DIALECTS[api].paths.test(path)) ?? null;
}

export function detectApi(head: RequestHead, json?: Json): Api {
  const named = apiOfUrl(head.url);
  const method = head.method.toUpperCase();
  // A stored response is fetched, and a Responses socket opened, with GET.
  if (method === 'GET' && named && named !== 'http' && DIALECTS[named].storesReplies) return named;
  if (method === 'GET' && asObject(json).type === 'response.create') return 'responses';
  if (method !== 'POST') return 'http';
  if (named) return named;
  const shaped = apiOfRequest(json);
  return shaped === 'chat' && headerValue(head.headers, 'anthropic-version') ? 'anthropic' : (shaped ?? 'http');
}

/** The API whose replies have this shape, judged from one event or a whole body. */
export function apiOfEvent(event: JsonObject, name: string | null): Exclude<Api, 'http'> | null {
  const type = asString(event.type) ?? name ?? '';
  return DECODED.find((api) => DIALECTS[api].speaks(event, type)) ?? null;
}

/** The member under which a gateway has put a whole reply, as in `{"data": …, "success": true}`. */
export function envelopeOf(body: JsonObject): string | undefined {
  return apiOfEvent(body, null) ? undefined : Object.keys(body).find((key) => apiOfEvent(asObject(body[key]), null));
}
