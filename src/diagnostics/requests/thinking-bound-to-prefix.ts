import { formatPath } from '../../model/json';
import { ASK, assistant, NEXT, text, thinking } from '../../rules/requests/history/examples';
import { placeNamedIn } from '../refusals';
import { defineFault, needed, refusing } from './support/fault';

export const thinkingBoundToPrefix = defineFault({
  id: 'thinking-bound-to-prefix',
  title: 'The prompt before a thinking block has changed',
  description:
    'The server binds each thinking block to the system prompt, tools and messages before it. The client changed one of them, or a request rule was switched in mid-conversation.',
  affects: 'The newest Claude models',
  apis: ['anthropic'],
  wording: /bound to a different conversation|prefix_mismatch_behavior`? to/,
  find(seen) {
    const path = placeNamedIn(seen.said, seen.body);
    const rules = seen.subject.capture.changes.filter(({ leg }) => leg === 'request').map(({ rule }) => rule);
    const hint = rules.length ? ` These rules changed the request: ${rules.join(', ')}.` : '';
    const block = path ? `The thinking block at ${formatPath(path)}` : 'A thinking block';
    const message = `${block} was made under another system prompt, tool list or history.${hint}`;
    return { path, message, fix: needed(seen, 'drop-unbound-thinking') };
  },
  examples: [
    {
      title: 'A changed system prompt',
      api: 'anthropic',
      request: { system: 'Use spaces.', messages: [ASK, assistant([thinking('c2ln'), text('Done')]), NEXT] },
      reply: refusing(
        'messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.',
      ),
      finds: 'error',
      says: 'messages[1].content[0]',
    },
  ],
});
