import { urlOnServer } from '../../apis/common/endpoints/side-request';
import { joinTexts } from '../../apis/common/requests/spelling';
import { DIALECTS } from '../../apis/dialects';
import { featuresOf } from '../../apis/features';
import { readExactly, type TranslatedRequest, translateRequest } from '../../apis/translate-request';
import { isCall } from '../../model/block';
import type { RequestHead } from '../../model/capture';
import type { Recall } from '../../model/decoded';
import { UserError } from '../../model/errors';
import { asObject, type JsonObject } from '../../model/json';
import { allParts, type Prompt } from '../../model/prompt';
import type { ServerApi } from '../../model/server';
import { upstreamOf } from '../../model/settings';
import { printExactly } from '../../wire/exact-integers';
import type { ChangeLog } from '../change-log';
import type { PassageSetup } from '../plan';
import type { Reading } from '../reading';
import type { ReplyHead } from '../reply-pipe';
import { jsonAnswer, type OwnAnswer } from './answers';
import { translateHeaders } from './credentials';
import { estimateTokens } from './estimate';
import { openEnvelopes } from './open-envelopes';
import { type ReplyOrder, type ReplyTranslator, TranslatedReply } from './reply';
import { answerCount, answerModel, answerModels, SideReply } from './side';

/** One request of a client whose API the server does not speak. */
interface Order extends PassageSetup, Reading {
  from: ServerApi;
  to: ServerApi;
  recall: Recall;
  log: ChangeLog;
}

type Translated =
  { answer: OwnAnswer } | { request: RequestHead & { body: Uint8Array }; reply(served: ReplyHead): ReplyTranslator };

/** A request to the server, with the client's credential. Without a body, it is a GET. */
function requestTo(
  { head, to, baseUrl, log }: Order,
  path: string,
  body?: Uint8Array,
): RequestHead & { body: Uint8Array } {
  const { headers, keptBack } = translateHeaders(head, to);
  if (keptBack) {
    const what = "The client's sign-in is for its own vendor, so it was not sent.";
    log.losses.push({ leg: 'request', place: 'header authorization', what, material: false });
  }
  const url = urlOnServer(head.url, baseUrl, to, path);
  if (!body) return { method: 'GET', url, headers, body: new Uint8Array() };
  return { method: 'POST', url, headers: [...headers, ['content-type', 'application/json']], body };
}

function askForModels(order: Order): Translated {
  const { from, to, side, model, plan } = order;
  if (side?.kind === 'model' && !model) throw new UserError('The request names no model.');
  const named = [...new Set(plan.models.map((mapping) => mapping.to).filter((name) => !name.includes('*')))];
  const answering = model ? answerModel(from, model, plan.model || model) : answerModels(from, named);
  return {
    request: requestTo(order, DIALECTS[to].endpoints.modelsPath),
    reply: (served) => new SideReply(from, served, answering),
  };
}

function askForCount(order: Order, call: TranslatedRequest): Translated {
  const answering = answerCount(order.from, order.to, () => estimateTokens(call.prompt));
  const counted = DIALECTS[order.to].endpoints.counting?.request(call.path, call.body);
  if (!counted) return { answer: answering(undefined) };
  return {
    request: requestTo(order, counted.path, Buffer.from(printExactly(counted.body))),
    reply: (served) => new SideReply(order.from, served, answering),
  };
}

/** llama.cpp begins a whole reply with the assistant's last message. A client that prefills expects only what follows. */
function repeatablePrefill({ messages, stream }: Prompt, { from, to }: Order): string | undefined {
  const last = messages.at(-1);
  const mayBeRepeated = featuresOf(from).prefill && !featuresOf(to).prefill && !stream;
  return mayBeRepeated && last?.role === 'assistant' ? joinTexts(last.parts) : undefined;
}

function askForAnswer(order: Order, sent: JsonObject): Translated {
  const { from, to, head, side, plan, memory, unique, now, log } = order;
  const { endpoints, replies } = DIALECTS[from];
  const context = { unique, now, url: head.url, body: asObject(order.json), model: order.model ?? '' };
  const taken = endpoints.takeOver?.(sent, context, memory) ?? { body: sent };
  if ('answer' in taken) return { answer: jsonAnswer(taken.answer) };
  const body = (side && endpoints.counting?.unwrap?.(taken.body)) || taken.body;
  const issuer = { api: to, host: upstreamOf(head.url) };
  // Recalled replies are numbered by the turns that the client sent.
  const recalled = body === sent ? order.recall.replies : [];
  const translated = translateRequest({ api: from, url: head.url, body }, to, (prompt) => ({
    ...openEnvelopes(prompt, issuer, recalled),
    model: plan.model || prompt.model,
  }));
  if (side) return askForCount(order, translated);

  const { prompt, declared, path, bytes, losses } = translated;
  for (const loss of losses) log.losses.push({ ...loss, leg: 'request' });
  const calls = allParts(prompt).filter(isCall);
  const asked: ReplyOrder = {
    api: from,
    form: taken.replies ?? replies,
    streamed: prompt.stream,
    issuer,
    unique,
    declared,
    oneCall: replies.takesOneCall?.(context, head.headers) ?? prompt.generation.parallelCalls === false,
    callIds: new Set(calls.map(({ callId }) => callId)),
    prefill: repeatablePrefill(prompt, order),
    context,
    signOfLife: DIALECTS[from].mending.signOfLife?.(head.headers),
    estimate: () => estimateTokens(prompt),
    lose: (loss) => log.losses.push({ ...loss, leg: 'reply' }),
  };
  return { request: requestTo(order, path, bytes), reply: (served) => new TranslatedReply(asked, served) };
}

/** What to ask of the server, or the answer itself. Throws where the request cannot be expressed. */
export function translate(order: Order): Translated {
  const { from, to, side, model, plan, memory, log } = order;
  log.changed('translate', 'request', `${from} to ${to}`);
  if (plan.model && plan.model !== model) log.changed('map-model', 'request', 'model');
  if (side?.kind === 'own') return { answer: jsonAnswer(side.answer(memory)) };
  return side && side.kind !== 'count'
    ? askForModels(order)
    : askForAnswer(order, readExactly(order.bytes, order.json));
}
