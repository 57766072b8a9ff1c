import { z } from 'zod';
import { featuresOf } from '../../apis/features';
import { formatPath } from '../../model/json';
import { takeUntil } from '../../model/lists';
import type { Message, Part, Prompt } from '../../model/prompt';
import { anyOf, type Breach, type Context, defineConstraint } from '../define';
import { ASK, assistant, call, NEXT, result, tool } from '../support/sketch';
import { speakerOf } from './support/messages';
import { answering, isPlainCall, isReference, NO_CALL, type PairedCall, pairingOf } from './support/pairing';

const options = z.object({
  late: z.boolean().default(true).describe('In Responses, also move a result that comes after the user has spoken.'),
});
type Options = z.infer<typeof options>;

const standIn = ({ callId, name, style }: PairedCall['call']): Part => ({
  ...result('', { name, text: '[no result was recorded]', isError: true }),
  type: style === 'freeform' ? 'custom_tool_call_output' : 'tool_result',
  callId,
});

/** For each message, the last one in which the results of its calls may stand. */
function reaches(messages: Message[], { api, body }: Context<Options>): number[] {
  const { resultsInUserTurn, resultsByName, runningCalls } = featuresOf(api);
  // Gemini's clients keep each chunk of a streamed turn as a message.
  const ofOneTurn = resultsByName ? ['assistant'] : [];
  const ofResults = runningCalls ? ['tool', 'assistant', null] : ['tool'];
  const between: unknown[] = resultsInUserTurn ? ofOneTurn : ofResults;
  const last = messages.map((_, at) => (resultsInUserTurn ? at + 1 : at));
  for (let at = messages.length - 2; at >= 0; at--) {
    if (between.includes(speakerOf(messages[at + 1] as Message, body))) last[at] = last[at + 1] as number;
  }
  return last;
}

function unanswered(prompt: Prompt, context: Context<Options>): PairedCall[] {
  const { messages } = prompt;
  const { resultsInUserTurn, resultsByName, runningCalls } = featuresOf(context.api);
  const links = pairingOf(prompt, context.api).links.filter(({ call }) => isPlainCall(call) && !call.async);
  if (links.length === 0) return [];
  const reach = reaches(messages, context);
  const referred = messages.findLastIndex(({ parts }) => parts.some(isReference));
  const fromWords = ({ parts }: Message): Part[] =>
    parts.slice(takeUntil(parts, ({ kind }) => kind !== 'tool_result').length);
  const behindWords = new Set(resultsInUserTurn && !resultsByName ? messages.flatMap(fromWords) : []);
  return links.filter(({ call, at, answer }) => {
    if (!answer) return at > referred && (call.callId !== undefined || resultsByName);
    if (answer.at > (reach[at] as number)) return context.options.late || !runningCalls;
    return behindWords.has(answer.result);
  });
}

function repair(prompt: Prompt, faulty: (Breach & { link: PairedCall })[], { api, body }: Context<Options>): Prompt {
  const { resultsInUserTurn, resultsByName } = featuresOf(api);
  // Where one message has all the results of a turn, they are gathered anew, in the order of their calls.
  const callers = new Set(faulty.map(({ link }) => link.at));
  const links = resultsInUserTurn
    ? pairingOf(prompt, api).links.filter(({ call, at }) => callers.has(at) && isPlainCall(call))
    : faulty.map(({ link }) => link);
  const moved = new Set<Part | undefined>(links.map(({ answer }) => answer?.result));
  const answers = new Map([...callers].map((at): [number, Part[]] => [at, []]));
  for (const { call, at, answer } of links) answers.get(at)?.push(answer?.result ?? standIn(call));

  const messages: Message[] = [];
  let due: Part[] = [];
  for (const [at, message] of prompt.messages.entries()) {
    // Gemini counts the parts of the turn that answers, so there results do not join the user's words.
    const isHost =
      resultsInUserTurn &&
      speakerOf(message, body) === 'user' &&
      (!resultsByName || message.parts.some(({ kind }) => kind === 'tool_result'));
    const lead = isHost ? due.splice(0) : [];
    if (message.role !== 'tool') messages.push(...answering(api, due.splice(0)));
    const parts = lead.concat(message.parts.filter((part) => !moved.has(part)));
    if (lead.length === 0 && parts.length === message.parts.length) messages.push(message);
    else if (parts.length > 0) messages.push({ ...message, parts });
    due = answers.get(at) ?? due;
  }
  return { ...prompt, messages: messages.concat(answering(api, due)) };
}

export const pairToolResults = defineConstraint({
  id: 'pair-tool-results',
  title: 'Give every tool call its result',
  description:
    'Moves a result that stands further on directly behind its call. A call with no result, as after an interrupt, gets one that says so. An async call is left to run.',
  group: 'History',
  options,
  find: (prompt, context) =>
    unanswered(prompt, context).map((link) => {
      const flaw = link.answer
        ? `whose result is not directly behind it, but at ${formatPath(link.answer.result.path)}`
        : 'that has no result';
      return { link, path: link.call.path, what: `is a call to ${link.call.name} ${flaw}` };
    }),
  repair,
  finding: {
    id: 'tool-call-without-result',
    title: 'A tool call has no result behind it',
    description:
      'After an interrupt or a compaction, the history holds a call whose result is missing or stands further on. The fault stays in the history, so every later turn fails too.',
    affects: 'Anthropic, OpenAI, Gemini and most hosted APIs',
    wording: anyOf(
      /without `?tool_result|followed by tool messages|did not have response|No tool output found|Expected toolResult/,
      /number of function (response parts|calls and responses)|tool_result.{0,40}(beginning|immediately)/,
      /missing.{0,20}tool.{0,10}(result|response|output)|tool.?results?.{0,10} (is |are )?missing/,
      NO_CALL,
    ),
    unprompted: true,
    local: true,
    options: ({ said, api }) => (said || !featuresOf(api).runningCalls ? {} : { late: false }),
  },
  examples: {
    'One of two calls was interrupted': {
      prompt: [ASK, assistant(call('a'), call('b')), tool(result('a')), assistant('Stopped.'), NEXT],
      refusal: 'messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: b.',
      says: 'is a call to run that has no result',
      becomes: [
        ASK,
        assistant(call('a'), call('b')),
        tool(result('a')),
        tool(standIn(call('b'))),
        assistant('Stopped.'),
        NEXT,
      ],
    },
    'A result behind a user message': {
      prompt: [ASK, assistant(call('a')), NEXT, assistant('Soon.'), tool(result('a'))],
      becomes: [ASK, assistant(call('a')), tool(result('a')), NEXT, assistant('Soon.')],
      apis: ['chat', 'responses', 'anthropic', 'ollama', 'bedrock'],
    },
    'A call that is still running': {
      api: 'responses',
      request: { input: [{ type: 'function_call', call_id: 'a', name: 'run', arguments: '{}', async: true }] },
    },
  },
});
