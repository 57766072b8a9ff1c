import { z } from 'zod';
import { apiOfUrl } from '../../apis';
import { passingBackIn } from '../../apis/common/requests/passing-back';
import { assistantIndexes } from '../../conversation/similarity';
import { loopStart } from '../../conversation/tool-loop';
import { type Content, isCall } from '../../model/block';
import type { Api } from '../../model/capture';
import { MASK } from '../../model/credentials';
import type { Recall } from '../../model/decoded';
import type { RuleChoice } from '../../model/finding';
import type { Message, Part, Prompt } from '../../model/prompt';
import { upstreamOf } from '../../model/settings';
import { defineRequestRule, MODEL_APIS, type RuleRequest, type Seen } from '../define';
import { exampleUrl } from '../examples/exchange';
import {
  assistant,
  callItem,
  calling,
  GEMINI_CALL,
  geminiTurn,
  REASONING_TEXT,
  reasoningItem,
  recalled,
  runCall,
  SERVER,
  text,
  thinking,
  toolMessage,
  toolUse,
} from '../examples/requests';
import { editPrompt } from './thoughts';

export const RESTORE: RuleChoice = { rule: 'restore-reasoning' };

/** Whether the turn before came from this same server, so that what it sent can be restored. */
export const followsOwnReply = ({ subject, url }: Seen): boolean => subject.previous?.upstream === upstreamOf(url);

export const restoreIfOwn = (seen: Seen): RuleChoice[] => (followsOwnReply(seen) ? [RESTORE] : []);

/**
 * Gemini and chat templates match results to calls by position. So when calls return to their first order, results
 * that were in step with them move too. This gives the messages after the calls, as far as they change.
 */
function resultsInStep(sent: Part[], restored: Part[], later: Message[]): Message[] {
  const calls = sent.filter(isCall);
  const order = restored.filter(isCall).map((call) => calls.findIndex(({ path }) => path === call.path));
  const results = later.flatMap(({ parts }) => parts);
  const inStep = calls.every(({ callId, name }, at) => {
    const result = results[at];
    return result?.kind === 'tool_result' && (result.callId ?? callId) === callId && (result.name ?? name) === name;
  });
  if (!inStep || order.length !== calls.length || order.every((from, to) => from === to)) return [];
  const reordered = <Item>(items: Item[]): Item[] => items.map((item, at) => items[order[at] ?? at] ?? item);
  const [first] = later;
  if (first && first.parts.length >= calls.length) return [{ ...first, parts: reordered(first.parts) }];
  const holders = later.slice(0, calls.length);
  return holders.every(({ parts }) => parts.length === 1) ? reordered(holders) : [];
}

const isMasked = (block: Content): boolean => block.kind === 'reasoning' && block.text.includes(MASK);

function restore(prompt: Prompt, { api, url, body, recall }: RuleRequest, loopOnly: boolean): Prompt {
  const messages = [...prompt.messages];
  const turns = assistantIndexes(messages);
  const start = loopOnly ? loopStart(messages) : -1;
  const [ownApi, upstream] = [apiOfUrl(url) ?? api, upstreamOf(url)];
  // One server's signatures mean nothing to another.
  const own = recall.replies.filter((reply) => reply.api === ownApi && reply.upstream === upstream);
  for (const { turn, blocks } of own) {
    const at = turns[turn] ?? -1;
    const message = messages[at];
    // Where a credential was masked, the record is not what the model wrote and signed.
    if (!message || at < start || blocks.some(isMasked)) continue;
    const parts = passingBackIn(api).restore(blocks, message.parts, body);
    if (parts.length === message.parts.length && parts.every((part, place) => part === message.parts[place])) continue;
    const results = resultsInStep(message.parts, parts, messages.slice(at + 1, at + 1 + parts.length));
    messages.splice(at, 1 + results.length, { ...message, parts }, ...results);
  }
  return { ...prompt, messages };
}

const thought = (source: string, more?: Partial<Content>): Content =>
  ({ kind: 'reasoning', form: 'text', text: 'Use npm.', sources: [source], ...more }) as Content;
const CALL: Content = { kind: 'tool_call', name: 'run', arguments: '{}', callId: 'a', sources: ['tool_calls'] };
const SAID: Content = { kind: 'text', text: 'Running.', sources: ['content'] };
const DETAIL = { type: 'reasoning.text', text: 'Use npm.', signature: 'c2ln', index: 0 };
const CHUNK = { type: 'thinking', thinking: [text('Use npm.')], signature: 'c2ln' };
const COMPACTION = { type: 'compaction', content: 'So far: the tests ran.' };

/** A server that has given this reply before. */
function replied(api: Api, ...blocks: Content[]): { api: Api; url: string; recall: Recall } {
  return { api, url: SERVER + new URL(exampleUrl(api)).pathname, recall: recalled(api, blocks) };
}

/** Not a constraint: it counts turns as the client sent them, and later repairs may drop what it puts back. */
export const restoreReasoning = defineRequestRule({
  id: RESTORE.rule,
  title: 'Restore reasoning from earlier replies',
  description:
    'Puts back the reasoning, signatures and block order that the client dropped or edited, as the same server sent them. It needs those replies to have passed through Midstream.',
  group: 'Reasoning',
  apis: MODEL_APIS,
  recalls: true,
  options: z.object({ loopOnly: z.boolean().default(false).describe('Restore only inside the current tool loop.') }),
  request: (request, { loopOnly }) =>
    request.recall.replies.length > 0 ? editPrompt(request, (prompt) => restore(prompt, request, loopOnly)) : [],
  examples: {
    'Dropped reasoning_content': {
      ...replied('chat', thought('reasoning_content'), CALL),
      request: { messages: [calling('a')] },
      becomes: { messages: [calling('a', { reasoning_content: 'Use npm.' })] },
    },
    'A placeholder in its place': {
      ...replied('chat', thought('reasoning_content'), CALL),
      request: { messages: [calling('a', { reasoning_content: '[omitted]' })] },
      becomes: { messages: [calling('a', { reasoning_content: 'Use npm.' })] },
    },
    "OpenRouter's signed details": {
      ...replied('chat', thought('reasoning_details', { signature: 'c2ln', wire: DETAIL }), CALL),
      request: { messages: [calling('a', { reasoning: 'Use npm.' })] },
      becomes: { messages: [calling('a', { reasoning: 'Use npm.', reasoning_details: [DETAIL] })] },
    },
    "Google's signature on a call": {
      ...replied('chat', { ...CALL, signature: 'c2ln' }),
      request: { messages: [calling('a')] },
      becomes: {
        messages: [
          calling('a', { tool_calls: [{ ...runCall('a'), extra_content: { google: { thought_signature: 'c2ln' } } }] }),
        ],
      },
    },
    'Parallel calls that changed places, with their results': {
      ...replied('chat', CALL, { ...CALL, callId: 'b' }),
      request: {
        messages: [calling('b', { tool_calls: [runCall('b'), runCall('a')] }), toolMessage('b'), toolMessage('a')],
      },
      becomes: {
        messages: [calling('a', { tool_calls: [runCall('a'), runCall('b')] }), toolMessage('a'), toolMessage('b')],
      },
    },
    "Mistral's signed thinking part": {
      ...replied('chat', thought('content', { signature: 'c2ln', wire: CHUNK }), SAID),
      request: { messages: [assistant('Running.')] },
      becomes: { messages: [assistant([CHUNK, text('Running.')])] },
    },
    'A TensorZero thought that came after text': {
      ...replied(
        'chat',
        SAID,
        thought('tensorzero_extra_content', { wire: { type: 'thought', id: '0', text: 'Use npm.' } }),
      ),
      request: { messages: [assistant('Running.')] },
      becomes: {
        messages: [
          assistant('Running.', { tensorzero_extra_content: [{ type: 'thought', text: 'Use npm.', insert_index: 1 }] }),
        ],
      },
    },
    'Thinking that was moved and lost its signature': {
      ...replied('anthropic', thought('thinking', { signature: 'c2ln' }), SAID, CALL),
      request: { messages: [assistant([text('Running.'), thinking(''), toolUse('a')])] },
      becomes: { messages: [assistant([thinking('c2ln'), text('Running.'), toolUse('a')])] },
    },
    'Thinking after a compaction block, which stays first': {
      ...replied('anthropic', thought('thinking', { signature: 'c2ln' }), CALL),
      request: { messages: [assistant([COMPACTION, toolUse('a')])] },
      becomes: { messages: [assistant([COMPACTION, thinking('c2ln'), toolUse('a')])] },
    },
    'A signature on a Gemini call': {
      ...replied('gemini', { ...CALL, signature: 'c2ln' }),
      request: { contents: [geminiTurn('model', GEMINI_CALL)] },
      becomes: { contents: [geminiTurn('model', { ...GEMINI_CALL, thoughtSignature: 'c2ln' })] },
    },
    'A reasoning item that came back empty': {
      ...replied(
        'responses',
        thought('reasoning', { itemId: 'rs_a', wire: reasoningItem({ content: REASONING_TEXT }) }),
        CALL,
      ),
      request: { input: [reasoningItem(), callItem('a')] },
      becomes: { input: [reasoningItem({ content: REASONING_TEXT }), callItem('a')] },
    },
  },
});
