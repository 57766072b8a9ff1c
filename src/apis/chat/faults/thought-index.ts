import { defineReplyCheck, defineReplyRule, faultOf, tried } from '../../../faults/define/reply-check';
import { callChunk, chunk } from '../../../faults/examples/replies';
import type { RuleReply, Sign } from '../../../faults/rule';
import { mapList } from '../../../faults/streams/support/payloads';
import { mentions } from '../../../faults/support/answer';
import type { JsonObject } from '../../../model/json';
import { filled } from '../../common/content';
import { positionOf, TENSORZERO_FIELDS } from '../thoughts';
import { callsOf } from './chunks';
import { type ChoiceEditor, editChoices } from './edit-choices';

const TOO_LOW: Sign = ['warning', () => "A thought's index does not count all the blocks that came before it."];

const AS_IT_IS: ChoiceEditor = { see: () => undefined };

/** Counts the blocks of one choice as they first appear. The content is one block, however it is split. */
function indexing({ note }: RuleReply): ChoiceEditor {
  const positions = new Map<string, number>();

  /** The server may know of blocks that a client cannot tell apart, so a higher index stands. */
  function place(block: string, given = 0): number {
    const position = positions.get(block) ?? Math.max(positions.size, given);
    positions.set(block, position);
    return position;
  }

  function placed(entry: JsonObject, field: string): JsonObject {
    const given = positionOf(entry);
    const position = place(JSON.stringify([entry.type, entry.id ?? given]), given);
    if (position === given) return entry;
    note?.(TOO_LOW);
    const usual = field === 'tensorzero_extra_content' ? 'insert_index' : 'index';
    return { ...entry, [['insert_index', 'index'].find((name) => name in entry) ?? usual]: position };
  }

  return {
    see(delta) {
      let indexed = delta;
      for (const field of TENSORZERO_FIELDS) indexed = mapList(indexed, field, (entry) => placed(entry, field));
      if (filled(delta.content)) place('text');
      for (const call of callsOf(delta)) place(`call ${call.index}`);
      return indexed === delta ? undefined : [indexed];
    },
  };
}

const extra = (insert_index: number): JsonObject =>
  chunk({ tensorzero_extra_content: [{ type: 'thought', id: 't', insert_index, text: 'Now check.' }] });
const draft = (index: number): JsonObject => chunk({ tensorzero_reasoning_content: [{ index, text: 'Now check.' }] });
const text = chunk({ content: 'Reading.' });
const call = callChunk(0, 'a', 'read', '{}');

const rule = defineReplyRule({
  id: 'index-thoughts',
  title: 'Count every block in a thought’s index',
  description:
    "Makes a streamed TensorZero thought's index count every block before it, text and tool calls included, " +
    'so that the thought is replayed in its place. A whole reply does not show the order, and is left alone.',
  group: 'Reasoning',
  apis: ['chat'],
  reply: (reply) => (reply.streamed ? editChoices(reply, (streamed) => (streamed ? indexing(reply) : AS_IT_IS)) : null),
});

const check = defineReplyCheck({
  id: 'thought-index-wrong',
  title: 'A thought’s index leaves out earlier blocks',
  description:
    'A TensorZero thought carries its position among all blocks. This one does not count the text or calls before it.',
  affects: 'Clients replay the blocks in the wrong order, and providers may refuse a signed thought that has moved.',
  rule,
  run: (subject) => (mentions(subject, 'tensorzero_') ? tried(subject, rule).reports({ TOO_LOW }) : []),
  examples: [
    ['Index 0 after text', 'warning', [text, extra(0), extra(0)], { becomes: [text, extra(1), extra(1)] }],
    ['The other spelling, after a call too', 'warning', [text, call, draft(0)], { becomes: [text, call, draft(2)] }],
    ['Index 1 after text', null, [text, extra(1)]],
  ],
});

export const thoughtIndex = faultOf(check);
