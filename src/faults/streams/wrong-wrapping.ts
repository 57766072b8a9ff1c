import { apiOfUrl } from '../../apis';
import { documentIn, envelopeOf } from '../../apis/common/replies/document';
import { dialectOf } from '../../apis/dialects';
import { type Api, clientSaw } from '../../model/capture';
import type { DecodedResponse } from '../../model/decoded';
import type { Frame } from '../../model/frame';
import { type HeaderList, headerValue } from '../../model/headers';
import { isObject, type JsonObject } from '../../model/json';
import { utf8 } from '../../wire/text';
import { defineReplyCheck, defineReplyRule, faultOf, whole } from '../define/reply-check';
import { raw } from '../events';
import { chunk, completion, DONE } from '../examples/replies';
import type { ReplyRewriter, RuleReply } from '../rule';
import { atFrame, endedAnswerOf, isSecondHand, isStream, quoted, requestOf } from '../support/answer';
import { asksForStream, promptAnswered } from './support/declared-tools';

const SSE = 'text/event-stream';
const typeIn = (headers: HeaderList): string => headerValue(headers, 'content-type')?.toLowerCase() ?? '';

function reframing(reply: RuleReply): ReplyRewriter | null {
  const { request, status, headers, streamed } = reply;
  const wantsStream = asksForStream(request.body, () => promptAnswered(reply));
  if (status !== 200 || request.body.type || wantsStream === undefined) return null;
  if (!wantsStream) {
    return {
      convert(bytes) {
        const text = utf8(bytes);
        const body = documentIn(text);
        const isSound = body === text.trim() && !streamed;
        return body === undefined || isSound ? undefined : { status, contentType: 'application/json', body };
      },
    };
  }
  const wantsLines = dialectOf(request.api).streamsAs === 'lines';
  if (!streamed || typeIn(headers).includes(SSE) !== wantsLines) return null;
  return {
    headers: { 'content-type': wantsLines ? 'application/x-ndjson' : SSE },
    event({ data, json, raw: text }) {
      const isEvent = /^data:/m.test(text);
      if (wantsLines) return isEvent || data === null ? [raw(json ? `${data}\n` : '')] : undefined;
      return isEvent || data === null ? undefined : [raw(`data: ${data}\n\n`)];
    },
  };
}

function inStream(api: Api, { framing }: DecodedResponse, type: string): string | undefined {
  if (dialectOf(api).streamsAs === 'lines')
    return framing === 'sse' ? 'The stream has `data:` events, where this API has plain JSON lines' : undefined;
  if (framing === 'ndjson') return 'The stream is plain JSON lines, with no `data:` prefix to make them events';
  return type.includes(SSE) ? undefined : `The stream's Content-Type is ${quoted(type)}, and not ${SSE}`;
}

function inDocument({ data, json }: Frame, type: string): string | undefined {
  const isBare = isObject(json) && !envelopeOf(json);
  if (isBare) return type.includes(SSE) ? `The reply is one JSON document, but its Content-Type is ${SSE}` : undefined;
  if (documentIn(data ?? '') === undefined) return undefined;
  if (isObject(json)) return `The reply is wrapped in an envelope, under \`${envelopeOf(json)}\``;
  return 'The JSON of the reply has `data: [DONE]` after it, as if it were a stream';
}

const document = completion({ content: 'Hi' });
const last = chunk({ content: 'Hi' }, 'stop');
const asking = (stream?: boolean): { request: JsonObject } => ({
  request: { model: 'm', messages: [{ role: 'user', content: 'Hi' }], stream },
});
const json: HeaderList = [['content-type', 'application/json']];

const rule = defineReplyRule({
  id: 'unwrap-reply',
  title: 'Send a reply in the wrapping that its API has',
  description:
    "Gives a stream its API's content type and framing. Sends a whole reply as JSON alone, without a gateway's " +
    'envelope or a [DONE] after it.',
  apis: ['chat', 'responses', 'anthropic', 'ollama'],
  reply: reframing,
});

const check = defineReplyCheck({
  id: 'reply-wrapped-wrongly',
  title: 'A reply with the wrong content type, framing or envelope',
  description: 'The reply itself is as the client asked, but what stands round it is not.',
  affects: 'Clients fail to parse the body, refuse its content type, or find no reply in it.',
  rule,
  run(subject) {
    const { api, capture, request } = subject;
    const answer = endedAnswerOf(subject);
    const wantsStream = asksForStream(requestOf(subject), () => request.prompt);
    const isOwn = !isSecondHand(capture) && capture.transport !== 'websocket' && apiOfUrl(capture.request.url) === api;
    if (!answer?.frames[0] || !isOwn || wantsStream !== isStream(answer)) return [];
    const type = typeIn(clientSaw(capture)?.headers ?? []);
    const what = isStream(answer) ? inStream(api, answer, type) : inDocument(answer.frames[0], type);
    return what ? [{ severity: 'warning', message: `${what}.`, place: atFrame(0), fix: [{ rule: rule.id }] }] : [];
  },
  examples: [
    ['An envelope', 'warning', whole({ data: document, success: true }), { ...asking(), becomes: whole(document) }],
    ['[DONE] after a document', 'warning', [`${JSON.stringify(document)}data: [DONE]\n\n`], asking(false)],
    ['A stream that is labelled as JSON', 'warning', { events: [last, DONE], headers: json }, asking(true)],
    ['JSON lines', 'warning', { events: [`${JSON.stringify(last)}\n`.repeat(2)], headers: json }, asking(true)],
    ['A stream as asked', null, [last, DONE], { ...asking(true), becomes: null }],
  ],
});

export const wrongWrapping = faultOf(check);
