import { z } from 'zod';
import type { Api } from '../../model/capture';
import { asArray, asObject, type Json } from '../../model/json';
import { type Edit, remove, set } from '../../wire/edit';
import { defineRule } from '../rule';
import { childrenOf, type Entry, historyOf, isAssistant, listOf, partsOf } from './history/entries';
import { ASK, assistant, calling, NEXT, text, thinking, toolUse } from './history/examples';
import { isFilled, reasoningFieldsOf } from './history/reasoning';

const options = z.object({
  besideCalls: z
    .boolean()
    .default(false)
    .describe('Also null an empty string beside `tool_calls`, which gateways turn into an empty block.'),
});

const isBlank = (value: Json | undefined): boolean => typeof value === 'string' && !/\S/.test(value);

function isBlankText(part: Json): boolean {
  const { type = 'text', text: words } = asObject(part);
  return type === 'text' && isBlank(words);
}

const removeBlank = (parts: Entry[]): Edit[] =>
  parts.filter(({ value }) => isBlankText(value)).map(({ path }) => remove(path));

function clean(api: Api, message: Entry, besideCalls: boolean): Edit[] {
  const { role, content, tool_calls, function_call, refusal, audio } = message.value;
  // An empty result still answers its call.
  if (role === 'tool' || role === 'function') return [];
  const empty = typeof content === 'string' ? isBlank(content) : asArray(content).every(isBlankText);
  if (!empty) {
    const parts = partsOf(api, message);
    const results = parts.filter(({ value }) => value.type === 'tool_result');
    return removeBlank([...parts, ...results.flatMap((result) => childrenOf(result, 'content'))]);
  }
  const hasMore = isFilled(tool_calls) || function_call || refusal || audio || reasoningFieldsOf(message.value).length;
  if (!hasMore) return [remove(message.path)];
  const stays = content === undefined || content === null || (content === '' && !besideCalls);
  return stays ? [] : [set([...message.path, 'content'], null)];
}

export const dropEmptyContent = defineRule({
  id: 'drop-empty-content',
  title: 'Drop blank text',
  description:
    'Removes text blocks that are empty or only white space, and a message that is left with nothing. Thinking blocks stay as they are.',
  group: 'History',
  apis: ['anthropic', 'chat', 'bedrock'],
  safety: 'safe',
  options,
  request(request, { besideCalls }) {
    const { api, body } = request;
    const history = historyOf(request);
    const last = history.at(-1);
    // Anthropic allows an empty last message from the assistant, as the start of its answer.
    if (api === 'anthropic' && last && isAssistant(last) && !isFilled(last.value.content)) history.pop();
    const edits = history.flatMap((message) => clean(api, message, besideCalls));
    return [...removeBlank(listOf(body, 'system')), ...edits];
  },
  examples: [
    {
      title: 'A blank block between thinking and a call',
      api: 'anthropic',
      request: { messages: [ASK, assistant([thinking('c2ln'), text('\n'), toolUse('a')])] },
      becomes: { request: { messages: [ASK, assistant([thinking('c2ln'), toolUse('a')])] } },
    },
    {
      title: 'An interrupted turn',
      api: 'chat',
      request: { messages: [ASK, assistant(''), NEXT] },
      becomes: { request: { messages: [ASK, NEXT] } },
    },
    {
      title: 'An empty string beside a call',
      api: 'chat',
      options: { besideCalls: true },
      request: { messages: [ASK, calling('a', { content: '' })] },
      becomes: { request: { messages: [ASK, calling('a', { content: null })] } },
    },
  ],
});
