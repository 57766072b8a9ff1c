import { headerValue } from '../../model/headers';
import { asArray, asObject, asString, isObject, type JsonObject } from '../../model/json';
import { OVERFLOW_CODE } from '../common/replies/failure';
import type { CarriedError, Mending } from '../common/replies/mending';
import { type BlockForm, recastBlocks } from '../common/replies/recast-blocks';
import { byType, madeId, requestedModel, type Template } from '../common/replies/template';
import { ITEM_ADDED, itemEvents, OUTPUT_TEXT, partOf, REASONING_TEXT } from './item-stream';

const isPlainPart = ({ type, annotations }: JsonObject): boolean =>
  type === OUTPUT_TEXT.part && asArray(annotations).length === 0;

const ITEMS: BlockForm = {
  indexField: 'output_index',
  keyOf: ({ output_index, item_id, item }) => (output_index ?? item_id ?? asObject(item).id)?.toString(),
  opened: ({ type, item }) => (type === ITEM_ADDED ? asObject(item) : undefined),
  isPlainText: ({ type, content }) => type === 'message' && asArray(content).map(asObject).every(isPlainPart),
  blockOf(piece, original, earlier) {
    const { kind, text } = piece;
    const id = `${original.id}${earlier ? `_${earlier}` : ''}`;
    if (kind === 'call') {
      const { id: call_id, name } = piece;
      return { type: 'function_call', id: `fc_${id}`, call_id, status: 'completed', name, arguments: text };
    }
    if (kind === 'reasoning')
      return { type: 'reasoning', id: `rs_${id}`, summary: [], content: [partOf(REASONING_TEXT, text)] };
    const status = original.status === 'in_progress' ? 'completed' : original.status;
    return { ...original, id, status, content: [partOf(OUTPUT_TEXT, text)] };
  },
  eventsOf: itemEvents,
};

const TEXT = { text: '' };
const PART = byType({ output_text: TEXT, reasoning_text: TEXT, summary_text: TEXT });

const itemWith = (part: Template, id = (_prefix: string) => ({})): Template =>
  byType({
    message: { ...id('msg'), role: 'assistant', content: [part] },
    reasoning: { ...id('rs'), summary: [PART], 'content?': [PART] },
    function_call: { arguments: '' },
  });

/** Codex refuses the whole event for a details object that lacks its count. */
const USAGE = { 'input_tokens_details?': { cached_tokens: 0 }, 'output_tokens_details?': { reasoning_tokens: 0 } };

const FINISHED_PART = byType({ output_text: { ...TEXT, annotations: [] } });

/** Ids, indexes and the three main counts have findings and rules of their own. */
const EVENT = {
  'response?': { created_at: 0, output: [itemWith(FINISHED_PART)], 'usage?': USAGE },
  'item?': itemWith(PART),
  'part?': PART,
};

const WHOLE = {
  created_at: 0,
  model: requestedModel,
  output: [itemWith(FINISHED_PART, (prefix) => ({ id: madeId(prefix) }))],
  'usage?': USAGE,
};

/** The event that ends a failed stream. */
export function failedEvent(response: JsonObject, { message, fields }: CarriedError): JsonObject {
  const code = asString(fields.code) || 'server_error';
  const failed = { object: 'response', output: [], ...response, status: 'failed', error: { code, message } };
  // The AI SDK ignores this event without a sequence number.
  return { type: 'response.failed', sequence_number: 0, response: failed };
}

export const responsesMending: Mending = {
  closing: '`response.completed`',
  required: ({ given }) => (asObject(given).object === 'response' ? WHOLE : EVENT),
  recast: () => recastBlocks(ITEMS),
  argumentsAreText: true,
  isErrorEvent: ({ type, error, response }) =>
    type === 'error' ||
    (/^response\.(?!completed)/.test(String(type)) && !(error && response && !asObject(response).error)),
  errorBody: ({ fields }) => ({ error: fields }),
  errorEvent: (error, response) => failedEvent(response, error),
  markOverflow(payload, { fields }) {
    if (fields.code === OVERFLOW_CODE) return payload;
    const error = { ...fields, code: OVERFLOW_CODE };
    if (isObject(payload.response)) return { ...payload, response: { ...payload.response, error } };
    return payload.type === 'error' && !payload.error ? { ...payload, code: OVERFLOW_CODE } : { ...payload, error };
  },
  // Codex's timer waits for an event, and it skips those that it does not know.
  signOfLife: (headers) =>
    /codex/i.test(`${headerValue(headers, 'user-agent')} ${headerValue(headers, 'originator')}`)
      ? 'event: keepalive\ndata: {"type":"keepalive"}\n\n'
      : undefined,
};
