// What is done to a request that is already in the server's API.
import { editRequest, readPrompt } from '../../apis';
import { mayHoldEnvelope, unseal } from '../../apis/common/envelope';
import { withModelInUrl } from '../../apis/common/requests/read-prompt';
import { DIALECTS } from '../../apis/dialects';
import type { RequestHead } from '../../model/capture';
import { asObject, asString, formatPath, isObject, type JsonObject } from '../../model/json';
import { mapParts, type Part } from '../../model/prompt';
import { isServerApi, type ServerApi, sameServer } from '../../model/server';
import { upstreamOf } from '../../model/settings';
import { type Edit, set } from '../../wire/edit';
import type { BodyParser } from '../../wire/parse';
import { applyEdits } from '../../wire/splice';
import type { ChangeLog } from '../change-log';
import type { Reading } from '../reading';
import { envelopeOn } from './open-envelopes';

/**
 * Takes out the envelopes of a conversation that was translated before. No server can read one, and a vendor refuses it.
 * Only the server that did the reasoning gets its text.
 */
function withoutEnvelopes(
  request: { api: ServerApi; url: string; body: JsonObject },
  lose: (place: string) => void,
): Edit[] {
  const prompt = readPrompt(request.api, request.body, request.url);
  if (!prompt) return [];
  const opened = mapParts(prompt, (part): Part | Part[] => {
    const envelope = envelopeOn(part);
    if (!envelope) return part;
    lose(formatPath(part.path));
    if (part.kind !== 'reasoning') return { ...part, signature: undefined };
    const isOwn = sameServer(asString(unseal(envelope).host) ?? '', upstreamOf(request.url));
    return isOwn && part.text ? { ...part, signature: undefined, encrypted: undefined } : [];
  });
  const messages = opened.messages.filter((message, at) => message === prompt.messages[at] || message.parts.length > 0);
  return opened === prompt ? [] : editRequest(request, prompt, { ...opened, messages });
}

/** The request for the model that the plan names, with nothing in it that only Midstream can read. */
export function inOwnApi(reading: Reading, parse: BodyParser, log: ChangeLog): RequestHead & { body: Uint8Array } {
  const { head, bytes, json, api, side, model, plan } = reading;
  const outgoing = { ...head, body: bytes };
  const edit = (rule: string, editsOf: (body: JsonObject) => Edit[]): void =>
    log.attempt(rule, 'request', () => {
      const body = asObject(parse(outgoing.body));
      const edits = editsOf(body);
      outgoing.body = applyEdits(outgoing.body, body, edits);
      log.edited(rule, 'request', edits);
    });
  if (plan.model && plan.model !== model) {
    const isInBody = typeof asObject(json).model === 'string';
    if (!isInBody && side?.kind !== 'model') outgoing.url = withModelInUrl(head.url, plan.model);
    if (outgoing.url !== head.url) log.changed('map-model', 'request', 'url');
    else if (isInBody || (!model && isObject(json))) edit('map-model', () => [set(['model'], plan.model)]);
  }
  if (isServerApi(api) && mayHoldEnvelope(bytes)) {
    const what = 'Reasoning from a translated conversation is not one that this server can verify.';
    const lose = (place: string): void => void log.losses.push({ leg: 'request', place, what, material: false });
    edit('translate', (body) => DIALECTS[api].endpoints.unwrap?.(body) ?? []);
    edit('translate', (body) => withoutEnvelopes({ api, url: head.url, body }, lose));
  }
  return outgoing;
}
