import { isClientCall } from '../../conversation/content';
import { pairResults } from '../../conversation/results';
import { sendsOnlyNews } from '../../conversation/sent-back';
import type { Content, ToolCall } from '../../model/block';
import type { Subject } from '../../model/decoded';
import type { JsonPath } from '../../model/json';
import type { Message } from '../../model/prompt';
import type { Report } from '../check';
import { defineCheck } from '../define';
import { NEXT, runCall } from '../examples/requests';
import { refusedWith } from '../refusals';
import { chatTurns } from './examples';
import { sentBackOf, slipsOf } from './slips';

function unanswered<Call extends Content>(reply: Call[], after: Message[]): (Call & ToolCall)[] {
  const results = pairResults(reply, [], after);
  return reply.filter(isClientCall).filter((call) => !results.has(call));
}

const warn = (path: JsonPath, message: string): Report => ({
  severity: 'warning',
  message,
  place: { leg: 'request', path },
});

/** The server holds the calls, so no check of this request alone can see them. */
function unansweredInStore({ previous, request }: Subject): Report[] {
  const path = request.prompt?.held?.path;
  if (!previous || !request.prompt || !path || !sendsOnlyNews(request.prompt)) return [];
  // The client may repeat the calls ahead of their results.
  const answers = request.prompt.messages.filter((message) => message.role !== 'assistant');
  const held = `The reply that this request continues (exchange ${previous.exchange})`;
  return unanswered(previous.reply.choices[0].blocks, answers).map(({ name }) =>
    warn(path, `${held} called \`${name}\`, and the request has no result for it.`),
  );
}

/** Only on the request that first does it. On later ones, and on a refusal, `tool-call-without-result` speaks. */
function unansweredInHistory(subject: Subject): Report[] {
  const found = sentBackOf(subject);
  if (!found || refusedWith(subject, /tool|function/i)) return [];
  const which = `the reply before (exchange ${subject.previous?.exchange})`;
  return unanswered(found.arrived.parts, found.received.messages.slice(found.arrived.end)).map(({ name, path }) => ({
    ...warn(path, `The call of \`${name}\` in ${which} was sent back with no result.`),
    fix: [{ rule: 'pair-tool-results' }],
  }));
}

function leftOut(subject: Subject): Report[] {
  // A client is right to discard a call that was cut off.
  if (!subject.previous?.reply.terminated) return [];
  return slipsOf(subject, 'dropped').flatMap(({ block, which, place, isOlder }) => {
    if (!isClientCall(block) || isOlder) return [];
    return {
      severity: 'warning',
      message: `The call of \`${block.name}\` in ${which} is missing from the history.`,
      place,
    };
  });
}

export const callWithoutResult = defineCheck({
  id: 'call-without-result',
  title: 'A call of the last reply got no result',
  description: 'The last reply made a tool call that this request has no result for.',
  affects: 'The model, which never learns what became of its call, and hosted APIs, which refuse it.',
  run: (subject) => [...unansweredInStore(subject), ...unansweredInHistory(subject), ...leftOut(subject)],
  examples: {
    'The user interrupts a call': { ...chatTurns({}, {}, NEXT), finds: 'warning', says: 'with no result' },
    'The client runs only the first of two calls': {
      ...chatTurns({ tool_calls: [runCall('a'), runCall('b', '{"all":true}')] }, {}),
      finds: 'warning',
      says: 'missing from the history',
      unrepairable: true,
    },
  },
});
