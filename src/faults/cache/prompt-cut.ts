import { sizeOf, totalOf } from '../../conversation/context-size';
import { sendsOnlyNews } from '../../conversation/sent-back';
import { leastTokensOf } from '../../conversation/tokens';
import { loopStart } from '../../conversation/tool-loop';
import { isReasoning, type Reply } from '../../model/block';
import type { Subject } from '../../model/decoded';
import { asObject, type JsonObject } from '../../model/json';
import type { Prompt } from '../../model/prompt';
import { upstreamOf } from '../../model/settings';
import type { CheckExample } from '../check';
import { defineCheck } from '../define';
import { wasAccepted } from '../refusals';
import { cacheBreakOf } from './cache-prefix-broken';

/** Below any real context size. A smaller count is a placeholder, or leaves out the cached tokens. */
const LEAST_CONTEXT = 256;
/** Tokenizers give 3 to 5 characters a token, so a prompt with fewer than this needs no closer look. */
const CHARACTERS_PER_TOKEN = 4.5;
/** For tokenizers that join common words. */
const MARGIN = 0.9;
/** A prompt that grew by this many tokens must have grown in the server's count. */
const CLEAR_GROWTH = 200;

const count = (value: number): string => value.toLocaleString('en-US');

function tooFewTokens({ request }: Subject, prompt: Prompt, input: number): string | null {
  if (totalOf(sizeOf(prompt)) <= input * CHARACTERS_PER_TOKEN) return null;
  const least = leastTokensOf(prompt, request.json);
  if (input >= least * MARGIN) return null;
  return `The prompt takes at least ${count(least)} tokens, yet the server counted only ${count(input)}.`;
}

function stoppedGrowing(subject: Subject, prompt: Prompt, input: number): string | null {
  const { previous, request } = subject;
  const before = previous?.reply.usage?.input;
  if (!previous || !before || input > before || ranTools(previous.reply) || sendsOnlyNews(prompt)) return null;
  if (previous.upstream !== upstreamOf(subject.capture.request.url) || cacheBreakOf(subject)) return null;
  const growth = leastTokensOf(prompt, request.json) - leastTokensOf(previous.prompt, request.json);
  // Once the user has spoken, a server may drop the reasoning before that, which also shrinks the count.
  const endsLoop = loopStart(prompt.messages) >= previous.prompt.messages.length;
  if (growth < CLEAR_GROWTH || sendsOnlyNews(previous.prompt) || (endsLoop && hasReasoning(previous.prompt)))
    return null;
  return `The prompt grew by at least ${count(growth)} tokens, yet the server's count went from ${count(before)} to ${count(input)}.`;
}

const hasReasoning = ({ messages }: Prompt): boolean => messages.some(({ parts }) => parts.some(isReasoning));

/** The count of such a reply adds up every run of the model. */
const ranTools = ({ choices, usage }: Reply): boolean =>
  usage?.passes !== undefined ||
  choices[0].blocks.some((block) => block.kind === 'tool_call' && block.style === 'server');

/** Ollama fills its context to the last token, and its sizes are powers of two. */
function fillsContext({ capture }: Subject, prompt: Prompt, input: number): string | null {
  const size = asObject(prompt.parameters.options).num_ctx;
  const isRound = input >= 2048 && Number.isInteger(Math.log2(input)) && capture.request.url.startsWith('http:');
  const isLonger = totalOf(sizeOf(prompt)) > input * CHARACTERS_PER_TOKEN;
  return input === size || (isRound && isLonger)
    ? `The server counted exactly ${count(input)} tokens, which is the size of a context.`
    : null;
}

function longPrompt(tokens: number, fields: JsonObject = {}): Pick<CheckExample, 'api' | 'request' | 'reply'> {
  const content = 'The quick brown fox jumps over the lazy dog. '.repeat(600);
  const message = { role: 'assistant', content: 'A fox.' };
  return {
    api: 'ollama',
    request: { model: 'm', stream: false, messages: [{ role: 'user', content }], ...fields },
    reply: { body: { message, done: true, done_reason: 'stop', prompt_eval_count: tokens } },
  };
}

export const promptCut = defineCheck({
  id: 'prompt-cut',
  title: 'The server cut the prompt without saying so',
  description: 'The server reported far fewer prompt tokens than the request holds, and answered as if all were well.',
  affects: 'The model, which never saw part of the prompt, and agents that wait for an error before they compact.',
  apis: ['chat', 'responses', 'anthropic', 'ollama'],
  unrepairable: true,
  run(subject) {
    const { prompt } = subject.request;
    const input = subject.response?.reply.usage?.input;
    if (!prompt || !input || input < LEAST_CONTEXT || !wasAccepted(subject)) return [];
    // With these, the client asked the server to shorten the history.
    const { truncation, context_management: management } = prompt.parameters;
    if (truncation === 'auto' || /clear_tool_uses|compact/.test(JSON.stringify(management) ?? '')) return [];
    const evidence =
      tooFewTokens(subject, prompt, input) ??
      stoppedGrowing(subject, prompt, input) ??
      fillsContext(subject, prompt, input);
    if (!evidence) return [];
    const advice = 'Raise its context size (in Ollama, `OLLAMA_CONTEXT_LENGTH` or `num_ctx`).';
    return [{ severity: 'warning', message: `${evidence} It has probably cut the prompt to fit. ${advice}` }];
  },
  examples: {
    'Ollama keeps what fits in its context': {
      ...longPrompt(2048),
      finds: 'warning',
      says: 'at least 6,000 tokens, yet the server counted only 2,048',
    },
    'Ollama drops the oldest messages, and the rest nearly has a token a word': {
      ...longPrompt(5000),
      finds: 'warning',
    },
    'The count is the size that the request set': {
      ...longPrompt(6100, { options: { num_ctx: 6100 } }),
      finds: 'warning',
    },
    'The whole prompt is counted': longPrompt(6010),
    'The client allowed truncation': longPrompt(2048, { truncation: 'auto' }),
  },
});
