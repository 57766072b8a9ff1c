import { isObject, type JsonObject } from '../../model/json';
import { defineRule } from '../rule';
import { isHalfWritten } from './support/argument-text';
import { CallTracker } from './support/call-tracker';
import { callsOf, endedByItself } from './support/choices';
import { declaredFunctions } from './support/declared-functions';
import { type ChoiceEditor, editChoices } from './support/edit-choices';
import { callChunk, chunk } from './support/example-parts';

/** OpenAI itself answers `stop` when the request forces one function. */
export const forcesFunction = (body: JsonObject): boolean =>
  isObject(body.tool_choice) && isObject(body.tool_choice.function);

function finishing(body: JsonObject): ChoiceEditor {
  const tracker = new CallTracker(declaredFunctions(body));
  let finished = false;
  return {
    edit({ delta }) {
      for (const call of callsOf(delta)) tracker.place(call);
      return [delta];
    },
    finish(reason) {
      const { calls } = tracker;
      if (calls.length === 0 || !endedByItself(reason)) return reason;
      if (finished) return null;
      if (reason === 'stop' && calls.some((call) => !call.name || isHalfWritten(call.args.text))) return reason;
      finished = true;
      return reason === 'stop' && !forcesFunction(body) ? 'tool_calls' : reason;
    },
  };
}

const call = callChunk(0, 'a', 'read', '{"path":"x"}');

export const finishWithToolCalls = defineRule({
  id: 'finish-with-tool-calls',
  title: 'Finish with tool_calls after a call',
  description:
    'Changes the finish reason stop to tool_calls when the reply holds complete calls, and blanks a repeat of it. ' +
    'length and content_filter are never changed.',
  group: 'Tools',
  apis: ['chat'],
  safety: 'safe',
  reply: ({ request }) => editChoices(() => finishing(request.body)),
  examples: [
    {
      title: 'stop after a call, twice',
      api: 'chat',
      reply: { events: [call, chunk({}, 'stop'), chunk({}, 'stop')] },
      becomes: { reply: { events: [call, chunk({}, 'tool_calls'), chunk({})] } },
    },
    {
      title: 'Half a call',
      api: 'chat',
      reply: { events: [callChunk(0, 'a', 'read', '{"pa'), chunk({}, 'stop')] },
      becomes: {},
    },
  ],
});
