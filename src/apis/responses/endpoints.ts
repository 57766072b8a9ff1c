import { asArray, type JsonObject } from '../../model/json';
import { type Edit, set } from '../../wire/edit';
import { chatEndpoints } from '../chat/endpoints';
import { type Endpoints, keep, type Memory, pick, type TakenOver } from '../common/endpoints/endpoints';
import { RefusedRequest } from '../common/replies/failure';
import type { ReplyContext } from '../common/replies/reply-form';
import { askForSummary, asksCompaction, compactionReplies, openCompaction } from './compaction';
import { entriesOf, forgottenKeys, storedSideOf, wholeInput } from './stored';
import { responsesForm } from './write-reply';

function takeOver(body: JsonObject, context: ReplyContext, memory: Memory): TakenOver {
  if (body.background === true) {
    throw new RefusedRequest(400, 'This server has no background mode. Leave out background, and wait or stream.');
  }
  const whole = wholeInput(body, memory);
  const replies = responsesForm((response) => keep(memory, entriesOf(context.url, body, response)));
  // A warm-up has no answer. It is there to be continued.
  if (body.generate === false) {
    return {
      answer: JSON.parse(replies.whole({ id: null, model: null, blocks: [], reason: 'stop', usage: {} }, context)),
    };
  }
  const input = whole.map(openCompaction);
  const { previous_response_id, ...unnamed } = body;
  if (asksCompaction(context.url, input)) {
    return { body: askForSummary(unnamed, input), replies: compactionReplies(replies, whole) };
  }
  const isAsSent = !previous_response_id && asArray(body.input).every((item, at) => item === input[at]);
  return { body: isAsSent ? body : { ...unnamed, input }, replies };
}

export const responsesEndpoints: Endpoints = {
  ...chatEndpoints,
  sideOf: (path, { method }) =>
    path.endsWith('/responses/input_tokens') ? { kind: 'count' } : storedSideOf(path, method),
  counting: {
    request: (path, body) => ({
      path: `${path}/input_tokens`,
      body: pick(body, 'model', 'instructions', 'input', 'tools', 'tool_choice', 'reasoning', 'text'),
    }),
    field: 'input_tokens',
  },
  takeOver,
  forgotten: forgottenKeys,
  unwrap: (body) =>
    asArray(body.input).flatMap((item, at): Edit[] => {
      const opened = openCompaction(item);
      return opened === item ? [] : [set(['input', at], opened)];
    }),
};
