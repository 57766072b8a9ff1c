import { isClientCall } from '../../conversation/content';
import { pairResults } from '../../conversation/results';
import type { Subject } from '../../model/decoded';
import { MODEL_APIS } from '../../rules/rule';
import type { Check, Report } from '../check';
import { CALL_ITEM, chatCall, chatTurns, OUTPUT_ITEM, responsesTurns } from './examples';
import { faultsOf } from './trips';

/** The server holds the calls, so no check of this request alone can see them. */
function unansweredInStore({ previous, request }: Subject): Report[] {
  if (!previous || !request.prompt?.previousResponseId) return [];
  const { blocks } = previous.reply.choices[0];
  // The client may repeat the calls ahead of their results.
  const answers = request.prompt.messages.filter((message) => message.role !== 'assistant');
  const results = pairResults(blocks, [], answers);
  return blocks
    .filter(isClientCall)
    .filter((call) => !results.has(call))
    .map((call) => ({
      severity: 'warning',
      message: `The reply that this request continues (exchange ${previous.exchange}) called \`${call.name}\`, and the request has no result for it.`,
      place: { leg: 'request', path: ['previous_response_id'] },
    }));
}

function leftOut(subject: Subject): Report[] {
  // A client is right to discard a call that was cut off.
  if (!subject.previous?.reply.terminated) return [];
  return faultsOf(subject, 'dropped').flatMap(({ block, which, place }) =>
    isClientCall(block)
      ? {
          severity: 'warning',
          message: `The call of \`${block.name}\` in ${which} is missing from the history.`,
          place,
        }
      : [],
  );
}

const SECOND_CALL = { ...CALL_ITEM, call_id: 'call_2', arguments: '{"path":"env"}' };

export const callForgotten: Check = {
  id: 'call-forgotten',
  title: 'A call was neither answered nor sent back',
  description: 'The last reply made a tool call that this request has no result for, and that its history hides.',
  affects: 'The model, which never learns what became of its call, and servers that store their responses.',
  apis: MODEL_APIS,
  run: (subject) => [...unansweredInStore(subject), ...leftOut(subject)],
  examples: [
    {
      title: 'The client runs only the first of two calls',
      ...chatTurns({ tool_calls: [chatCall(), chatCall('{"path":"env"}', 'call_2')] }, {}),
      finds: 'warning',
      says: 'missing from the history',
      unrepairable: true,
    },
    {
      title: 'A stored response has a call that gets no output',
      ...responsesTurns([CALL_ITEM, SECOND_CALL], []),
      request: { model: 'm', previous_response_id: 'resp_1', input: [OUTPUT_ITEM] },
      finds: 'warning',
      says: 'no result',
      unrepairable: true,
    },
    {
      title: 'A stored response has its call answered',
      ...responsesTurns([CALL_ITEM], []),
      request: { model: 'm', previous_response_id: 'resp_1', input: [OUTPUT_ITEM] },
      finds: null,
    },
  ],
};
