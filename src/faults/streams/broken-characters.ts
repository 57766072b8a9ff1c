import { isCall, wordsOf } from '../../model/block';
import type { Report } from '../check';
import { defineReplyCheck, faultOf } from '../define/reply-check';
import { chunk } from '../examples/replies';
import { answerOf, atBlock, quoted } from '../support/answer';

/** A lone one between spaces is being talked about, and one at the very end is what a token limit leaves. */
const BROKEN = /\uFFFD[\uFFFD\p{L}]/u;

const halves = ['Gr\uFFFD', '\uFFFDn'].map((content) => chunk({ content }));

const check = defineReplyCheck({
  id: 'characters-broken',
  title: 'Replacement characters in the reply',
  description: 'The server decodes each token by itself, so a character whose bytes span two tokens is lost.',
  affects: 'The answer is garbled, and a call writes the damage into files. A reply that is not streamed may be whole.',
  run: (subject) =>
    (answerOf(subject)?.reply.choices[0].blocks ?? []).flatMap((block): Report[] => {
      const words = wordsOf(block);
      const at = words.search(BROKEN);
      if (at < 0 || JSON.stringify(subject.request.json ?? null).includes('\uFFFD')) return [];
      const message = `The ${isCall(block) ? 'call' : block.kind} has U+FFFD in the place of a UTF-8 character that was split: ${quoted(words.slice(Math.max(0, at - 15), at + 15))}.`;
      return [{ severity: 'warning', message, place: atBlock(block) }];
    }),
  unrepairable: true,
  examples: [
    ['A letter in two tokens', 'warning', halves],
    [
      'A quote from the request',
      null,
      halves,
      { request: { messages: [{ role: 'user', content: 'Gr\uFFFD\uFFFDn' }] } },
    ],
  ],
});

export const brokenCharacters = faultOf(check);
