import type { BlockList } from '../../apis/common/replies/blocks';
import { apisWith, dialectOf, mendingOf } from '../../apis/dialects';
import type { Block, Choice, ToolCall } from '../../model/block';
import type { Subject } from '../../model/decoded';
import { asObject, isObject, type JsonObject } from '../../model/json';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { callChunk, chunk, completion } from '../examples/replies';
import type { ReplyRewriter, RuleReply, Sign } from '../rule';
import { answerOf, atBlock, blocksOf, quoted, requestOf } from '../support/answer';
import { runnableCalls } from './support/argument-text';
import { endedByItself, isPlainStop } from './support/finish-reasons';
import { mendBlocks } from './support/mend-blocks';

const FINISH_REPEATED: Sign = ['info', () => 'The finish reason after a call is sent again.'];

/** OpenAI itself answers `stop` when the request forces one function. */
const forcesFunction = (body: JsonObject): boolean => isObject(asObject(body.tool_choice).function);

/** The legacy `function_call` has a finish reason of its own. */
const callsToRun = (choice: Choice): (Block & ToolCall)[] =>
  runnableCalls(choice).filter(({ sources }) => !sources.includes('function_call'));

function finishing(reply: RuleReply): ReplyRewriter {
  const { api, body } = reply.request;
  // Clients of named events take the last finish reason, even a blank one.
  const blanksRepeats = dialectOf(api).streamsAs !== 'named events';
  /** How many calls the last finish reason that was sent stands for. */
  const finished = new Map<BlockList, number>();
  return mendBlocks(reply, {
    see({ spots }) {
      for (const spot of spots) {
        const reason = spot.role === 'finish' ? String(spot.value) : null;
        const calls = endedByItself(reason) ? callsToRun(spot.choice.choice).length : 0;
        if (calls === 0) continue;
        if (blanksRepeats && finished.get(spot.choice) === calls) {
          reply.note?.(FINISH_REPEATED);
          spot.becomes = null;
        } else if (isPlainStop(reason) && !forcesFunction(body)) spot.becomes = mendingOf(api).callsReason;
        finished.set(spot.choice, calls);
      }
    },
  });
}

const call = callChunk(0, 'a', 'read', '{}');
const [stop, called] = [chunk({}, 'stop'), chunk({}, 'tool_calls')];
const used = (stop_reason: string, partial_json = '{}'): JsonObject[] => [
  { type: 'content_block_start', index: 0, content_block: { type: 'tool_use', id: 'a', name: 'read', input: {} } },
  { type: 'content_block_delta', index: 0, delta: { type: 'input_json_delta', partial_json } },
  { type: 'message_delta', delta: { stop_reason } },
];

const rule = defineReplyRule({
  id: 'finish-with-tool-calls',
  title: 'Finish with tool_calls after a call',
  description:
    'Changes the finish reason stop to tool_calls when the reply holds complete calls, and blanks a repeat of it. ' +
    'On Messages, end_turn becomes tool_use. length and content_filter are never changed.',
  group: 'Tools',
  apis: apisWith('callsReason'),
  reply: finishing,
});

function misfit(subject: Subject, choice: Choice): Report[] {
  const { finishReason, blocks } = choice;
  const expected = mendingOf(subject.api).callsReason;
  if (finishReason === expected && !blocks.some(({ kind }) => kind === 'tool_call')) {
    const message = `The finish reason is \`${expected}\`, but the reply has no call. The server's tool parser lost it.`;
    return [{ severity: 'warning', message, affects: 'Agent loops stall, or send the same request again.' }];
  }
  const [first] = isPlainStop(finishReason) ? callsToRun(choice) : [];
  if (!first || forcesFunction(requestOf(subject))) return [];
  const message = `The reply calls ${quoted(first.name)}, but its finish reason is \`${finishReason}\` and not \`${expected}\`.`;
  return [{ severity: 'warning', message, place: atBlock(first), fix: tried(subject, rule).fix }];
}

const forced = { tool_choice: { type: 'function', function: { name: 'read' } } };

const check = defineReplyCheck({
  id: 'stop-after-tool-call',
  title: 'A finish reason that does not fit the calls',
  description:
    'A reply with calls must finish with tool_calls, or on Messages with tool_use, once. No other reply may.',
  affects: 'Agent loops that go by the finish reason end without running the tool, or run it twice.',
  rule,
  run: (subject) => [
    ...(answerOf(subject)?.reply.choices ?? []).flatMap((choice) => misfit(subject, choice)),
    ...(blocksOf(subject, 'tool_call').length > 0 ? tried(subject, rule).reports({ FINISH_REPEATED }) : []),
  ],
  examples: [
    ['stop after a call, twice', 'warning', [call, stop, stop], { becomes: [call, called, chunk({})] }],
    ['Half a call', null, [callChunk(0, 'a', 'read', '{"pa'), stop], { becomes: null }],
    ["A bridge's own word", 'warning', [call, chunk({}, 'STOP')]],
    ['On Messages', 'warning', used('end_turn'), { api: 'anthropic', becomes: used('tool_use') }],
    ['Half an input', null, used('end_turn', '{"pa'), { api: 'anthropic', becomes: null }],
    ['A call after the finish reason', 'warning', [stop, call], { unrepairable: true }],
    ['No call', 'warning', whole(completion({ content: 'Reading.' }, 'tool_calls')), { unrepairable: true }],
    ['A call that the server ran', null, [call, chunk({ role: 'tool', tool_call_id: 'a', content: '7' }), stop]],
    ['Sent twice', 'info', [call, called, called]],
    ['A forced function', null, [call, stop], { request: forced }],
  ],
});

export const stopAfterCall = faultOf(check);
