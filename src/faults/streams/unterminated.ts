import { repairAnthropicStream } from '../../apis/anthropic/faults/event-order';
import { wantsOneChoice } from '../../apis/chat/faults/chunk-identity';
import { finishChatStream } from '../../apis/chat/faults/unfinished';
import { mendingOf } from '../../apis/dialects';
import type { Block } from '../../model/block';
import { defineReplyCheck, whole } from '../define/reply-check';
import { blockStart, blockStop, chunk, completion, DONE, MESSAGE_END, MESSAGE_START } from '../examples/replies';
import type { Fault } from '../fault';
import { atEnd, endedAnswerOf, isStream, requestOf } from '../support/answer';
import { reportCutStream } from './cut-stream';
import { tried } from './support/trial';

const text = chunk({ content: 'Half a' });
const block = [MESSAGE_START, blockStart(0, 'text'), blockStop(0)];
const lines = {
  headers: [['content-type', 'application/x-ndjson']] as [string, string][],
  events: [`${JSON.stringify(text)}\n`.repeat(2)],
};

const unterminated = defineReplyCheck({
  id: 'stream-unterminated',
  title: 'A stream that stops without its ending',
  description: "The server closed the stream before the API's closing event.",
  affects: 'Clients wait, fail, or take a cut-off reply for a whole one.',
  apis: ['chat', 'anthropic', 'gemini', 'ollama', 'bedrock'],
  run(subject) {
    const { api, capture } = subject;
    const answer = endedAnswerOf(subject);
    if (!answer || answer.reply.terminated || !isStream(answer) || !answer.frames.some(({ data }) => data)) return [];
    const isFinished = answer.reply.choices.every(({ finishReason }) => finishReason);
    const isCut =
      capture.outcome !== 'complete' || answer.frames.some(({ complete, data, json }) => !complete && data && !json);
    // A stream that was saved as JSON lines has lost its `[DONE]`.
    const lostItsEnd = finishChatStream.apis.includes(api) && answer.framing !== 'sse';
    if (lostItsEnd && isFinished) return [];
    const [place, { closing }] = [atEnd(answer), mendingOf(api)];
    const fix = lostItsEnd ? undefined : tried(subject, finishChatStream).fix;
    if (isFinished && !isCut) {
      const message = `The reply is finished, but the stream closes without its last event: ${closing.replace(/.* and /, '')}.`;
      const affects = 'Clients that wait for the last event.';
      return [{ severity: 'warning', message, affects, place, fix: fix ?? tried(subject, repairAnthropicStream).fix }];
    }
    const message = `The ${isCut ? 'connection was cut' : 'stream closes'} before ${closing}, so the reply may be cut off.`;
    const severity = lostItsEnd && !isCut ? 'warning' : 'error';
    return [{ severity, message, place, fix: fix ?? tried(subject, reportCutStream).fix }];
  },
  examples: [
    ['No [DONE]', 'warning', [text, chunk({}, 'stop')]],
    ['Cut inside an event', 'error', [text, 'data: {"choi'], { says: 'was cut' }],
    ['No finish reason either', 'error', [text]],
    ['Saved as JSON lines, with no finish reason', 'warning', lines, { unrepairable: true }],
    ['No message_stop', 'warning', [...block, ...MESSAGE_END.slice(0, 1)], { api: 'anthropic' }],
    ['No stop reason either', 'error', block, { api: 'anthropic' }],
    ['On Gemini', 'error', [{ candidates: [{ content: { parts: [{ text: 'Half a' }] } }] }], { api: 'gemini' }],
    [
      'On Ollama',
      'error',
      [
        { message: { content: 'Half' }, done: false },
        { message: { content: ' a' }, done: false },
      ],
      { api: 'ollama' },
    ],
    ['The client left', null, [text], { capture: { outcome: 'client-aborted' } }],
  ],
});

/** OpenAI ends streamed audio without a finish reason. */
const isAudio = (each: Block): boolean => each.kind === 'other' && each.type === 'audio';

const reasonMissing = defineReplyCheck({
  id: 'finish-reason-missing',
  title: 'No finish reason',
  description: 'The reply ends without saying why, so a whole answer cannot be told from one that was cut short.',
  affects: "pi, the AI SDK and the openai SDKs' stream helpers report an error.",
  apis: ['chat', 'anthropic', 'gemini', 'bedrock'],
  run(subject) {
    const answer = endedAnswerOf(subject);
    if (!answer?.reply.terminated) return [];
    const { choices } = answer.reply;
    const at = choices.findIndex(({ blocks, finishReason }) => !finishReason && !blocks.every(isAudio));
    // Choices that were not asked for have a finding of their own.
    if (at < 0 || (wantsOneChoice(requestOf(subject)) && choices.length > 1)) return [];
    const message = `${choices.length > 1 ? `Choice ${at}` : 'The reply'} ends without a finish reason.`;
    const { fix } = tried(subject, finishChatStream, { assumeFinish: true });
    return [{ severity: 'warning', message, place: atEnd(answer), fix }];
  },
  examples: [
    ['Audio', null, [chunk({ audio: { id: 'a' } }), DONE]],
    ['[DONE] alone', 'warning', [text, DONE]],
    ['A whole reply', 'warning', whole(completion({ content: 'Hi' }, null))],
  ],
});

export const streamUnterminated: Fault = {
  checks: [unterminated, reasonMissing],
  rules: [finishChatStream, reportCutStream],
};
