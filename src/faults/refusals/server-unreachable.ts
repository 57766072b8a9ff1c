import { upstreamOf } from '../../model/settings';
import { defineCheck } from '../define';
import { MODEL_APIS } from '../rule';
import { asSentence } from './sentence';

export const serverUnreachable = defineCheck({
  id: 'server-unreachable',
  title: 'The server gave no reply',
  description:
    'The server is not running, cannot be reached, or closed the connection before it said anything. It has not judged the request.',
  affects: 'Every request to this server',
  apis: [...MODEL_APIS, 'http'],
  unrepairable: true,
  run({ capture: { outcome, response, request, failure } }) {
    if (outcome !== 'upstream-failed' || response) return [];
    const server = upstreamOf(request.url) || 'the server';
    // The proxy's own account already says whom it could not reach.
    const words = failure?.includes(server) ? failure : `No reply came from ${server}${failure ? `: ${failure}` : ''}`;
    return [{ severity: 'error', message: asSentence(words) }];
  },
  examples: {
    'A failure that names the server': {
      capture: { outcome: 'upstream-failed', failure: 'Midstream got no reply from 127.0.0.1:9000' },
      finds: 'error',
      says: 'Midstream got no reply from 127.0.0.1:9000.',
    },
    'A server that is not running': {
      capture: { outcome: 'upstream-failed', failure: 'the connection was refused' },
      finds: 'error',
      says: 'No reply came from 127.0.0.1:9000: the connection was refused.',
    },
  },
});
