import { editRequest, readPrompt } from '../../apis';
import { passingBackIn } from '../../apis/common/requests/passing-back';
import { thinkingMode, thinkingOff } from '../../apis/common/requests/thinking-settings';
import { loopStart } from '../../conversation/tool-loop';
import { isReasoning } from '../../model/block';
import type { Api } from '../../model/capture';
import { formatPath } from '../../model/json';
import type { Message, Prompt } from '../../model/prompt';
import { remove } from '../../wire/edit';
import {
  breachesOf,
  choiceOf,
  defineConstraint,
  defineRequestRule,
  type Found,
  needed,
  type Rule,
  replacing,
  type Seen,
} from '../define';
import { ASK, assistant, thinking, toolResult, toolUse, user } from '../examples/requests';
import { placeNamedIn } from '../refusals';
import { withReplacements } from '../support/replace';
import * as sketch from '../support/sketch';
import { followsOwnReply, RESTORE } from './restore-reasoning';
import { sealsRefused } from './seals';
import { dropUnsignedThinking, unverifying, verifiedThoughts } from './unsigned-thinking';

const NOT_FIRST = 'does not begin with its thinking block';

/** A block that we do not know, such as a compaction, may stand ahead of the thinking. */
const opensWell = ({ parts: [first] }: Message): boolean => first?.kind === 'reasoning' || first?.kind === 'other';

/** The message that opened the current tool loop, if it does not begin with thinking. */
function unthinkingOpener({ messages }: Prompt, api: Api): Message | undefined {
  const loop = messages.slice(loopStart(messages) + 1).filter(({ role }) => role === 'assistant');
  const [opener] = loop;
  // The server reads nothing from before a compaction.
  if (!opener || loop.some(({ parts }) => parts[0]?.kind === 'other')) return undefined;
  const thinks = passingBackIn(api).fielded
    ? opener.parts.some((part) => isReasoning(part) && part.wire)
    : opensWell(opener);
  return thinks ? undefined : opener;
}

const SIGNED = sketch.thought('Use npm.', { signature: 'c2ln' });
const THINKS_LAST = [sketch.ASK, sketch.assistant('Running.', SIGNED)];
const BUDGET = { reasons: true, reasoningBudget: 2000 };

export const leadWithThinking = defineConstraint({
  id: 'lead-with-thinking',
  title: 'Put thinking first in its message',
  description:
    'With a thinking budget, Claude always thinks first, and wants its blocks back in that order. This moves the thinking of a message that begins with text or a call to its front.',
  group: 'Reasoning',
  apis: ['anthropic', 'bedrock'],
  find: ({ messages }, { body }) =>
    (thinkingMode(body) === 'enabled' ? messages : [])
      .filter((message) => !opensWell(message) && message.parts.some(isReasoning))
      .map((message) => {
        const parts = [...message.parts.filter(isReasoning), ...message.parts.filter((part) => !isReasoning(part))];
        return replacing(NOT_FIRST, message, { ...message, parts });
      }),
  examples: {
    'The client stores thinking last': {
      prompt: { generation: BUDGET, messages: THINKS_LAST },
      becomes: { generation: BUDGET, messages: [sketch.ASK, sketch.assistant(SIGNED, 'Running.')] },
    },
    'Adaptive thinking, which may come after text': {
      api: 'anthropic',
      prompt: { generation: { reasons: true }, messages: THINKS_LAST },
    },
  },
});

function findLostThinking(seen: Seen, disable: Rule): Found | null {
  const { prompt, api, said, body } = seen;
  const opener = unthinkingOpener(prompt, api);
  const [moved] = breachesOf(seen, leadWithThinking.rule);
  const named = (moved?.path ?? placeNamedIn(said, body))?.[1];
  const turns = prompt.messages.filter(({ role }) => role === 'assistant');
  const turn = opener ?? turns.find(({ path }) => path[1] === named) ?? turns.at(-1);
  const thinks = passingBackIn(api).fielded || thinkingMode(body) || /modified/.test(said);
  // A model may think unasked, and then its own reply shows what is missing.
  const thoughtUnasked = opener && (opener.parts.some(isReasoning) || followsOwnReply(seen));
  if (!turn || !(thinks || thoughtUnasked)) return null;
  const flaw = opener || moved ? NOT_FIRST : 'does not have its thinking blocks as the server sent them';
  const mend = needed(seen, leadWithThinking.rule, disable);
  // Edited blocks that were never recorded can only go.
  const lost = mend.length > 0 || followsOwnReply(seen) ? [] : verifiedThoughts([turn], api);
  const drop = [choiceOf([dropUnsignedThinking.rule, sealsRefused(lost)]), choiceOf(disable)];
  const message = `The assistant message at ${formatPath(turn.path)} ${flaw}.`;
  return { path: turn.path, message, fix: [RESTORE, ...(lost.length > 0 ? drop : mend)] };
}

const ENABLED = { type: 'enabled', budget_tokens: 2000 };
const RESULT = user([toolResult('a')]);
const STEP = [assistant([toolUse('a')]), RESULT];
const THOUGHT_STEP = [assistant([thinking('c2ln'), toolUse('a')]), RESULT];
const COMPACTED = assistant([{ type: 'compaction', content: 'So far.' }, thinking('c2ln'), toolUse('a')]);

export const disableLostThinking = defineRequestRule({
  id: 'disable-lost-thinking',
  title: 'Turn thinking off in a tool loop that lost it',
  description:
    'With a thinking budget, Claude refuses a tool loop that does not open with its signed thinking. Where that cannot be restored, this turns thinking off until the user speaks again.',
  group: 'Reasoning',
  apis: ['anthropic', 'chat', 'bedrock'],
  safety: 'lossy',
  what: 'asks for thinking in a tool loop that opens without any',
  request(request) {
    const { api, body } = request;
    // LiteLLM and OpenRouter turn these into a budget.
    const efforts = ['reasoning_effort', 'reasoning'].filter((field) => body[field] && body[field] !== 'none');
    if (thinkingMode(body) !== 'enabled' && efforts.length === 0) return [];
    const prompt = readPrompt(api, body, request.url);
    const opener = prompt && unthinkingOpener(prompt, api);
    if (!opener) return [];
    // With thinking off, Claude refuses any in the loop.
    const thoughts = verifiedThoughts(prompt.messages.slice(prompt.messages.indexOf(opener)), api);
    const dropped = thoughts.map((part) => unverifying(part, api));
    const history = editRequest(request, prompt, withReplacements(prompt, dropped));
    return [...thinkingOff(body), ...efforts.map((field) => remove([field])), ...history];
  },
  finding: {
    id: 'thinking-block-lost',
    title: 'Thinking in a tool loop was dropped or edited',
    description: 'Inside a tool loop, Claude wants its thinking blocks back first, in order and unchanged.',
    affects: 'Anthropic, also through LiteLLM',
    wording:
      /Expected `?thinking`? or `?redacted_thinking|must start with a thinking block|first block must be `?thinking|thinking`? blocks.{0,60}cannot be modified/i,
    find: findLostThinking,
    examples: {
      'Thinking that the client shortened': {
        previous: {
          request: { messages: [ASK] },
          reply: {
            body: assistant([{ ...thinking('c2ln'), thinking: 'Use npm.\n' }, toolUse('a')], { type: 'message' }),
          },
        },
        request: { messages: [ASK, ...THOUGHT_STEP] },
        refusal: '`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.',
        repaired: { messages: [ASK, { content: [{ thinking: 'Use npm.\n' }, toolUse('a')] }, {}] },
      },
    },
  },
  examples: {
    'Only a later step has its thinking': {
      request: { thinking: ENABLED, messages: [ASK, ...STEP, ...THOUGHT_STEP] },
      becomes: { messages: [ASK, ...STEP, ...STEP] },
      refusal: 'messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`.',
      says: NOT_FIRST,
    },
    'A call with its thinking': { request: { thinking: ENABLED, messages: [ASK, ...THOUGHT_STEP] } },
    'Thinking after a compaction': { request: { thinking: ENABLED, messages: [ASK, COMPACTED, RESULT] } },
  },
});
