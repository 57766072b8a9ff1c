import { z } from 'zod';
import type { JsonObject } from '../../model/json';
import type { Message, Prompt } from '../../model/prompt';
import { defineConstraint, type RuleRequest } from '../define';
import type { Replacement } from '../rule';
import { ASK, assistant, call, NEXT, result, tool, user } from '../support/sketch';
import { absorb, isBareText, isSystem, joinTexts, runsOf, sentAt, speakerOf, UNWRITTEN_TURN } from './support/messages';
import { answering } from './support/pairing';

const options = z.object({
  which: z
    .enum(['all', 'after-tools'])
    .default('all')
    .describe('`after-tools` mends only a user message directly behind a result, which is all that Mistral refuses.'),
});

type Run = [Message, ...Message[]];

type History = Pick<Prompt, 'held'> & { behindSystem: Set<Message | undefined> };

const AFTER_TOOL = 'has the user speak directly after a tool';
const loses = UNWRITTEN_TURN;

/** The last message takes the others in, since it may hold the calls. */
function joined(run: Run, body: JsonObject): Message {
  const last = run.at(-1) as Message;
  const parts = joinTexts(
    run.flatMap((message) => message.parts),
    (part) => isBareText(part, body),
  );
  return run.length > 1 ? absorb(last, run.slice(0, -1), parts) : last;
}

/** What takes the place of one speaker's neighbouring messages, and why. Nothing, if they are in order. */
function reorder(run: Run, previous: Message | undefined, { held, behindSystem }: History, { api, body }: RuleRequest) {
  const speaker = speakerOf(run[0], body);
  if (speaker === 'tool' || speaker === null) return undefined;
  const message = joined(run, body);
  if (speaker === 'assistant' && !previous && !held)
    return { becomes: [user('Continue.'), message], what: 'opens the conversation from the assistant', loses };

  // A server with a template reads results and the words beside them as a tool and then the user.
  const results = message.parts.filter(({ kind }) => kind === 'tool_result');
  const words = message.parts.filter(({ kind }) => kind !== 'tool_result');
  if (speaker === 'user' && words.length > 0 && (results.length > 0 || previous?.role === 'tool')) {
    const becomes = [
      ...answering(api, results),
      assistant('OK.'),
      results.length ? { ...message, parts: words } : message,
    ];
    return { becomes, what: AFTER_TOOL, loses };
  }
  if (run.length === 1) return undefined;
  const isAdjacent = run.slice(1).every((each) => !behindSystem.has(each));
  const names = new Set(run.map((each) => sentAt(body, each).name));
  const lost = names.size > 1 ? 'Who said which words' : !isAdjacent && 'The order of these words and a system message';
  return {
    becomes: [message],
    what: `is the first of ${run.length} ${speaker} messages in a row`,
    loses: lost || undefined,
  };
}

export const alternateRoles = defineConstraint({
  id: 'alternate-roles',
  title: 'Make roles alternate',
  description:
    'For Mistral, Bedrock, Gemini and strict templates: joins neighbouring messages of one role, puts "OK." from the assistant between a tool result and a user message, and lets the user speak first.',
  group: 'History',
  safety: 'lossy',
  options,
  find(prompt, context) {
    const { body } = context;
    const turns = prompt.messages.filter((message) => !isSystem(message, body));
    const runs = runsOf(turns, (earlier, later) => speakerOf(earlier, body) === speakerOf(later, body));
    const behindSystem = new Set(
      prompt.messages.flatMap((each, at, all) => (isSystem(each, body) ? [all[at + 1]] : [])),
    );
    return runs.flatMap((run, at) => {
      const change = reorder(run, runs[at - 1]?.at(-1), { held: prompt.held, behindSystem }, context);
      if (!change || (context.options.which !== 'all' && change.what !== AFTER_TOOL)) return [];
      const replacements = run.map((each): Replacement => (each === run.at(-1) ? [each, ...change.becomes] : [each]));
      return { path: run[0].path, what: change.what, loses: change.loses, replacements };
    });
  },
  examples: {
    'Two user messages after a tool result': {
      prompt: [ASK, assistant(call('a')), tool(result('a')), user('Stop'), NEXT],
      becomes: [ASK, assistant(call('a')), tool(result('a')), assistant('OK.'), user('Stop\n\nNow lint')],
    },
    'Mistral lets the user speak twice': { options: { which: 'after-tools' }, prompt: [ASK, NEXT] },
    'Text and a call in two messages, with no user before them': {
      prompt: [assistant('Running.'), assistant(call('a')), tool(result('a'))],
      becomes: [user('Continue.'), assistant('Running.', call('a')), tool(result('a'))],
    },
  },
});
