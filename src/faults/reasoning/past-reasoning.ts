import { loopStart } from '../../conversation/tool-loop';
import { defineConstraint } from '../define';
import { ASK, assistant, call, NEXT, result, text, thought, tool } from '../support/sketch';
import { droppingThoughts } from './thoughts';

const LOOP = [NEXT, assistant(thought('Use Biome.'), call('a')), tool(result('a'))];

export const trimPastReasoning = defineConstraint({
  id: 'trim-past-reasoning',
  title: 'Keep reasoning only in the current tool loop',
  description:
    'Removes reasoning from before the last user message. This saves context, and costs the prompt cache from that point on at each new user message.',
  group: 'Reasoning',
  loses: 'this reasoning',
  find: ({ messages }) =>
    droppingThoughts(messages.slice(0, loopStart(messages) + 1), () => 'is the reasoning of a finished turn'),
  examples: {
    'Reasoning from a finished turn': {
      prompt: [ASK, assistant(thought('Use npm.'), 'Done'), ...LOOP],
      becomes: [ASK, assistant('Done'), ...LOOP],
    },
    'A reasoning item, and the id that depends on it': {
      api: 'responses',
      prompt: [ASK, assistant(thought('', { itemId: 'rs_a' }), { ...text('Done'), itemId: 'msg_a' }), NEXT],
      becomes: [ASK, assistant('Done'), NEXT],
    },
  },
});
