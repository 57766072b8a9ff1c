import { formatPath } from '../../model/json';
import { ASK, calling, toolMessage } from '../../rules/requests/history/examples';
import { linkTools } from '../../rules/requests/history/tool-links';
import { repeatedIds } from '../../rules/requests/unique-tool-ids';
import { andMore, defineFault, type Found, refusing, type Seen } from './support/fault';

function inReply(seen: Seen): Found | null {
  const blocks = seen.api === 'chat' || seen.api === 'anthropic' ? seen.subject.response?.reply.choices[0].blocks : [];
  const ids = (blocks ?? []).flatMap((block) => (block.kind === 'tool_call' && block.callId ? [block.callId] : []));
  if (!ids.length) return null;
  const earlier = new Set(linkTools(seen).links.map(({ call }) => call.id));
  const id = ids.find((candidate, at) => earlier.has(candidate) || ids.indexOf(candidate) < at);
  return id ? { message: `The reply gives a call the id "${id}", which an earlier call already has.` } : null;
}

const TURN = [calling('run:0'), toolMessage('run:0')];

export const toolIdDuplicate = defineFault({
  id: 'tool-id-duplicate',
  title: 'Two tool calls have the same id',
  description: 'The server counts ids from zero on every turn, or the client repeated a call in the history.',
  affects: 'Anthropic, and agents that keep calls by id',
  apis: ['chat', 'anthropic', 'responses', 'bedrock'],
  wording: /ids? must be unique|duplicate.{0,40}(ids?\b|tool.?call)|id.{0,40}is duplicated/i,
  unprompted: true,
  fix: [{ rule: 'unique-tool-ids' }],
  find(seen) {
    const repeats = repeatedIds(seen);
    const call = repeats[0]?.call;
    if (!call) return inReply(seen);
    const message = `The call at ${formatPath(call.path)} has the id "${call.id}", which an earlier call already has${andMore(repeats)}.`;
    return { path: call.idPath, message };
  },
  examples: [
    {
      title: 'In the history',
      api: 'chat',
      request: { messages: [ASK, ...TURN, ...TURN] },
      reply: refusing('messages.3.content.0: `tool_use` ids must be unique'),
      finds: 'error',
    },
    {
      title: 'In the reply',
      api: 'chat',
      request: { messages: [ASK, ...TURN] },
      reply: { body: { choices: [{ message: calling('run:0'), finish_reason: 'tool_calls' }] } },
      finds: 'info',
      says: 'The reply gives a call',
    },
  ],
});
