import type { Subject } from '../../model/decoded';
import { defineCheck } from '../define';
import { chatTool } from '../examples/replies';
import { ASK } from '../examples/requests';
import { isLossy } from '../rules';
import { isFinal } from './final';
import { guessesOf } from './guesses';
import { type Lead, leadsOf } from './leads';
import { isUnder } from './paths';
import { refusalOf } from './refusal';
import { asSentence, summarise } from './sentence';

/** A field or a tool is not removed while a guess can mend it and lose nothing. */
function hasMilderGuess(subject: Subject, { path = [], step }: Lead): boolean {
  const isRemoval = /^drop-(request-fields|tools)$/.test(step.rule) && isLossy([step]);
  return isRemoval && guessesOf(subject).some((guess) => isUnder(guess.path ?? [], path) && !isLossy(guess.fix));
}

export const namedPartRefused = defineCheck({
  id: 'named-part-refused',
  title: 'The server refuses something that it names',
  description:
    'No known fault has these words, but they name a field, a value, a block, a schema keyword, a header or a tool of the ' +
    'request. The fix is the smallest change there. If the server still refuses, the next finding has the next smallest.',
  affects: 'This server',
  run(subject) {
    const refusal = refusalOf(subject);
    const [lead] = isFinal(subject) ? [] : leadsOf(subject);
    if (!refusal || !lead || hasMilderGuess(subject, lead)) return [];
    const message = `${lead.fault}. It said: ${asSentence(summarise(refusal, subject).sentence)}`;
    return [{ severity: 'error', message, place: lead.path && { leg: 'request', path: lead.path }, fix: [lead.step] }];
  },
  examples: {
    'A value that the server lacks': {
      request: { messages: [ASK], service_tier: 'flex' },
      refusal: "serviceTier: 'flex' isn't one of 'on_demand', 'auto'",
      says: 'service_tier is "flex", where this server takes "auto".',
      repaired: { service_tier: 'auto' },
    },
    'A text that is too long': {
      request: {
        messages: [ASK],
        tools: [{ type: 'function', function: { name: 'run', description: 'Runs a program' } }],
      },
      refusal: "'tools[0].function.description': string too long. Expected a maximum length of 4, but got 14.",
      repaired: { tools: [{ function: { description: 'Runs' } }] },
    },
    'A path without its indexes': {
      api: 'ollama',
      request: { messages: [ASK, { role: 'user', content: [{ type: 'text', text: 'Go' }] }] },
      refusal: 'json: cannot unmarshal array into Go struct field ChatRequest.messages.content of type string',
      says: 'messages[1].content must be',
      repaired: { messages: [ASK, { content: 'Go' }] },
    },
    'A field that only the account may not use': {
      request: { messages: [ASK], tools: [chatTool('run')], service_tier: 'flex' },
      refusal: 'Your quota for service_tier flex is used up.',
      finds: null,
    },
  },
});
