import { set } from '../../wire/edit';
import { defineRule } from '../rule';
import type { RequestBody } from './history/entries';
import { assistant, calling, toolMessage, toolResult, toolUse, user } from './history/examples';
import { linkTools, type ToolLink } from './history/tool-links';

/** Takes `id`, or the first free id made from it. That depends only on earlier calls, so it never changes. */
function claim(id: string, taken: Set<string>): string {
  let free = id;
  for (let count = 2; taken.has(free); count++) free = `${id.replace(/[^\w-]/g, '_').slice(0, 34)}_${count}`;
  taken.add(free);
  return free;
}

/** The calls whose id an earlier call has, each with its new id. */
export function repeatedIds(request: RequestBody): (ToolLink & { id: string })[] {
  const taken = new Set<string>();
  return linkTools(request).links.flatMap((link) => {
    const id = link.call.id === undefined ? undefined : claim(link.call.id, taken);
    return id === undefined || id === link.call.id ? [] : [{ ...link, id }];
  });
}

const FIRST = [calling('run:0'), toolMessage('run:0')];

export const uniqueToolIds = defineRule({
  id: 'unique-tool-ids',
  title: 'Make tool call ids unique',
  description:
    'Some servers count ids from zero on every turn. A call that repeats an earlier id gets a new one, and so does its result, in the history.',
  group: 'History',
  apis: ['chat', 'anthropic', 'responses', 'bedrock'],
  safety: 'safe',
  request: (request) =>
    repeatedIds(request).flatMap(({ call, result, id }) => [
      set(call.idPath, id),
      ...(result ? [set(result.idPath, id)] : []),
    ]),
  examples: [
    {
      title: 'The same id on two turns',
      api: 'chat',
      request: { messages: [...FIRST, ...FIRST] },
      becomes: {
        request: { messages: [...FIRST, calling('run_0_2'), toolMessage('run_0_2')] },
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
