import { z } from 'zod';
import { isResult } from '../../apis/common/requests/arrange';
import { featuresOf } from '../../apis/features';
import type { Message, Part, Prompt } from '../../model/prompt';
import { type Context, defineConstraint } from '../define';
import { ASK, assistant, call, result, system, text, tool, user } from '../support/sketch';
import { absorb, isSystem, leadingSystem, runsOf, sentAt, speakerOf } from './support/messages';

const options = z.object({
  which: z
    .enum(['later', 'all', 'anthropic', 'after-model'])
    .default('later')
    .describe(
      '`all` takes the opening ones and the system field too, for a model with no system role. `anthropic` leaves alone the APIs that have system messages. `after-model` takes only those behind the assistant or a tool.',
    ),
});
type Options = z.infer<typeof options>;

const LABEL = '[system note]';

function labelled(parts: Part[]): Part[] {
  const [first, ...rest] = parts;
  if (first?.kind === 'text') return [{ ...first, text: `${LABEL} ${first.text}` }, ...rest];
  return [text(LABEL), ...parts];
}

function notesOf({ messages }: Prompt, { api, body, options: { which } }: Context<Options>): Message[] {
  // Kimi's template declares tools from a system message, and from no other.
  const isNote = (message: Message): boolean => isSystem(message, body) && !sentAt(body, message).tools;
  const all = messages.filter(isNote);
  if (which === 'all' || !featuresOf(api).laterSystem) return all;
  if (which === 'after-model')
    return messages.filter((message, at) => isNote(message) && /^(assistant|tool)$/.test(messages[at - 1]?.role ?? ''));
  return which === 'later' && all.length > 0 ? all.slice(leadingSystem(messages, body).filter(isNote).length) : [];
}

/** Notes go at the end of the user's message beside them. One with results gets none: llama.cpp would put them first. */
function joinUsers(run: Message[], notes: Set<Message>): Message[] {
  const own = run.filter((message) => notes.has(message));
  const users = run.filter((message) => !notes.has(message));
  if (own.length === 0) return run;
  const host = (users.at(-1)?.parts.some(isResult) ? undefined : users.pop()) ?? user();
  const parts = host.parts.concat(own.flatMap((note) => labelled(note.parts)));
  return [...users, absorb(host, own, parts)];
}

export const systemToUser = defineConstraint({
  id: 'system-to-user',
  title: 'Turn later system messages into user text',
  description:
    "A system or developer message inside the conversation becomes a labelled note from the user, where it stands, so the prompt cache holds. It loses a system message's authority.",
  group: 'History',
  loses: "A system message's authority",
  options,
  find(prompt, context) {
    const notes = notesOf(prompt, context).map(({ path, role }) => ({ path, what: `is a ${role} message` }));
    const field = context.options.which === 'all' ? prompt.system[0] : undefined;
    return field ? [{ path: field.path, what: 'is a system prompt' }, ...notes] : notes;
  },
  repair(prompt, _, context) {
    const notes = new Set(notesOf(prompt, context));
    const isUsers = (message: Message): boolean => notes.has(message) || speakerOf(message, context.body) === 'user';
    const messages = featuresOf(context.api).resultsInUserTurn
      ? runsOf(prompt.messages, (a, b) => isUsers(a) && isUsers(b)).flatMap((run) => joinUsers(run, notes))
      : prompt.messages.map(
          (each): Message => (notes.has(each) ? { ...each, role: 'user', parts: labelled(each.parts) } : each),
        );
    if (context.options.which !== 'all' || prompt.system.length === 0) return { ...prompt, messages };
    return { ...prompt, system: [], messages: [user(...labelled(prompt.system)), ...messages] };
  },
  examples: {
    'A system message after the first turn': {
      apis: ['chat', 'responses', 'anthropic', 'ollama'],
      prompt: [ASK, assistant('Done'), system('The sandbox is off.')],
      becomes: [ASK, assistant('Done'), user('[system note] The sandbox is off.')],
    },
    'A system message before a tool result': {
      apis: ['anthropic'],
      prompt: [ASK, assistant(call('a')), system('The sandbox is off.'), tool(result('a'))],
      becomes: [ASK, assistant(call('a')), user(result('a')), user('[system note] The sandbox is off.')],
    },
    'Mistral takes one behind the user': {
      apis: ['chat'],
      options: { which: 'after-model' },
      prompt: [ASK, system('Be quick.'), assistant('Done'), system('Stop.')],
      becomes: [ASK, system('Be quick.'), assistant('Done'), user('[system note] Stop.')],
    },
    'A model with no system role': {
      options: { which: 'all' },
      prompt: { system: [text('Use tabs.')], messages: [ASK] },
      becomes: [user('[system note] Use tabs.'), ASK],
    },
  },
});
