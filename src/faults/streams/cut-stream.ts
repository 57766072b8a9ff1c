import { Assembler } from '../../apis/common/replies/assembler';
import { errorIn } from '../../apis/common/replies/errors';
import { ownFailure } from '../../apis/common/replies/failure';
import { DIALECTS } from '../../apis/dialects';
import { isObject } from '../../model/json';
import { isServerApi } from '../../model/server';
import { defineReplyRule, mends } from '../define/reply-check';
import { raw } from '../events';
import { blockStart, MESSAGE_END, MESSAGE_START } from '../examples/replies';

const message = 'The server ended the stream before the reply was finished.';
const begun = [MESSAGE_START, blockStart(0, 'text')];

export const reportCutStream = defineReplyRule({
  id: 'report-cut-stream',
  title: 'End a stream that was cut off with an error',
  description:
    "A stream that stops before its finish reason gets the API's error event, so that the client tries again and does " +
    'not take half a reply for a whole one. Chat Completions and Responses have rules of their own for this.',
  apis: ['anthropic', 'gemini', 'ollama'],
  reply({ request: { api, url, body }, status, streamed }) {
    if (!streamed || status !== 200 || !isServerApi(api)) return null;
    const reading = new Assembler();
    const read = DIALECTS[api].readReply(reading);
    let hasBegun = false;
    return {
      event({ json, name }) {
        if (!isObject(json)) return undefined;
        hasBegun = true;
        reading.fail(errorIn(json, name));
        read(json, name);
        return undefined;
      },
      finish() {
        if (!hasBegun || reading.error || reading.terminated || reading.choice().finishReason) return [];
        const writer = DIALECTS[api].replies.stream({ url, body, now: 0, unique: '', model: '' });
        return [raw(writer.write({ type: 'fail', failure: ownFailure(502, message) }))];
      },
    };
  },
  examples: [
    mends('Cut inside a block', 'anthropic', begun, [
      ...begun,
      { type: 'error', error: { type: 'api_error', message } },
    ]),
    mends('A stream that ends', 'anthropic', [MESSAGE_START, ...MESSAGE_END], null),
  ],
});
