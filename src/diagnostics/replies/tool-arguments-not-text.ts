import type { Subject } from '../../model/decoded';
import { asArray, asObject, type Json } from '../../model/json';
import { endedByItself } from '../../rules/replies/support/choices';
import {
  CREATED,
  callChunk,
  callItem,
  chatCall,
  chunk,
  completed,
  completion,
} from '../../rules/replies/support/example-parts';
import { itemEvents } from '../../rules/replies/support/responses-items';
import type { Check, Report } from '../check';
import { chatFaults } from './support/chat-faults';
import { Sightings, type Wording } from './support/sightings';
import { answerOf, atBlock, quoted } from './support/subject';

const FIX = { rule: 'repair-tool-arguments' };
const AS_OBJECT: Wording = [
  'error',
  (tool) => `The arguments of ${tool} are an object, where clients expect a string of JSON.`,
];

function objectsInResponses(subject: Subject): Report[] {
  const seen = new Sightings<'object'>();
  for (const { json, index } of answerOf(subject)?.frames ?? []) {
    const { item, output, response } = asObject(json);
    const items: (Json | undefined)[] = [item, ...asArray(output ?? asObject(response).output)];
    for (const { type, name, arguments: args } of items.map(asObject)) {
      if (type === 'function_call' && args && typeof args === 'object')
        seen.note('object', index, quoted(String(name)));
    }
  }
  return seen.reports({ object: AS_OBJECT }, FIX);
}

function empties(subject: Subject): Report[] {
  const choices = answerOf(subject)?.reply.choices ?? [];
  const finished = choices.filter(({ finishReason }) => endedByItself(finishReason) || finishReason === 'completed');
  return finished
    .flatMap(({ blocks }) => blocks)
    .flatMap((block) => {
      if (block.kind !== 'tool_call' || block.style || !block.name || block.arguments.trim()) return [];
      const message = `The call of ${quoted(block.name)} ends with empty arguments, which are not JSON. No arguments is \`{}\`.`;
      return [{ severity: 'warning', message, place: atBlock(block), fix: [FIX] }];
    });
}

const bare = callItem('clock', '');

export const toolArgumentsNotText: Check = {
  id: 'tool-arguments-not-text',
  title: 'Arguments that are empty or an object',
  description: 'The arguments of a call must be a string that holds JSON.',
  affects: 'Clients fail to parse them, and some servers refuse the call when it is passed back.',
  apis: ['chat', 'responses'],
  run: (subject) => [
    ...(subject.api === 'chat'
      ? chatFaults(subject).reports({ 'arguments-object': AS_OBJECT }, FIX)
      : objectsInResponses(subject)),
    ...empties(subject),
  ],
  examples: [
    {
      title: 'An object',
      api: 'chat',
      reply: { body: completion({ tool_calls: [chatCall('a', 'read', { path: 'x' })] }, 'tool_calls') },
      finds: 'error',
    },
    {
      title: 'An object in a Response',
      api: 'responses',
      reply: { body: { status: 'completed', output: [callItem('read', { path: 'x' })] } },
      finds: 'error',
    },
    {
      title: 'Empty',
      api: 'chat',
      reply: { events: [callChunk(0, 'a', 'clock', ''), chunk({}, 'tool_calls')] },
      finds: 'warning',
    },
    {
      title: 'Empty in a Responses stream',
      api: 'responses',
      reply: { events: [CREATED, ...itemEvents(bare, 0), completed(bare)] },
      finds: 'warning',
    },
    {
      title: 'Cut off',
      api: 'chat',
      reply: { events: [callChunk(0, 'a', 'read', ''), chunk({}, 'length')] },
      finds: null,
    },
  ],
};
