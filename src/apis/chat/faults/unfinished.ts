import { z } from 'zod';
import { defineReplyRule, mends } from '../../../faults/define/reply-check';
import { created, done, type Emit, pass } from '../../../faults/events';
import { chunk, DONE } from '../../../faults/examples/replies';
import type { ReplyRewriter, RuleReply } from '../../../faults/rule';
import { isClients, runnableCalls } from '../../../faults/streams/support/argument-text';
import { carriedError, isBare, plainError } from '../../../faults/streams/support/carried-error';
import { asArray, asObject, isObject, type JsonObject } from '../../../model/json';
import { set } from '../../../wire/edit';
import { Assembler } from '../../common/replies/assembler';
import type { BlockList } from '../../common/replies/blocks';
import { isDone } from '../../common/replies/events';
import { chunkLike } from '../mending';
import { readChatReply } from '../read-reply';

const CUT_OFF = { error: plainError('The server ended the stream before the reply was finished.').fields };

/** None for a choice whose calls are cut off. */
function reasonFor({ choice }: BlockList): string | undefined {
  if (!choice.blocks.some(isClients)) return 'stop';
  return runnableCalls(choice).length > 0 ? 'tool_calls' : undefined;
}

function finishing(reply: RuleReply, assumeFinish: boolean): ReplyRewriter {
  const reading = new Assembler();
  const read = readChatReply(reading);
  const { choices } = reading;
  const unfinished = (): [number, BlockList][] => [...choices].filter(([, blocks]) => !blocks.finishReason);
  let lastChunk: JsonObject = {};
  let isOver = false;

  function assumed([index, blocks]: [number, BlockList]): Emit {
    const last = { index, delta: {}, finish_reason: reasonFor(blocks) };
    return created(last.finish_reason ? { ...chunkLike(lastChunk, index, {}), choices: [last] } : CUT_OFF);
  }

  return {
    body(json) {
      if (!assumeFinish || !isObject(json)) return [];
      read(json, null);
      return [...choices.values()].flatMap((blocks, at) => {
        const reason = !blocks.finishReason && blocks.size > 0 && reasonFor(blocks);
        return reason && isObject(asArray(json.choices)[at]) ? [set(['choices', at, 'finish_reason'], reason)] : [];
      });
    },
    event(event) {
      if (isDone(event.data)) {
        const added = assumeFinish && !isOver ? unfinished().map(assumed) : [];
        isOver = true;
        return [...added, pass(event)];
      }
      const json = asObject(event.json);
      isOver ||= carriedError(json, event.name) !== null && (choices.size === 0 || !isBare(event, reply.headers));
      read(json, event.name);
      isOver ||= reading.terminated;
      if (asArray(json.choices).length > 0) lastChunk = json;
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

export const finishChatStream = defineReplyRule({
  id: 'finish-chat-stream',
  title: 'End a Chat Completions stream properly',
  description:
    'Adds a missing [DONE] once every choice has a finish reason. A stream that ends with neither gets an error ' +
    'event, so that the client does not take a cut-off reply for a whole one.',
  apis: ['chat'],
  options: z.object({
    assumeFinish: z
      .boolean()
      .default(false)
      .describe(
        'Supply a finish reason when [DONE] or a whole reply comes without one. Lossy: it may hide a reply that was cut short.',
      ),
  }),
  safety: ({ assumeFinish }) => (assumeFinish ? 'lossy' : 'safe'),
  reply: (reply, { assumeFinish }) => (reply.status < 300 ? finishing(reply, assumeFinish) : null),
  examples: [
    mends('No [DONE]', 'chat', [text, stop], [text, stop, DONE]),
    mends('No finish reason', 'chat', [text, DONE], [text, stop, DONE], { options: { assumeFinish: true } }),
    mends('Neither', 'chat', [text], [text, CUT_OFF]),
  ],
});
