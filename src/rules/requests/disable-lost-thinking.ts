import { asObject } from '../../model/json';
import { remove } from '../../wire/edit';
import { defineRule } from '../rule';
import { type Entry, historyOf, isAssistant, partsOf, type RequestBody } from './history/entries';
import { ASK, assistant, thinking, toolResult, toolUse, user } from './history/examples';
import { isFilled, isThinking, loopStart, thinkingOf, thinkingOff } from './history/reasoning';

/** The message that opened the current tool loop, if it does not begin with thinking. */
export function unthinkingOpener(request: RequestBody): Entry | undefined {
  const start = loopStart(request);
  const opener = historyOf(request).find((message) => message.at > start && isAssistant(message));
  if (!opener) return undefined;
  if (request.api === 'chat') {
    const thought = thinkingOf('chat', opener).length || isFilled(opener.value.reasoning_details);
    return thought ? undefined : opener;
  }
  const [first] = partsOf(request.api, opener);
  return first && isThinking(first) ? undefined : opener;
}

const ENABLED = { type: 'enabled', budget_tokens: 2000 };
const RESULT = user([toolResult('a')]);

export const disableLostThinking = defineRule({
  id: 'disable-lost-thinking',
  title: 'Turn thinking off in a tool loop that lost it',
  description:
    'With a thinking budget, Claude refuses a tool loop that does not open with its signed thinking. Where that cannot be restored, this turns thinking off until the user speaks again.',
  group: 'Reasoning',
  apis: ['anthropic', 'chat'],
  safety: 'lossy',
  request(request) {
    const { body } = request;
    // LiteLLM turns an effort into a budget.
    const effort = body.reasoning_effort === undefined ? [] : [remove(['reasoning_effort'])];
    const budgeted = asObject(body.thinking).type === 'enabled' || effort.length > 0;
    return budgeted && unthinkingOpener(request) ? [...thinkingOff(body), ...effort] : [];
  },
  examples: [
    {
      title: 'A call without its thinking',
      api: 'anthropic',
      request: { thinking: ENABLED, messages: [ASK, assistant([toolUse('a')]), RESULT] },
      becomes: { request: { messages: [ASK, assistant([toolUse('a')]), RESULT] } },
    },
    {
      title: 'A call with its thinking',
      api: 'anthropic',
      request: { thinking: ENABLED, messages: [ASK, assistant([thinking('c2ln'), toolUse('a')]), RESULT] },
      becomes: {},
    },
  ],
});
