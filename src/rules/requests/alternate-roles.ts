import type { Json } from '../../model/json';
import { type Edit, insert, remove, set } from '../../wire/edit';
import { defineRule } from '../rule';
import { asParts, type Entry, historyOf, isAssistant, isSystem, isUser, lastOf, runsOf } from './history/entries';
import { ASK, assistant, calling, NEXT, toolMessage, user } from './history/examples';
import { isFilled } from './history/reasoning';

function sameSpeaker(earlier: Entry, later: Entry): boolean {
  if (isUser(earlier)) return isUser(later);
  return isAssistant(earlier) && isAssistant(later) && !isFilled(earlier.value.tool_calls);
}

/** The last message takes the others in, since it may hold the calls. */
function join(run: [Entry, ...Entry[]]): Edit[] {
  if (run.length < 2) return [];
  const contents = run.map(({ value }) => value.content).filter(isFilled);
  const plain = contents.every((content) => typeof content === 'string');
  const joined: Json = plain ? contents.join('\n\n') : contents.flatMap((content) => asParts('chat', content));
  return [...run.slice(0, -1).map(({ path }) => remove(path)), set([...lastOf(run).path, 'content'], joined)];
}

function bridge(previous: Entry | undefined, message: Entry): Edit[] {
  if (isUser(message) && previous?.value.role === 'tool') {
    return [insert(message.path, { role: 'assistant', content: 'OK.' })];
  }
  return isAssistant(message) && !previous ? [insert(message.path, { role: 'user', content: 'Continue.' })] : [];
}

export const alternateRoles = defineRule({
  id: 'alternate-roles',
  title: 'Make roles alternate',
  description:
    'For Mistral and strict templates: joins neighbouring messages of one role, puts "OK." from the assistant between a tool result and a user message, and lets the user speak first.',
  group: 'History',
  apis: ['chat'],
  safety: 'lossy',
  request(request) {
    const conversation = historyOf(request).filter((message) => !isSystem(message));
    const runs = runsOf(conversation, sameSpeaker);
    return runs.flatMap((run, at) => [...bridge(runs[at - 1]?.at(-1), run[0]), ...join(run)]);
  },
  examples: [
    {
      title: 'Two user messages after a tool result',
      api: 'chat',
      request: { messages: [ASK, calling('a'), toolMessage('a'), user('Stop'), NEXT] },
      becomes: {
        request: { messages: [ASK, calling('a'), toolMessage('a'), assistant('OK.'), user('Stop\n\nNow lint')] },
      },
    },
    {
      title: 'A history that opens with the assistant',
      api: 'chat',
      request: { messages: [assistant('Ready.'), ASK] },
      becomes: { request: { messages: [user('Continue.'), assistant('Ready.'), ASK] } },
    },
  ],
});
