import { z } from 'zod';
import { featuresOf } from '../../apis/features';
import type { Message, Prompt } from '../../model/prompt';
import { type Context, defineConstraint } from '../define';
import { ASK, developer, system, text } from '../support/sketch';
import { absorb, joinTexts, leadingSystem, otherFields } from './support/messages';

const options = z.object({
  lone: z.boolean().default(false).describe('In Responses, move even a lone system message into `instructions`.'),
});
type Options = z.infer<typeof options>;

/** The opening messages that can be joined. */
function opening({ messages, held }: Prompt, { api, body }: Context<Options>): Message[] {
  // The system field lasts for one reply, whereas a message that the server holds lasts for the conversation.
  if (held && featuresOf(api).systemField) return [];
  const leading = leadingSystem(messages, body);
  return leading.every(({ parts }) => parts.every(({ kind }) => kind === 'text')) ? leading : [];
}

/** Whether they can move to the system field, which has no place for a message's other fields. */
function fitField(leading: Message[], { api, body }: Context<Options>): boolean {
  const { systemField, laterSystem } = featuresOf(api);
  const nodes = laterSystem ? leading.flatMap((message) => [message, ...message.parts]) : leading;
  return systemField === true && nodes.every((node) => otherFields(body, node).length === 0);
}

export const mergeSystemMessages = defineConstraint({
  id: 'merge-system-messages',
  title: 'Join the opening system messages',
  description:
    'Joins the system and developer messages that open a request into one system prompt. Templates of the Qwen family allow only one.',
  group: 'History',
  apis: ['chat', 'responses', 'anthropic', 'ollama'],
  options,
  find(prompt, context) {
    const leading = opening(prompt, context);
    const { laterSystem } = featuresOf(context.api);
    const toField = fitField(leading, context);
    if (!laterSystem && !toField) return [];
    const allowed = prompt.system.length > 0 || (toField && (context.options.lone || !laterSystem)) ? 0 : 1;
    return leading.slice(allowed).map(({ path, role }) => ({ path, what: `is a ${role} message` }));
  },
  repair(prompt, _, context) {
    const leading = opening(prompt, context);
    const [first, ...rest] = leading as [Message, ...Message[]];
    const parts = prompt.system.concat(leading.flatMap((message) => message.parts));
    const absorbed = new Set(rest);
    const others = prompt.messages.filter((message) => !absorbed.has(message));
    if (fitField(leading, context))
      return { ...prompt, system: parts, messages: others.filter((each) => each !== first) };
    const joined = joinTexts(parts, (part) => otherFields(context.body, part).length === 0);
    return {
      ...prompt,
      system: [],
      messages: others.map((each) => (each === first ? absorb(first, rest, joined) : each)),
    };
  },
  examples: {
    'Two system prompts': {
      prompt: { system: [text('You write code.')], messages: [system('Use tabs.'), ASK] },
      becomes: { system: [text('You write code.\n\nUse tabs.')], messages: [ASK] },
    },
    'A lone one, for a server that wants instructions': {
      apis: ['responses'],
      options: { lone: true },
      prompt: [developer('Use tabs.'), ASK],
      becomes: { system: [text('Use tabs.')], messages: [ASK] },
    },
    'A message with a field that instructions have no place for': {
      api: 'responses',
      request: { instructions: 'You write code.', input: [{ role: 'developer', content: 'Use tabs.', origin: 'cli' }] },
      becomes: { input: [{ role: 'developer', content: 'You write code.\n\nUse tabs.', origin: 'cli' }] },
    },
  },
});
