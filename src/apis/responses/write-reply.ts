import { type Content, wordsOf } from '../../model/block';
import type { Failure } from '../../model/block-event';
import { headerValue } from '../../model/headers';
import { isObject, type JsonObject } from '../../model/json';
import { openAiError } from '../chat/errors';
import type { ReplyContext, ReplyForm, StreamWriter } from '../common/replies/reply-form';
import { streamWriter } from '../common/replies/stream-writer';
import { itemEvents } from './item-stream';
import { begunResponse, endedResponse, itemOf } from './write-output';

/** Codex retries every code that it does not know, and reads the delay from the message. */
function streamedError(failure: Failure): JsonObject {
  const { message, code } = openAiError(failure);
  const isFinal = failure.kind === 'other' && failure.status < 500;
  const lacksDelay = failure.retryAfter !== undefined && !/try again in/i.test(message);
  return {
    code: isFinal ? 'invalid_prompt' : (code ?? 'server_error'),
    message: lacksDelay ? `${message} Please try again in ${failure.retryAfter}s.` : message,
  };
}

/** OpenAI sends none, but the Open Responses specification asks for it, and clients take either. */
const DONE = 'data: [DONE]\n\n';

type Keeper = (response: JsonObject) => void;

const isDelta = (event: JsonObject): boolean => event.delta !== undefined;

/** An event up to the place of its number. */
const unnumbered = (event: JsonObject): string => `event: ${event.type}\ndata: ${JSON.stringify(event).slice(0, -1)}`;

function stream(context: ReplyContext, keep?: Keeper): StreamWriter {
  const output: JsonObject[] = [];
  let response: JsonObject = {};
  let sequence = 0;
  /** The open item keeps the id that it was announced with. */
  let itemId: string | undefined;
  let firstDelta: JsonObject | undefined;

  const frame = (printed: string): string => `${printed},"sequence_number":${sequence++}}\n\n`;
  const send = (events: JsonObject[]): string => events.map(unnumbered).map(frame).join('');
  const state = (name: unknown, now = response): string => send([{ type: `response.${name}`, response: now }]);

  function eventsOf(block: Content): JsonObject[] {
    const item = itemOf(block, output.length, context);
    return item ? itemEvents(item, output.length) : [];
  }

  return streamWriter({
    start(start) {
      response = begunResponse(start, context);
      return state('created') + state('in_progress');
    },
    open(block) {
      const events = eventsOf(block);
      itemId = block.itemId;
      firstDelta = events.find(isDelta);
      return send(events.slice(0, events.findIndex(isDelta)));
    },
    delta: (_block, delta) => (firstDelta ? unnumbered({ ...firstDelta, delta }) : ''),
    frame,
    close(block) {
      const events = eventsOf({ ...block, itemId });
      const at = events.findIndex(isDelta);
      const { item } = events.at(-1) ?? {};
      if (isObject(item)) output.push(item);
      // A call without arguments has had no delta yet.
      const lacksDelta = !wordsOf(block) && events[at]?.delta;
      return send(events.slice(at < 0 || lacksDelta ? at : at + 1));
    },
    end(ending) {
      const ended = endedResponse(response, output, ending);
      keep?.(ended);
      return state(ended.status, ended) + DONE;
    },
    fail: (failure) => state('failed', { ...response, status: 'failed', output, error: streamedError(failure) }) + DONE,
    // OpenAI's SDK throws on a type that it does not know, and `response.in_progress` makes it forget the items so far.
    keepAlive: () => ': keep-alive\n',
  });
}

/** `keep` is given each response that did not fail. */
export const responsesForm = (keep?: Keeper): ReplyForm => ({
  carrier: 'reasoning',
  parsesArguments: () => false,
  listsBlocks: true,
  // Codex, which sends this header, forbids parallel calls to any model that it does not know, and runs them all the same.
  takesOneCall: (_context, headers) => (headerValue(headers, 'originator') ? false : undefined),
  // Not every Codex compacts after a 400 with the same code.
  failsInStream: ({ kind }) => kind === 'overflow',
  stream: (context) => stream(context, keep),
  whole(answer, context) {
    const output = answer.blocks.map((block, index) => itemOf(block, index, context)).filter(isObject);
    const response = endedResponse(begunResponse(answer, context), output, answer);
    keep?.(response);
    return JSON.stringify(response);
  },
});

export const responsesReplies = responsesForm();
