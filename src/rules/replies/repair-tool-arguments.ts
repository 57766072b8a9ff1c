import { asText } from '../../dialects/content';
import { asObject, asString, isObject, type Json, type JsonObject } from '../../model/json';
import { defineRule, type ReplyRewriter } from '../rule';
import { mapPayloads } from './support/changes';
import { callsOf, endedByItself } from './support/choices';
import { type ChoiceEditor, editChoices } from './support/edit-choices';
import { argumentsChunk, callChunk, callItem, chatCall, chunk, completion } from './support/example-parts';
import { mapCalls, mapChatCalls } from './support/map-calls';
import { ITEM_ADDED } from './support/responses-items';

/** The call with its arguments as a string. Empty ones become `{}` only when the call is known to be finished. */
function withTextArguments(call: JsonObject, finished: boolean): JsonObject {
  if ('input' in call) return call;
  const text = asText(call.arguments);
  if (text.trim() === '') return finished ? { ...call, arguments: '{}' } : call;
  return text === call.arguments ? call : { ...call, arguments: text };
}

function chatStream(): ChoiceEditor {
  const isBlank = new Map<Json | undefined, boolean>();
  return {
    edit({ delta, finish }) {
      for (const call of callsOf(delta).filter((each) => !each.custom)) {
        const blank = asText(asObject(call.function).arguments).trim() === '';
        isBlank.set(call.index, blank && isBlank.get(call.index) !== false);
      }
      const edited = mapChatCalls(delta, (call) => withTextArguments(call, false));
      const blanks = endedByItself(finish) ? [...isBlank.keys()].filter((index) => isBlank.get(index)) : [];
      if (blanks.length === 0) return [edited];
      for (const index of blanks) isBlank.set(index, false);
      const closing = { tool_calls: blanks.map((index) => ({ index, function: { arguments: '{}' } })) };
      return callsOf(delta).length > 0 ? [edited, closing] : [closing, edited];
    },
  };
}

const chatWhole = (): ChoiceEditor => ({
  edit: ({ delta, finish }) => [mapChatCalls(delta, (call) => withTextArguments(call, endedByItself(finish)))],
});

function responses(): ReplyRewriter {
  /** Calls whose arguments came in deltas. An empty copy of those is a loss, and not a call without arguments. */
  const streamed = new Set<Json | undefined>();
  const repair = (payload: JsonObject): JsonObject => {
    const isArgumentsDelta = payload.type === 'response.function_call_arguments.delta';
    if (isArgumentsDelta && asText(payload.delta).trim()) streamed.add(payload.item_id);
    if (isArgumentsDelta && isObject(payload.delta)) return { ...payload, delta: asText(payload.delta) };
    const { status = 'completed' } = asObject(payload.response ?? payload);
    const isOver = payload.type !== ITEM_ADDED && status === 'completed';
    return mapCalls('responses', payload, (call) => {
      const isCut = asString(call.status) === 'incomplete' || streamed.has(call.item_id ?? call.id);
      return withTextArguments(call, isOver && !isCut);
    });
  };
  return mapPayloads(repair);
}

const opened = callChunk(0, 'a', 'clock', '');

export const repairToolArguments = defineRule({
  id: 'repair-tool-arguments',
  title: 'Send tool arguments as a JSON string',
  description:
    'Turns arguments sent as an object into a string, and gives {} to a call that ends normally with none. ' +
    'Arguments that were cut off stay as they are.',
  group: 'Tools',
  apis: ['chat', 'responses'],
  safety: 'safe',
  reply: ({ request, streamed }) =>
    request.api === 'responses' ? responses() : editChoices(streamed ? chatStream : chatWhole),
  examples: [
    {
      title: 'A streamed call without arguments',
      api: 'chat',
      reply: { events: [opened, chunk({}, 'tool_calls')] },
      becomes: { reply: { events: [opened, argumentsChunk(0, '{}'), chunk({}, 'tool_calls')] } },
    },
    {
      title: 'A call that the token limit cut off',
      api: 'chat',
      reply: { events: [opened, chunk({}, 'length')] },
      becomes: {},
    },
    {
      title: 'An object',
      api: 'chat',
      reply: { body: completion({ tool_calls: [chatCall('a', 'read', { path: 'x' })] }, 'tool_calls') },
      becomes: { reply: { body: completion({ tool_calls: [chatCall('a', 'read', '{"path":"x"}')] }, 'tool_calls') } },
    },
    {
      title: 'A Responses call',
      api: 'responses',
      reply: { body: { output: [callItem('clock', '')] } },
      becomes: { reply: { body: { output: [callItem('clock', '{}')] } } },
    },
  ],
});
