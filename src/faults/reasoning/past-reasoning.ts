import { z } from 'zod';
import { loopStart } from '../../conversation/tool-loop';
import { anyOf, defineConstraint } from '../define';
import { ASK, assistant, call, NEXT, result, text, thought, tool } from '../support/sketch';
import { droppingThoughts } from './thoughts';

const WHILE_OFF = /thinking is disabled.{0,80}cannot contain/i;
const AT_AN_END = /final block.{0,40}cannot be \W?thinking/i;
const NO_SUCH_BLOCK = anyOf(
  /(input tag|(unknown|unsupported|invalid)[a-z ]{0,20}(variant|value|type))\W+(redacted_)?(thinking|reasoning)(['"`]|$)/,
  /(not|n't) support (thinking|reasoning) (block|item|part)s|remove (the )?reasoning (content|items)/,
);

const LOOP = [NEXT, assistant(thought('Use Biome.'), call('a')), tool(result('a'))];
const BARE_LOOP = [NEXT, assistant(call('a')), tool(result('a'))];

export const trimPastReasoning = defineConstraint({
  id: 'trim-past-reasoning',
  title: 'Keep reasoning only in the current tool loop',
  description:
    'Removes reasoning from before the last user message. This saves context, and costs the prompt cache from that point on at each new user message.',
  group: 'Reasoning',
  loses: 'this reasoning',
  options: z.object({
    which: z
      .enum(['past', 'all', 'unasked'])
      .default('past')
      .describe(
        '`all` removes that of the current tool loop too, for a server that takes none. `unasked` touches only requests that do not ask for reasoning, and removes all of theirs.',
      ),
  }),
  find({ messages, generation }, { options: { which } }) {
    if (which === 'unasked' && (generation.reasons ?? generation.effort)) return [];
    const end = which === 'past' ? loopStart(messages) + 1 : messages.length;
    return droppingThoughts(messages.slice(0, end), () => 'is the reasoning of an earlier reply');
  },
  finding: {
    id: 'reasoning-not-accepted',
    title: 'The server does not take reasoning in the history',
    description: 'The session began on a model that reasons, and goes on with one that does not, or with thinking off.',
    affects: 'Claude with thinking off, models that do not reason, and servers that know only text and calls',
    wording: anyOf(WHILE_OFF, AT_AN_END, NO_SUCH_BLOCK),
    because: 'which this server does not take there',
    options: ({ said }) => (AT_AN_END.test(said) ? {} : { which: WHILE_OFF.test(said) ? 'unasked' : 'all' }),
  },
  examples: {
    'Reasoning from a finished turn': {
      prompt: [ASK, assistant(thought('Use npm.'), 'Done'), ...LOOP],
      becomes: [ASK, assistant('Done'), ...LOOP],
    },
    'A server that knows no reasoning': {
      options: { which: 'all' },
      prompt: LOOP,
      becomes: BARE_LOOP,
      refusal: 'unknown variant `thinking`, expected `text`',
    },
    'Thinking was switched off inside a tool loop': {
      options: { which: 'unasked' },
      prompt: LOOP,
      becomes: BARE_LOOP,
      refusal: 'When thinking is disabled, an `assistant` message in the final position cannot contain `thinking`.',
    },
    'Thinking is on again': {
      api: 'anthropic',
      options: { which: 'unasked' },
      prompt: { messages: LOOP, generation: { reasons: true } },
    },
    'A reasoning item, and the id that depends on it': {
      api: 'responses',
      prompt: [ASK, assistant(thought('', { itemId: 'rs_a' }), { ...text('Done'), itemId: 'msg_a' }), NEXT],
      becomes: [ASK, assistant('Done'), NEXT],
    },
  },
});
