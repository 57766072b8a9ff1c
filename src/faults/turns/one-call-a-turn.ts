import type { Message } from '../../model/prompt';
import { anyOf, defineConstraint } from '../define';
import type { Replacement } from '../rule';
import { ASK, assistant, call, result, tool } from '../support/sketch';
import { pairToolResults } from './pair-tool-results';
import { runsOf } from './support/messages';
import { answering, isPlainCall, pairingOf } from './support/pairing';

export const oneCallATurn = defineConstraint({
  id: 'one-call-a-turn',
  title: 'Send parallel calls one after another',
  description:
    'For a template that takes one call a message: a past turn with several calls becomes several turns, each followed by its own result.',
  group: 'History',
  find(prompt, { api }) {
    const links = pairingOf(prompt, api).links.filter((link) => isPlainCall(link.call));
    return runsOf(links, (earlier, later) => earlier.at === later.at).flatMap((turn) => {
      // A call cannot be parted from the next one without a result between them. The last result stays where it is.
      const moved = turn.slice(0, -1).flatMap(({ answer }) => answer?.result ?? []);
      if (turn.length === 1 || moved.length < turn.length - 1) return [];
      const message = prompt.messages[turn[0].at] as Message;
      const later = turn.slice(1).map(({ call }) => call);
      const first = { ...message, parts: message.parts.filter((part) => part === turn[0].call || !isPlainCall(part)) };
      const steps = later.flatMap((next, at) => [...answering(api, moved.slice(at, at + 1)), assistant(next)]);
      const replacements: Replacement[] = [[message, first, ...steps], ...moved.map((part): Replacement => [part])];
      return { path: message.path, what: `makes ${turn.length} calls at once`, replacements };
    });
  },
  finding: {
    id: 'parallel-calls-refused',
    title: 'The server takes one tool call a turn',
    description: 'A past turn of the assistant made several calls at once, and the template can write only one.',
    affects: 'Templates of Llama 3.1 to 3.3, and models without parallel calls',
    wording: anyOf(
      /single tool.?calls?|(only|at most|exactly) (supports? )?(one|1) (tool|function).?call/,
      /multiple (tool|function).?calls.{0,30}not (supported|allowed)|not support (multiple|parallel) (tool|function) calls/,
    ),
    because: 'and this server takes one',
    alongside: [pairToolResults.rule],
  },
  examples: {
    'Two calls at once': {
      prompt: [ASK, assistant('Running.', call('a'), call('b')), tool(result('a')), tool(result('b'))],
      refusal: 'Jinja Exception: This model only supports single tool-calls at once!',
      becomes: [ASK, assistant('Running.', call('a')), tool(result('a')), assistant(call('b')), tool(result('b'))],
    },
  },
});
