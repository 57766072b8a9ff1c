import { z } from 'zod';
import { remove, set } from '../../wire/edit';
import { anyOf, choiceOf, defineRequestRule } from '../define';
import { ASK } from '../examples/requests';
import { otherForm } from '../streams/other-form';

const CANNOT_STREAM =
  /\bstream\W{1,3}(does not support true|must be (set to )?false|=true is not)|\bstream(ing)?( mode)? is(n't| not)( yet| currently)? (supported|available|allowed)|not support stream(ing)?\b|must be verified to stream/i;
const MUST_STREAM =
  /\bstream\W{1,3}(must be (set to )?true|does not support false)|only supports? stream|stream(ing)?( mode)? is required|must have \W?stream\W?=\W?true|non-stream(ing)? \w+ (is|are) not supported/i;

export const forceStreamSetting = defineRequestRule({
  id: 'force-stream-setting',
  title: 'Always ask for a stream, or never',
  description:
    'For a server that answers in only one of the two forms. The client still gets the form that it asked for, once the reply is whole.',
  group: 'Request fields',
  apis: ['chat', 'responses', 'anthropic'],
  safety: 'lossy',
  options: z.object({
    stream: z.boolean().optional().describe('What the server is asked for. Without it, nothing changes.'),
  }),
  request({ body }, { stream }) {
    // A message on a WebSocket has a type, and is always streamed.
    if (stream === undefined || body.type !== undefined || (body.stream === true) === stream) return [];
    return [set(['stream'], stream), ...(!stream && 'stream_options' in body ? [remove(['stream_options'])] : [])];
  },
  reply(reply, { stream }) {
    const { request } = reply;
    const wanted = request.body.stream === true;
    if (stream === undefined || stream === wanted) return null;
    const asked = { ...request, body: { ...request.body, stream: wanted } };
    return otherForm.rules[0]?.reply?.({ ...reply, request: asked }, {}) ?? null;
  },
  finding: {
    id: 'stream-setting-refused',
    title: 'The server cannot stream, or can only stream',
    description: 'Some models answer in only one of the two forms, and the client asked for the other.',
    affects: "Some of OpenAI's reasoning models and of Alibaba's, and ChatGPT's own endpoint",
    wording: anyOf(CANNOT_STREAM, MUST_STREAM),
    find({ body, said }, rule) {
      const streams = body.stream === true;
      if (!(streams ? CANNOT_STREAM : MUST_STREAM).test(said)) return null;
      const message = streams
        ? 'The server cannot stream this reply.'
        : 'The server gives this reply only as a stream.';
      return {
        message,
        path: 'stream' in body ? ['stream'] : undefined,
        fix: [choiceOf([rule, { stream: !streams }])],
      };
    },
    examples: {
      'A model that can only stream': {
        request: { messages: [ASK] },
        refusal: 'This model only support stream mode, please enable the stream parameter to access the model.',
      },
    },
  },
  examples: {
    'A model that cannot stream': {
      options: { stream: false },
      request: { messages: [ASK], stream: true, stream_options: { include_usage: true } },
      refusal: "Unsupported value: 'stream' does not support true with this model.",
      becomes: { messages: [ASK], stream: false },
    },
  },
});
