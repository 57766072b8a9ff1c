import { z } from 'zod';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../../../faults/define/reply-check';
import { chunk, completion } from '../../../faults/examples/replies';
import type { Sign } from '../../../faults/rule';
import { mentions, userAgentOf } from '../../../faults/support/answer';
import { asObject, asString, type Json } from '../../../model/json';
import type { Piece } from '../../common/replies/mending';
import { deltasOf } from '../recast';
import { thoughtInContent } from '../thoughts';
import { editChoices } from './edit-choices';
import { reasoningField, towardClient } from './reasoning-fields';

const ARRAY: Sign = ['warning', () => '`content` is an array of parts, where clients expect a string.'];
const NUMBER: Sign = ['warning', () => '`content` is a number, where clients expect a string.'];

/** A server that sends `thinking` parts wants them back. */
const REBUILD = { rule: 'rename-history-reasoning', options: { to: 'content' } };

function pieceOf(part: Json): Piece | null {
  const entry = asObject(part);
  const thought = thoughtInContent(entry, []);
  if (thought) return thought.form === 'encrypted' ? null : { kind: 'reasoning', text: thought.text };
  const text = asString(/^(output_)?text$/.test(String(entry.type)) ? entry.text : part);
  return text === undefined ? null : { kind: 'text', text };
}

/** The parts as pieces, or null if one of them, such as an image, cannot be put in a string. */
function piecesOf(parts: Json[]): Piece[] | null {
  const pieces = parts.map(pieceOf);
  return pieces.every((piece) => piece !== null) ? pieces : null;
}

const content = [
  { type: 'thinking', thinking: [{ type: 'text', text: 'Halve it.' }] },
  { type: 'text', text: '21' },
];
const thought = { reasoning_content: 'Halve it.' };
const stream = [chunk({ content }, 'stop')];

const rule = defineReplyRule({
  id: 'split-content-parts',
  title: 'Turn a content array into strings',
  description:
    "Mistral's reasoning models send content as an array of thinking and text parts. " +
    'This sends the thinking in the reasoning field and the text as a string. A token that comes as a number becomes a string too.',
  group: 'Reasoning',
  apis: ['chat'],
  options: z.object({ to: reasoningField.default('reasoning_content').describe('The field to write.') }),
  reply: (reply, { to }) =>
    editChoices(reply, (streamed) => ({
      see(delta) {
        if (typeof delta.content === 'number') {
          reply.note?.(NUMBER);
          return [{ ...delta, content: String(delta.content) }];
        }
        const pieces = Array.isArray(delta.content) && piecesOf(delta.content);
        if (!pieces) return undefined;
        reply.note?.(ARRAY);
        return deltasOf(delta, pieces, { to, streamed });
      },
    })),
});

const check = defineReplyCheck({
  id: 'content-is-array',
  title: 'Content sent as an array or a number',
  description: "Mistral's reasoning models send content as a list of thinking and text parts, and not as a string.",
  affects: "Clients made for OpenAI fail validation or print [object Object]. Mistral's own SDK reads it.",
  rule,
  run(subject) {
    const isOdd = subject.response?.frames.some(({ data }) => data && /"content": ?[[\d-]/.test(data));
    if (!isOdd || /^mistral/i.test(userAgentOf(subject))) return [];
    const reports = tried(subject, rule).reports({ ARRAY, NUMBER });
    return reports.map((report) => ({
      ...report,
      fix: tried(subject, rule, towardClient(subject)).fix?.concat(mentions(subject, '"thinking"') ? REBUILD : []),
    }));
  },
  examples: [
    ['A thinking part', 'warning', stream, { becomes: [chunk(thought), chunk({ content: '21' }, 'stop')] }],
    [
      'A whole reply',
      'warning',
      whole(completion({ content })),
      { becomes: whole(completion({ content: '21', ...thought })) },
    ],
    [
      "Databricks' summary",
      'warning',
      [chunk({ content: [{ type: 'reasoning', summary: [{ type: 'summary_text', text: 'Halve it.' }] }] })],
      { becomes: [chunk({ content: '', ...thought })] },
    ],
    ['A digit from Cloudflare', 'warning', [chunk({ content: 0 })], { becomes: [chunk({ content: '0' })] }],
    ["Mistral's own SDK", null, stream, { headers: [['user-agent', 'mistral-client-python/1']] }],
  ],
});

export const contentParts = faultOf(check);
