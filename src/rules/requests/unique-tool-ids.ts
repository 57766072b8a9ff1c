import { asObject, asString, type Json, type JsonPath } from '../../model/json';
import { type Edit, set } from '../../wire/edit';
import { edited } from '../events';
import { defineRule, type ReplyRewriter, type RuleReply } from '../rule';
import { childrenOf, listOf, type RequestBody } from './history/entries';
import { assistant, calling, chatCall, toolMessage, toolResult, toolUse, user } from './history/examples';
import { linkTools, type ToolLink } from './history/tool-links';

/** Takes `id`, or the first free id made from it. That depends only on earlier calls, so it never changes. */
function claim(id: string, taken: Set<string>): string {
  let free = id;
  for (let count = 2; taken.has(free); count++) free = `${id.replace(/[^\w-]/g, '_').slice(0, 34)}_${count}`;
  taken.add(free);
  return free;
}

/** The calls whose id an earlier call has, each with its new id. */
export function repeatedIds(request: RequestBody, taken = new Set<string>()): (ToolLink & { id: string })[] {
  return linkTools(request).links.flatMap((link) => {
    const id = link.call.id === undefined ? undefined : claim(link.call.id, taken);
    return id === undefined || id === link.call.id ? [] : [{ ...link, id }];
  });
}

/** The ids in a reply or in one of its events. `slot` is the same for every fragment of a call. */
function idsIn(json: Json | undefined): { id: string; path: JsonPath; slot: string }[] {
  const root = asObject(json);
  const started = { at: Number(root.index), path: ['content_block'], value: asObject(root.content_block) };
  const blocks = [started, ...listOf(root, 'content')].filter(({ value }) => value.type === 'tool_use');
  const calls = listOf(root, 'choices').flatMap(({ path, value }) =>
    ['delta', 'message'].flatMap((key) =>
      childrenOf({ path: [...path, key], value: asObject(value[key]) }, 'tool_calls'),
    ),
  );
  return [...blocks, ...calls].flatMap(({ at, path, value }) => {
    const id = asString(value.id);
    return id ? [{ id, path: [...path, 'id'], slot: `${value.index ?? at} ${id}` }] : [];
  });
}

function renameInReply({ request }: RuleReply): ReplyRewriter {
  const taken = new Set<string>();
  repeatedIds(request, taken);
  const given = new Map<string, string>();
  const body = (json: Json | undefined): Edit[] =>
    idsIn(json).flatMap(({ id, path, slot }) => {
      const free = given.get(slot) ?? claim(id, taken);
      given.set(slot, free);
      return free === id ? [] : [set(path, free)];
    });
  return {
    body,
    event(event) {
      const edits = body(event.json);
      return edits.length ? [edited(event, edits)] : undefined;
    },
  };
}

const FIRST = [calling('run:0'), toolMessage('run:0')];
const chunk = (id: string): { choices: Json[] } => ({
  choices: [{ index: 0, delta: { tool_calls: [{ index: 0, ...chatCall(id) }] } }],
});

export const uniqueToolIds = defineRule({
  id: 'unique-tool-ids',
  title: 'Make tool call ids unique',
  description:
    'Some servers count ids from zero on every turn. A call that repeats an earlier id gets a new one, with its result, in the history and in the reply.',
  group: 'History',
  apis: ['chat', 'anthropic', 'responses', 'bedrock'],
  safety: 'safe',
  request: (request) =>
    repeatedIds(request).flatMap(({ call, result, id }) => [
      set(call.idPath, id),
      ...(result ? [set(result.idPath, id)] : []),
    ]),
  reply: (reply) => (reply.request.api === 'chat' || reply.request.api === 'anthropic' ? renameInReply(reply) : null),
  examples: [
    {
      title: 'The same id on three turns',
      api: 'chat',
      request: { messages: [...FIRST, ...FIRST] },
      reply: { events: [chunk('run:0')] },
      becomes: {
        request: { messages: [...FIRST, calling('run_0_2'), toolMessage('run_0_2')] },
        reply: { events: [chunk('run_0_3')] },
      },
    },
    {
      title: 'The same id twice in one message',
      api: 'anthropic',
      request: { messages: [assistant([toolUse('a'), toolUse('a')]), user([toolResult('a'), toolResult('a')])] },
      becomes: {
        request: { messages: [assistant([toolUse('a'), toolUse('a_2')]), user([toolResult('a'), toolResult('a_2')])] },
      },
    },
  ],
});
