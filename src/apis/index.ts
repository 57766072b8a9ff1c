import { type Api, type Capture, type CapturedRequest, clientSaw, transportOf } from '../model/capture';
import type { Decoded, DecodedRequest, DecodedResponse } from '../model/decoded';
import { messageOf } from '../model/errors';
import { headerValue } from '../model/headers';
import { isObject, type Json } from '../model/json';
import type { Prompt } from '../model/prompt';
import { isServerApi } from '../model/server';
import { decodeContent } from '../wire/encoding';
import { type BodyParser, jsonFault, parseBytes } from '../wire/parse';
import { utf8 } from '../wire/text';
import { decodeResponse } from './common/replies/reader';
import { modelInUrl } from './common/requests/read-prompt';
import { apiOfUrl, detectApi } from './detect';
import { DIALECTS } from './dialects';

export { decodeResponse, ReplyReader } from './common/replies/reader';
export { editRequest, writeRequest } from './common/requests/edit-request';
export { apiOfUrl, detectApi } from './detect';
export { errorBody } from './dialects';
export { translateRequest } from './translate-request';

/** Null for plain HTTP, and for a body that is not an object. */
export function readPrompt(api: Api, json: Json | undefined, url: string): Prompt | null {
  if (api === 'http' || !isObject(json)) return null;
  const prompt = DIALECTS[api].readPrompt(json, url);
  return { ...prompt, model: prompt.model ?? modelInUrl(url) };
}

type ParsedBody = Omit<DecodedRequest, 'prompt'>;

function parseBody({ body, headers }: CapturedRequest, parse: BodyParser): ParsedBody {
  const [gap] = body.gaps;
  if (gap) return { json: undefined, problem: `${gap.size} bytes after byte ${gap.offset} were not recorded.` };
  if (body.bytes.length === 0) return { json: undefined, problem: null };
  try {
    const bytes = decodeContent(body.bytes, headerValue(headers, 'content-encoding'));
    const json = parse(bytes);
    if (json === undefined) return { json, problem: `The body ${jsonFault(utf8(bytes))}.` };
    return { json, problem: isObject(json) ? null : 'The body is not a JSON object.' };
  } catch (error) {
    return { json: undefined, problem: messageOf(error) };
  }
}

/** Plain HTTP may carry anything, so no body of its is a problem. */
function withPrompt(api: Api, { json, problem }: ParsedBody, url: string): DecodedRequest {
  return { json, prompt: readPrompt(api, json, url), problem: api === 'http' ? null : problem };
}

export function decodeRequest(api: Api, request: CapturedRequest, parse = parseBytes): DecodedRequest {
  return withPrompt(api, parseBody(request, parse), request.url);
}

/** Midstream sends a translated request to the usual path of the server's API. */
function isTranslated(request: CapturedRequest, forwarded: CapturedRequest): boolean {
  const spoken = apiOfUrl(forwarded.url);
  return forwarded.url !== request.url && isServerApi(spoken) && spoken !== apiOfUrl(request.url);
}

/** A translated exchange as the server had it. Any other comes back as it is. */
export function serverLegOf(capture: Capture): Capture {
  const { request, forwarded } = capture;
  if (!forwarded || !isTranslated(request, forwarded)) return capture;
  const transport = transportOf(capture.transport, forwarded.headers);
  return { ...capture, transport, request: forwarded, forwarded: null, delivered: null };
}

/** The reply that the client saw, as a reader of that API has found it. */
export interface ReadReply {
  api: Api;
  response: DecodedResponse;
}

export function decodeCapture(capture: Capture, parse = parseBytes, read?: ReadReply | null): Decoded {
  const body = parseBody(capture.request, parse);
  // A socket's messages that belong to no model call are recorded with no request body.
  const plainSocket = capture.transport === 'websocket' && capture.request.body.bytes.length === 0;
  const api = plainSocket ? 'http' : detectApi(capture.request, body.json);
  const sent = withPrompt(api, body, capture.request.url);
  const delivered = clientSaw(capture);
  const response = read?.api === api ? read.response : delivered && decodeResponse(api, delivered, capture.transport);
  const { forwarded } = capture;
  if (forwarded && isTranslated(capture.request, forwarded)) {
    const serverLeg = decodeCapture(serverLegOf(capture), parse);
    return { api, capture, sent, request: serverLeg.request, response, serverLeg };
  }
  return { api, capture, sent, request: forwarded ? decodeRequest(api, forwarded, parse) : sent, response };
}
