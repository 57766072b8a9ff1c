import { z } from 'zod';
import { renameHistoryReasoning } from '../../apis/chat/faults/reasoning-field';
import { passingBackIn } from '../../apis/common/requests/passing-back';
import { thinkingMode } from '../../apis/common/requests/thinking-settings';
import { isCall, isReasoning } from '../../model/block';
import type { Api } from '../../model/capture';
import { valueAt } from '../../model/json';
import type { Message } from '../../model/prompt';
import { defineConstraint, replacing } from '../define';
import { ASK, assistant, call, functionTool, result, thought, tool } from '../support/sketch';
import { RESTORE } from './restore-reasoning';

/** Some servers refuse an empty string too. */
const PLACEHOLDER = '.';

/** A summary, or text under another name, is better than a placeholder. */
function filled(message: Message, api: Api): Message {
  const { fielded, asPlain } = passingBackIn(api);
  const thoughts = message.parts.filter(isReasoning);
  const own = thoughts.find(({ text }) => text) ?? (fielded ? undefined : thoughts[0]);
  if (!own) return { ...message, parts: [asPlain(thought(PLACEHOLDER)), ...message.parts] };
  const plain = asPlain({ ...own, form: 'text', text: own.text || PLACEHOLDER });
  return { ...message, parts: message.parts.map((part) => (part === own ? plain : part)) };
}

const BARE = [ASK, assistant(call('a')), tool(result('a'))];

export const fillMissingReasoning = defineConstraint({
  id: 'fill-missing-reasoning',
  title: 'Send a placeholder for lost reasoning',
  description:
    'DeepSeek and Kimi refuse an assistant turn without its reasoning, in a conversation with tools. Where the real text cannot be restored, this sends a full stop in its place.',
  group: 'Reasoning',
  apis: ['chat', 'anthropic', 'responses'],
  loses: 'the reasoning of this turn',
  options: z.object({
    keepEmpty: z.boolean().default(false).describe('Leave an empty `reasoning_content`, which DeepSeek takes.'),
    callsOnly: z.boolean().default(false).describe('Leave a turn that makes no call, which Kimi takes.'),
  }),
  find({ messages, tools, generation }, { api, body, options: { keepEmpty, callsOnly } }) {
    // A conversation without tools needs no reasoning back.
    if (tools.length === 0 && !messages.some(({ parts }) => parts.some(isCall))) return [];
    if (generation.reasons === false || generation.effort === 'none' || thinkingMode(body) === 'disabled') return [];
    const { isPlain } = passingBackIn(api);
    // Text at the very end is the start of the answer, for the model to go on with.
    const isExempt = (message: Message): boolean =>
      (callsOnly || message === messages.at(-1)) && !message.parts.some(isCall);
    return messages
      .filter(({ role, parts }) => role === 'assistant' && !parts.some((part) => isReasoning(part) && isPlain(part)))
      .filter((message) => !isExempt(message) && message.parts.some(({ kind }) => kind !== 'other'))
      .filter(({ path }) => !keepEmpty || valueAt(body, [...path, 'reasoning_content']) !== '')
      .map((message) => replacing('came back without its reasoning', message, filled(message, api)));
  },
  finding: {
    id: 'reasoning-not-passed-back',
    title: 'The server wants its reasoning back',
    description: 'The client left the reasoning out of an earlier assistant turn, or sent it under another name.',
    affects: 'DeepSeek and Kimi in thinking mode',
    wording: /must be passed back|reasoning_content\W{0,3}(field )?is (missing|required)|Missing `?reasoning_content/i,
    because: 'which this server requires',
    preferred: () => [RESTORE],
    alongside: [[renameHistoryReasoning.rule, { to: 'reasoning_content' }]],
  },
  examples: {
    'A call without reasoning': {
      prompt: BARE,
      becomes: [ASK, assistant(thought(PLACEHOLDER), call('a')), tool(result('a'))],
      refusal: 'The `reasoning_content` in the thinking mode must be passed back to the API.',
    },
    'A request that asks for no reasoning': { prompt: { messages: BARE, generation: { reasons: false } } },
    'The start of an answer': { prompt: { tools: [functionTool('run')], messages: [ASK, assistant('The tests')] } },
  },
});
