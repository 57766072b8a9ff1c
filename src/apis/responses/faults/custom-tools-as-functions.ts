import { defineRequestRule } from '../../../faults/define';
import { CREATED, completed, finishedCall, refusing } from '../../../faults/examples/replies';
import type { ReplyRewriter } from '../../../faults/rule';
import { EventWriter } from '../../../faults/streams/support/event-writer';
import { mapList } from '../../../faults/streams/support/payloads';
import { atBlock, blocksOf, quoted } from '../../../faults/support/answer';
import { asObject, asString, isObject, type Json, type JsonObject } from '../../../model/json';
import { changes } from '../../../wire/changes';
import { asText } from '../../common/content';
import { describeFreeform, FREEFORM_SCHEMA, wrapInput } from '../../common/requests/plain-tools';
import { type ArgumentFollower, followInput, unwrapInput } from '../../common/requests/wrapped-input';
import { ITEM_ADDED, itemEvents } from '../item-stream';
import { mapItems } from './items';
import { reportToolKind, specialTools } from './tool-kinds';
import { declaredTools, mapChosenTools, mapTools, membersOf } from './tools';

function asFunction(tool: JsonObject): JsonObject {
  if (tool.type !== 'custom') return tool;
  const description = describeFreeform(tool.description, tool.format);
  return { ...tool, type: 'function', format: undefined, description, parameters: FREEFORM_SCHEMA };
}

function asFunctionItem(item: JsonObject): JsonObject {
  if (item.type === 'custom_tool_call_output') return { ...item, type: 'function_call_output' };
  if (item.type !== 'custom_tool_call') return item;
  return { ...item, type: 'function_call', input: undefined, arguments: wrapInput(item.input) };
}

function restoreCalls(isCustom: (item: JsonObject) => boolean): ReplyRewriter {
  const writer = new EventWriter();
  /** By `output_index`, id and call id; `undefined` is the call announced last. Null marks a real function. */
  const calls = new Map<Json | undefined, ArgumentFollower | null>();
  const restore = (item: JsonObject): JsonObject =>
    isCustom(item)
      ? { ...item, type: 'custom_tool_call', arguments: undefined, input: unwrapInput(asText(item.arguments)) }
      : item;

  return {
    body: (json) => (isObject(json) ? changes(json, mapItems(json, restore)) : []),
    event(event) {
      const { json } = event;
      if (!isObject(json)) return undefined;
      const item = asObject(json.item);
      if (json.type === ITEM_ADDED && item.type === 'function_call') {
        const call = isCustom(item) ? followInput() : null;
        for (const key of [json.output_index, item.id, item.call_id, undefined]) calls.set(key, call);
      }
      const call = calls.get([json.item_id, json.output_index].find((key) => key !== undefined && calls.has(key)));
      const deltaType = 'response.custom_tool_call_input.delta';
      if (call && json.type === 'response.function_call_arguments.delta') {
        const delta = call.push(asString(json.delta) ?? '');
        return writer.write(event, delta ? { ...json, type: deltaType, delta } : null);
      }
      if (call && json.type === 'response.function_call_arguments.done') {
        const input = unwrapInput(asText(json.arguments));
        const delta = call.restOf(input);
        const rest = delta ? [{ type: deltaType, item_id: json.item_id, output_index: json.output_index, delta }] : [];
        const type = 'response.custom_tool_call_input.done';
        return writer.write(event, { ...json, type, name: undefined, arguments: undefined, input }, rest);
      }
      return writer.write(event, mapItems(json, restore));
    },
  };
}

const custom = { tools: [{ type: 'custom', name: 'sql', description: 'Runs a query.' }] };
const description = 'Runs a query.\n\nPass the raw text as the string "input".';
const declared = { tools: [{ type: 'function', name: 'sql', description, parameters: FREEFORM_SCHEMA }] };
const wrapped = finishedCall('sql', '{"input":"select \\"a\\""}');
const freeform = { ...wrapped, type: 'custom_tool_call', arguments: undefined, input: 'select "a"' };
const result = { call_id: 'call_1', output: 'a' };

export const customToolsAsFunctions = defineRequestRule({
  id: 'custom-tools-as-functions',
  title: 'Declare custom tools as functions',
  description:
    "Turns a freeform tool, such as Codex's apply_patch, into a function with one string, input, and turns its " +
    'calls back in the reply. A grammar moves into the description, where the model reads it but the server ' +
    'does not enforce it.',
  group: 'Tools',
  apis: ['responses'],
  request({ body }) {
    const replayed = mapList(mapTools(body, asFunction), 'input', asFunctionItem);
    const chosen = mapChosenTools(replayed, (tool) => (tool.type === 'custom' ? { ...tool, type: 'function' } : tool));
    return changes(body, chosen);
  },
  reply({ request }) {
    const keyOf = (namespace: Json | undefined, name: Json | undefined): string => JSON.stringify([namespace, name]);
    const keys = declaredTools(request.body).flatMap((group) =>
      membersOf(group)
        .filter((tool) => tool.type === 'custom')
        .map((tool) => keyOf(tool === group ? null : group.name, tool.name)),
    );
    if (keys.length === 0) return null;
    return restoreCalls((item) => item.type === 'function_call' && keys.includes(keyOf(item.namespace, item.name)));
  },
  finding: {
    id: 'custom-tool-unsupported',
    title: 'Custom tools that the server refuses or drops',
    description: "Codex's apply_patch and exec take raw text, which servers that know only functions cannot express.",
    affects: 'Codex cannot edit files: the patch comes back as prose, or as a call that it refuses.',
    run(subject, fix) {
      const names = specialTools(subject).flatMap(({ kind, name }) => (kind === 'custom' ? [name] : []));
      const call = blocksOf(subject, 'tool_call').find(({ name, style }) => !style && names.includes(name));
      if (!call) return reportToolKind(subject, 'custom', fix);
      const message = `${quoted(call.name)} is a custom tool, but the reply calls it as a function.`;
      return [{ severity: 'error', message, place: atBlock(call), fix }];
    },
    examples: {
      Refused: { request: custom, refusal: "'type' of tool must be 'function'" },
      'Called as a function': {
        request: custom,
        reply: { body: { status: 'completed', output: [wrapped] } },
        finds: 'error',
        says: 'as a function',
      },
      'Another refusal': { request: custom, reply: refusing('Incorrect API key', 401) },
    },
  },
  examples: {
    'A streamed call': {
      request: custom,
      reply: { events: [CREATED, ...itemEvents(wrapped, 0), completed(wrapped)] },
      becomes: declared,
      replyBecomes: { events: [CREATED, ...itemEvents(freeform, 0), completed(freeform)] },
    },
    'An earlier call and its output, and a whole reply': {
      request: { ...custom, input: [freeform, { type: 'custom_tool_call_output', ...result }] },
      reply: { body: { output: [wrapped] } },
      becomes: { ...declared, input: [wrapped, { type: 'function_call_output', ...result }] },
      replyBecomes: { body: { output: [freeform] } },
    },
  },
});
