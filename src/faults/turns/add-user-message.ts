import { takeUntil } from '../../model/lists';
import type { Message } from '../../model/prompt';
import { anyOf, defineConstraint } from '../define';
import { assistant, call, result, text, tool, user } from '../support/sketch';
import { isSystem, speakerOf, UNWRITTEN_TURN } from './support/messages';

/** Qwen's templates take text in these tags for a tool's. */
const isQuery = ({ parts }: Message): boolean =>
  parts.some((part) => part.kind !== 'tool_result' && !(part.kind === 'text' && /^\s*<tool_response>/.test(part.text)));

const STEP = [assistant(call('a')), tool(result('a'))];

export const addUserMessage = defineConstraint({
  id: 'add-user-message',
  title: 'Give the history a user message',
  description:
    'After a compaction, or in a task set by the system prompt alone, the user may say nothing at all. This puts "Continue." from the user behind the system prompt.',
  group: 'History',
  loses: UNWRITTEN_TURN,
  find({ messages, system, held }, { body }) {
    const first = messages[0] ?? system[0];
    const asks = messages.some((message) => speakerOf(message, body) === 'user' && isQuery(message));
    return !first || held || asks ? [] : [{ path: first.path, what: 'opens a history that has no user message' }];
  },
  repair(prompt, _, { body }) {
    const opening = takeUntil(prompt.messages, (message) => !isSystem(message, body));
    return { ...prompt, messages: prompt.messages.toSpliced(opening.length, 0, user('Continue.')) };
  },
  finding: {
    id: 'user-message-missing',
    title: 'The history has no message from the user',
    description:
      "The template looks for the user's question, and the request has only instructions, calls and results.",
    affects: 'Templates of Qwen 3.5 and Llama 3, Anthropic and Gemini',
    wording: anyOf(
      /No user (query|message)s? found|no first user message|at least (one|1) (user |non-system )?message/,
      /must (contain|include|have) (a|at least one) .{0,12}user|contents (is|are) (not specified|required)/,
    ),
    because: 'and this server needs that',
  },
  examples: {
    'A tool loop with only instructions before it': {
      prompt: { system: [text('Run the tests.')], messages: STEP },
      refusal: 'Jinja Exception: No user query found in messages.',
      becomes: { system: [text('Run the tests.')], messages: [user('Continue.'), ...STEP] },
    },
  },
});
