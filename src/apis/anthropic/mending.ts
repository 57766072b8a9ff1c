import { asObject, asString, type JsonObject } from '../../model/json';
import { parseExactly, printExactly } from '../../wire/exact-integers';
import { OVERFLOW_PHRASE } from '../common/replies/failure';
import type { Mending } from '../common/replies/mending';
import { type BlockForm, recastBlocks } from '../common/replies/recast-blocks';
import { byType, madeId, requestedModel } from '../common/replies/template';

/** A stream opens a block without what its delta then brings. */
function streamed({ type, text, thinking, input }: JsonObject): { empty: JsonObject; delta: JsonObject } {
  if (type === 'text') return { empty: { text: '' }, delta: { type: 'text_delta', text } };
  if (type === 'thinking') return { empty: { thinking: '' }, delta: { type: 'thinking_delta', thinking } };
  return { empty: { input: {} }, delta: { type: 'input_json_delta', partial_json: printExactly(input) } };
}

const CONTENT_BLOCKS: BlockForm = {
  indexField: 'index',
  keyOf: ({ type, index }) => (asString(type)?.startsWith('content_block_') ? `${index}` : undefined),
  opened: ({ type, content_block }) => (type === 'content_block_start' ? asObject(content_block) : undefined),
  isPlainText: ({ type, citations }) => type === 'text' && !citations,
  blockOf(piece, original) {
    const { kind, text } = piece;
    if (kind === 'call') return { type: 'tool_use', id: piece.id, name: piece.name, input: parseExactly(text) };
    return kind === 'text' ? { ...original, type: 'text', text } : { type: 'thinking', thinking: text, signature: '' };
  },
  eventsOf(block, index) {
    const { empty, delta } = streamed(block);
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ];
  },
};

const BLOCKS = { text: { text: '' }, thinking: { thinking: '' }, tool_use: { id: madeId('toolu'), input: {} } };

const MESSAGE = {
  id: madeId('msg'),
  type: 'message',
  role: 'assistant',
  model: requestedModel,
  // In a stream, the signature comes in a delta.
  content: [byType({ ...BLOCKS, thinking: { thinking: '', signature: '' } })],
};

export const anthropicMending: Mending = {
  closing: 'a stop reason and `message_stop`',
  // Usage has a finding and a rule of its own.
  required: byType({
    message: MESSAGE,
    message_start: { message: MESSAGE },
    content_block_start: { content_block: byType(BLOCKS) },
    message_delta: { delta: {} },
  }),
  recast: () => recastBlocks(CONTENT_BLOCKS),
  callsReason: 'tool_use',
  limitReason: 'max_tokens',
  isErrorEvent: ({ type, error }, name) =>
    typeof asObject(error).message === 'string' && type === 'error' && name === 'error',
  errorBody({ fields }) {
    const type = asString(fields.type);
    return { type: 'error', error: { ...fields, type: type && type !== 'error' ? type : 'api_error' } };
  },
  markOverflow(payload, { message, fields }) {
    if (message.toLowerCase().includes(OVERFLOW_PHRASE)) return payload;
    const error = { ...fields, type: 'invalid_request_error', message: `${OVERFLOW_PHRASE}: ${message}` };
    return { ...payload, type: 'error', error };
  },
};
