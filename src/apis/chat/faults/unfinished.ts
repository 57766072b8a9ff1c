import { z } from 'zod';
import { mends } from '../../../faults/define/reply-check';
import { created, done, type Emit, pass } from '../../../faults/events';
import { chunk, DONE } from '../../../faults/examples/replies';
import { defineRule, type ReplyRewriter, type RuleReply } from '../../../faults/rule';
import { isHalfWritten } from '../../../faults/streams/support/argument-text';
import { carriedError, isBare, plainError } from '../../../faults/streams/support/carried-error';
import { asObject, type JsonObject } from '../../../model/json';
import { isDone } from '../../common/replies/events';
import type { CallSorter } from '../call-sorter';
import { chunkLike } from '../mending';
import { callsOf, sorterFor } from './chunks';
import { stepsOf } from './edit-choices';

const CUT_OFF = { error: plainError('The server ended the stream before the reply was finished.').fields };

function finishing(reply: RuleReply, assumeFinish: boolean): ReplyRewriter {
  const choices = new Map<number, { isFinished: boolean; sorter: CallSorter }>();
  const unfinished = (): number[] => [...choices.keys()].filter((index) => !choices.get(index)?.isFinished);
  let lastChunk: JsonObject = {};
  let isOver = false;

  function assumed(index: number): Emit {
    const calls = choices.get(index)?.sorter.calls ?? [];
    if (!calls.every((call) => call.name && (call.isFreeform || !isHalfWritten(call.arguments))))
      return created(CUT_OFF);
    const choice = { index, delta: {}, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' };
    return created({ ...chunkLike(lastChunk, index, {}), choices: [choice] });
  }

  return {
    event(event) {
      if (isDone(event.data)) {
        const added = assumeFinish && !isOver ? unfinished().map(assumed) : [];
        isOver = true;
        return [...added, pass(event)];
      }
      const json = asObject(event.json);
      // llama.cpp's own completions end with `stop`.
      isOver ||= json.stop === true;
      isOver ||= carriedError(json, event.name) !== null && (choices.size === 0 || !isBare(event, reply.headers));
      for (const { index, delta, finish } of stepsOf(json)) {
        const choice = choices.get(index) ?? { isFinished: false, sorter: sorterFor(reply) };
        choices.set(index, choice);
        lastChunk = json;
        choice.isFinished ||= finish !== null;
        if (assumeFinish) for (const entry of callsOf(delta)) choice.sorter.place(entry);
      }
      return undefined;
    },
    finish({ clean }) {
      // Bytes that never made an event may be a whole reply under the wrong content type.
      if (isOver || (choices.size === 0 && !clean)) return [];
      if (choices.size === 0 || unfinished().length > 0) return [created(CUT_OFF)];
      return clean ? [done()] : [];
    },
  };
}

const [text, stop] = [chunk({ content: 'Ready.' }), chunk({}, 'stop')];

export const finishChatStream = defineRule({
  id: 'finish-chat-stream',
  title: 'End a Chat Completions stream properly',
  description:
    'Adds a missing [DONE] once every choice has a finish reason. A stream that ends with neither gets an error ' +
    'event, so that the client does not take a cut-off reply for a whole one.',
  group: 'Streams',
  apis: ['chat'],
  options: z.object({
    assumeFinish: z
      .boolean()
      .default(false)
      .describe('Supply a finish reason when [DONE] comes without one. Lossy: it may hide a reply that was cut short.'),
  }),
  safety: ({ assumeFinish }) => (assumeFinish ? 'lossy' : 'safe'),
  reply: (reply, { assumeFinish }) => (reply.status < 300 ? finishing(reply, assumeFinish) : null),
  examples: [
    mends('No [DONE]', 'chat', [text, stop], [text, stop, DONE]),
    mends('No finish reason', 'chat', [text, DONE], [text, stop, DONE], { options: { assumeFinish: true } }),
    mends('Neither', 'chat', [text], [text, CUT_OFF]),
  ],
});
