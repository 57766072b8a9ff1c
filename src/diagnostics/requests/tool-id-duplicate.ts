import { formatPath } from '../../model/json';
import { ASK, calling, toolMessage } from '../../rules/requests/history/examples';
import { repeatedIds } from '../../rules/requests/unique-tool-ids';
import { andMore, defineFault, refusing } from './support/fault';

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
    if (!call) return null;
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
  ],
});
