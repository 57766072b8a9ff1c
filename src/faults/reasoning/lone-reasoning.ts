import { z } from 'zod';
import { isCall, isReasoning, wordsOf } from '../../model/block';
import { formatPath } from '../../model/json';
import type { Message, Part } from '../../model/prompt';
import {
  type Breach,
  breachesOf,
  choiceOf,
  defineConstraint,
  defineRequestCheck,
  type Repair,
  replacing,
} from '../define';
import { ASK, assistant, call, result, thought, tool } from '../support/sketch';

const BESIDE_A_CALL = 'has content and reasoning beside a tool call';

const isBlank = (part: Part): boolean => part.kind === 'text' && !part.text.trim();
const isPlain = (part: Part): boolean => isReasoning(part) && part.text !== '' && !part.wire;
const isLone = ({ parts }: Message): boolean =>
  parts.some(isReasoning) && parts.every((part) => isReasoning(part) || isBlank(part));
const isCrowded = ({ parts }: Message): boolean =>
  parts.some(isPlain) && parts.some(isCall) && parts.some(({ kind }) => kind === 'text');

/** Plain reasoning has one field, so these parts become one thought, in the place of the first that is plain. */
function joined(parts: Part[], joins: (part: Part) => boolean): Part[] {
  const first = parts.find(isPlain);
  if (!first) return parts;
  const text = [...new Set(parts.filter(joins).map(wordsOf))].join('\n\n');
  return parts.flatMap((part) => (part === first ? { ...first, text } : joins(part) ? [] : part));
}

function attaching(lone: Message[], next: Message): Breach[] {
  const thoughts = lone.flatMap(({ parts }) => parts.filter(isReasoning));
  const whole = { ...next, parts: joined([...thoughts, ...next.parts], isPlain), absorbed: lone };
  const what = 'has reasoning and nothing else';
  return lone.map((message) => ({ path: message.path, what, replacements: [[message], [next, whole]] }));
}

const CROWDED = [ASK, assistant(thought('Use npm.'), 'Running.', call('a')), tool(result('a'))];

export const attachLoneReasoning = defineConstraint({
  id: 'attach-lone-reasoning',
  title: 'Attach lone reasoning to the next message',
  description:
    'An assistant message with only reasoning joins the assistant message after it. llama.cpp refuses a message with neither content nor calls.',
  group: 'Reasoning',
  apis: ['chat', 'ollama'],
  options: z.object({
    foldContent: z
      .boolean()
      .default(false)
      .describe('On a tool call, move the content into the reasoning. gpt-oss templates refuse the two together.'),
  }),
  find({ messages }, { options: { foldContent } }) {
    const breaches: Breach[] = [];
    const lone: Message[] = [];
    for (const [at, message] of messages.entries()) {
      if (message.role !== 'assistant') continue;
      if (messages[at + 1]?.role === 'assistant' && isLone(message)) lone.push(message);
      else if (lone.length > 0) breaches.push(...attaching(lone.splice(0), message));
      else if (foldContent && isCrowded(message)) {
        const parts = joined(message.parts, (part) => isPlain(part) || part.kind === 'text');
        breaches.push(replacing(BESIDE_A_CALL, message, { ...message, parts }));
      }
    }
    return breaches;
  },
  finding: {
    id: 'lone-reasoning-message',
    title: 'An assistant message has only reasoning',
    description: 'The client split one reply into a message with the reasoning and another with the text or the call.',
    affects: 'llama.cpp, DeepSeek and Kimi',
    wording:
      /content'? or '?tool_calls|must not be empty|content type: <nil>|2 or more assistant messages|(successive|consecutive).{0,20}assistant/i,
    because: 'which belongs on the message after it',
    unprompted: true,
    local: true,
  },
  examples: {
    'Reasoning, then the call it led to': {
      prompt: [ASK, assistant(thought('Use npm.')), assistant(call('a'))],
      becomes: [ASK, assistant(thought('Use npm.'), call('a'))],
      refusal: "Assistant message must contain either 'content' or 'tool_calls'!",
    },
    'Content beside reasoning on a call, for gpt-oss': {
      options: { foldContent: true },
      prompt: CROWDED,
      becomes: [ASK, assistant(thought('Use npm.\n\nRunning.'), call('a')), tool(result('a'))],
    },
  },
});

const FOLD: Repair = [attachLoneReasoning.rule, { foldContent: true }];

export const contentBesideReasoning = defineRequestCheck({
  id: 'content-beside-reasoning',
  title: 'A tool call has both content and reasoning',
  description: "The model's template has one place for what comes before a call, and raises an error when given two.",
  affects: 'gpt-oss templates',
  apis: attachLoneReasoning.rule.apis,
  wording: /both content and (thinking|reasoning)/i,
  find(seen) {
    const path = breachesOf(seen, FOLD).find(({ what }) => what === BESIDE_A_CALL)?.path;
    if (!path) return null;
    const message = `${formatPath(path)} ${BESIDE_A_CALL}, and the template takes only one.`;
    return { path, message, fix: [choiceOf(FOLD)] };
  },
  examples: {
    'Words before a call': {
      prompt: CROWDED,
      refusal: 'Cannot pass both content and thinking in an assistant message with tool calls!',
    },
  },
});
