import { hasCall } from '../../conversation/history-index';
import type { Block } from '../../model/block';
import type { JsonObject } from '../../model/json';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { callChunk, chatCall, MESSAGE } from '../examples/replies';
import type { ExampleReply, ReplyRewriter, RuleReply } from '../rule';
import { answerOf, atBlock, quoted } from '../support/answer';
import { isClients } from './support/argument-text';
import { promptAnswered } from './support/declared-tools';
import { mendBlocks } from './support/mend-blocks';

/** Gives a call its own id, or the first free one made from it. Later events of that call get the same answer. */
function renaming(reply: RuleReply): ReplyRewriter {
  const given = new Map<Block, string>();
  const taken = new Set<string>();

  function freeId(id: string): string {
    const history = promptAnswered(reply)?.messages ?? [];
    let free = id;
    for (let count = 2; taken.has(free) || hasCall(history, free); count++)
      free = `${id.replace(/[^\w-]/g, '_')}_r${count}`;
    taken.add(free);
    return free;
  }

  return mendBlocks(reply, {
    see({ spots }) {
      for (const spot of spots) {
        const { role, block } = spot;
        if (role !== 'id' || !isClients(block) || !block.callId || spot.value !== block.callId) continue;
        spot.becomes = given.get(block) ?? freeId(block.callId);
        given.set(block, spot.becomes);
      }
    },
  });
}

const use = (id: string): JsonObject => ({ type: 'tool_use', id, name: 'read', input: {} });
const using = (...ids: string[]): ExampleReply => whole({ ...MESSAGE, content: ids.map(use) });
const calling = (id: string): JsonObject[] => [callChunk(0, id, 'read', '{}')];
const request = { messages: [{ role: 'assistant', tool_calls: [chatCall('read:0', 'read', '{}')] }] };

const rule = defineReplyRule({
  id: 'unique-reply-call-ids',
  title: 'Give each call in a reply an unused id',
  description: 'Renames a call whose id was already used, in this reply or earlier in the conversation.',
  group: 'Tools',
  apis: ['chat', 'anthropic', 'responses', 'ollama'],
  reply: renaming,
});

const check = defineReplyCheck({
  id: 'reply-call-id-reused',
  title: 'A call with an id that was already used',
  description: 'The server gave a call the id of another, in this reply or earlier in the conversation.',
  affects: 'Agents that key results by id mix them up, and Anthropic refuses the history.',
  rule,
  run: (subject) =>
    (answerOf(subject)?.reply.choices ?? []).flatMap(({ blocks }) => {
      const calls = blocks.filter(isClients);
      const [history, here] = [subject.request.prompt?.messages ?? [], new Set<string>()];
      return calls.flatMap((call): Report[] => {
        const { callId: id = '', name } = call;
        const other = here.has(id) ? 'another call in this reply' : hasCall(history, id) && 'a call of an earlier turn';
        here.add(id);
        if (!id || !other) return [];
        const message = `The call of ${quoted(name)} has the same id, ${quoted(id)}, as ${other}.`;
        return [{ severity: 'warning', message, place: atBlock(call), fix: tried(subject, rule).fix }];
      });
    }),
  examples: [
    [
      'Ids that restart on every turn',
      'warning',
      calling('read:0'),
      { request, says: 'an earlier turn', becomes: calling('read_0_r2') },
    ],
    ['Twice in one message', 'warning', using('a', 'a'), { api: 'anthropic', becomes: using('a', 'a_r2') }],
  ],
});

export const callIdReused = faultOf(check);
