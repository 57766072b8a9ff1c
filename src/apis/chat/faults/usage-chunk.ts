import { defineReplyCheck, defineReplyRule, faultOf, tried } from '../../../faults/define/reply-check';
import { edited } from '../../../faults/events';
import { chunk, DONE } from '../../../faults/examples/replies';
import type { Sign } from '../../../faults/rule';
import { carriedError } from '../../../faults/streams/support/carried-error';
import { clientCopes, userAgentOf } from '../../../faults/support/answer';
import { asArray, asObject } from '../../../model/json';
import { set } from '../../../wire/edit';

const KNOWN_TO_COPE = /ai-sdk|opencode|langchain|litellm/i;

const NO_CHOICES: Sign = [
  'info',
  () => 'The usage comes in a chunk with no choices. That is legal, and matters only if the client crashed here.',
];

const usage = { prompt_tokens: 12, completion_tokens: 3, total_tokens: 15 };
const text = chunk({ content: 'Hi' }, 'stop');
const stream = [text, { choices: [], usage }, DONE];

const rule = defineReplyRule({
  id: 'fill-empty-choices',
  title: 'Give the usage chunk a choice',
  description:
    'A chunk that only carries usage has no choices, which is legal but crashes clients that read choices[0]. ' +
    'This gives it one with an empty delta. Clients that recognise the chunk by its empty list will miss the usage.',
  apis: ['chat'],
  safety: 'lossy',
  reply: ({ note }) => ({
    event(event) {
      const json = asObject(event.json);
      if (!(json.usage || json.choices) || asArray(json.choices).length > 0 || carriedError(json, event.name))
        return undefined;
      if (json.usage) note?.(NO_CHOICES);
      return [edited(event, [set(['choices'], [{ index: 0, delta: {}, finish_reason: null }])])];
    },
  }),
});

const check = defineReplyCheck({
  id: 'usage-chunk-without-choice',
  title: 'A usage chunk with no choices',
  description: 'This is legal, and no fault of the server. It is noted on the first turn of clients not known to cope.',
  affects: 'Clients that read choices[0] of every chunk crash at the very end of the reply.',
  rule,
  run(subject) {
    if (!subject.sent.prompt || subject.response?.reply.error) return [];
    return clientCopes(subject) || KNOWN_TO_COPE.test(userAgentOf(subject))
      ? []
      : tried(subject, rule).reports({ NO_CHOICES });
  },
  examples: [
    ['An unknown client', 'info', stream, { becomes: [text, { ...chunk({}), usage }, DONE] }],
    ['opencode', null, stream, { headers: [['user-agent', 'opencode/1.0']] }],
  ],
});

export const usageChunk = faultOf(check);
