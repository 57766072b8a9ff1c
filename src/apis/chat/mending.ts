import { asArray, asObject, asString, type JsonObject, type JsonPath, valueAt } from '../../model/json';
import { OVERFLOW_CODE } from '../common/replies/failure';
import type { Mending } from '../common/replies/mending';
import { ANYTHING, countOr, madeId, requestedModel, type Template, wholeNumber } from '../common/replies/template';
import { recastDeltas } from './recast';

const USAGE: Template = {
  prompt_tokens: countOr('input_tokens'),
  completion_tokens: countOr('output_tokens'),
  total_tokens: ({ owner }) =>
    (wholeNumber(owner.prompt_tokens ?? owner.input_tokens) ?? 0) +
    (wholeNumber(owner.completion_tokens ?? owner.output_tokens) ?? 0),
};

const payload = (object: string, choice: Record<string, Template>): Template => ({
  id: ({ opening }) => asString(opening.id) ?? madeId('chatcmpl'),
  object,
  created: ({ opening }) => wholeNumber(opening.created) ?? 0,
  model: requestedModel,
  choices: [{ index: ({ at }) => at, ...choice }],
  'usage?': USAGE,
});

const CHUNK = payload('chat.completion.chunk', { delta: {} });
const COMPLETION = payload('chat.completion', {
  message: { role: 'assistant', 'tool_calls?': [{ type: 'function' }] },
});

const required: Template = ({ given, opening }) => {
  const { id, object, created, model, choices, usage, error } = asObject(given);
  const first = asObject(asArray(choices)[0]);
  if (error || !(choices || usage) || 'text' in first || first.messages) return ANYTHING;
  // What says nothing at all of itself is an excerpt or a mock, and is not held to what a server's own chunks need.
  if ((id ?? object ?? created ?? model ?? opening.id) === undefined) return { 'usage?': USAGE };
  return first.message && !first.delta ? COMPLETION : CHUNK;
};

/** A further chunk of the stream that `like` belongs to. */
export function chunkLike(like: JsonObject, index: JsonObject[string], delta: JsonObject): JsonObject {
  const { id, object, created, model } = like;
  return { id, object, created, model, choices: [{ index, delta, finish_reason: null }] };
}

/** The same, for the choice that `path` leads into. */
const another = (chunk: JsonObject, path: JsonPath, delta: JsonObject): JsonObject =>
  chunkLike(chunk, valueAt(chunk, [...path.slice(0, 2), 'index']) ?? path[1], delta);

export const chatMending: Mending = {
  closing: 'a finish reason and `[DONE]`',
  required,
  servesOpenModels: true,
  recast: (options) =>
    recastDeltas(
      {
        ...options,
        callOf: ({ id, name, text, position }) => ({
          index: options.streamed ? position : undefined,
          id,
          type: 'function',
          function: { name, arguments: text },
        }),
      },
      another,
    ),
  callsReason: 'tool_calls',
  limitReason: 'length',
  argumentsAreText: true,
  moreArguments(chunk, path, text) {
    const more = { arguments: text };
    if (path.at(-1) === 'function_call') return another(chunk, path, { function_call: more });
    const index = valueAt(chunk, [...path.slice(0, -1), 'index']);
    return another(chunk, path, { tool_calls: [{ index, function: more }] });
  },
  isErrorEvent: ({ error, choices }) => typeof asObject(error).message === 'string' && choices === undefined,
  errorBody: ({ fields }) => ({ error: fields }),
  withoutError(chunk) {
    const choices = asArray(chunk.choices).map(asObject);
    const says = ({ role, ...delta }: JsonObject): boolean => Object.values(delta).some(Boolean);
    if (!chunk.usage && !choices.some(({ delta, message }) => says(asObject(delta ?? message)))) return undefined;
    // Its finish reason goes, because the reply did not finish.
    const unfinished = choices.map((choice) => ({ ...choice, error: undefined, finish_reason: null }));
    return { ...chunk, choices: unfinished, error: undefined, base_resp: undefined };
  },
  markOverflow: (payload, { fields }) =>
    fields.code === OVERFLOW_CODE ? payload : { ...payload, error: { ...fields, code: OVERFLOW_CODE } },
};
