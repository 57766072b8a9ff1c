import { asObject, isObject, type Json } from '../../model/json';
import { set } from '../../wire/edit';
import { defineRequestRule } from '../define';
import { refusalOf } from '../refusals';

const isWrappedError = (json: Json | undefined): json is [Json] =>
  Array.isArray(json) && json.length === 1 && isObject(asObject(json[0]).error);

const ERROR = { error: { code: 400, message: 'The model is unknown.' } };

export const unwrapErrorArray = defineRequestRule({
  id: 'unwrap-error-array',
  title: 'Unwrap an error sent as a list',
  description:
    'Google\'s compatible endpoint wraps its error in a list, and the OpenAI SDK then shows only "no body". This sends the error itself.',
  group: 'Streams',
  apis: ['chat', 'responses'],
  reply: ({ status }) => (status < 400 ? null : { body: (json) => (isWrappedError(json) ? [set([], json[0])] : []) }),
  finding: {
    id: 'error-in-array',
    title: 'The error is wrapped in a list',
    description: "Google's compatible endpoint sends its error as the only element of a JSON array.",
    affects: 'The OpenAI SDK for JavaScript, which shows only "no body"',
    run(subject, fix) {
      if (!refusalOf(subject) || subject.response?.framing !== 'json-array') return [];
      const message = 'The error came wrapped in a list, so the client may show only its status and hide the cause.';
      return [{ severity: 'warning', message, place: { leg: 'reply', frame: 0 }, fix }];
    },
  },
  examples: {
    "Google's error": {
      reply: { status: 400, body: [ERROR] },
      finds: 'warning',
      replyBecomes: { status: 400, body: ERROR },
    },
  },
});
