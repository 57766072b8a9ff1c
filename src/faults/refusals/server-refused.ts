import { ALL_APIS } from '../../model/apis';
import type { Subject } from '../../model/decoded';
import { upstreamOf } from '../../model/settings';
import type { Report } from '../check';
import { defineCheck } from '../define';
import { refusing } from '../examples/replies';
import { ASK } from '../examples/requests';
import { refusalOf } from './refusal';
import { asSentence, summarise } from './sentence';

const VERDICTS = new Map([
  [401, 'did not accept the credentials'],
  [403, 'denied access'],
  [404, 'does not know this path or model'],
  [413, 'found the request too large'],
  [429, 'is limiting the rate or the quota'],
]);

function verdictOf(status: number): string {
  if (status < 400) return 'reported an error';
  return VERDICTS.get(status) ?? (status < 500 ? 'refused the request' : 'failed');
}

function run(subject: Subject): Report[] {
  const { capture } = subject;
  const refusal = refusalOf(subject);
  if (refusal) {
    const { sentence, path } = summarise(refusal, subject);
    const message = asSentence(
      `The server ${verdictOf(refusal.status)} (${refusal.status})${sentence && `: ${sentence}`}`,
    );
    return [{ severity: 'error', message, place: path && { leg: 'request', path } }];
  }
  if (capture.outcome !== 'upstream-failed' || !capture.response) return [];
  const what = `The connection to ${upstreamOf(capture.request.url) || 'the server'} broke during the reply`;
  return [{ severity: 'error', message: asSentence(capture.failure ? `${what}: ${capture.failure}` : what) }];
}

const VALIDATION = [
  { type: 'string_type', loc: ['body', 'input', 'str'], msg: 'Input should be a valid string' },
  { type: 'literal_error', loc: ['body', 'input', 'list', 0, 'Message', 'type'], msg: "Input should be 'message'" },
  { type: 'missing', loc: ['body', 'input', 'list', 0, 'Message', 'content'], msg: 'Field required' },
  { type: 'missing', loc: ['body', 'input', 'list', 0, 'Search', 'action'], msg: 'Field required' },
];

export const serverRefused = defineCheck({
  id: 'server-refused',
  title: 'The exchange failed',
  description:
    'What the server or the connection reported, in one sentence. It is shown when no other finding names the cause.',
  affects: 'This exchange',
  apis: ALL_APIS,
  run,
  unrepairable: true,
  examples: {
    'An error that gives a tool by its number': {
      api: 'anthropic',
      request: { messages: [ASK], tools: [{ name: 'read' }, { name: 'run' }] },
      reply: refusing('tools.1.custom.description: this account may not use it', 403),
      finds: 'error',
      says: '(tool "run")',
    },
    "A validation error in the server's own terms": {
      request: { messages: [ASK] },
      refusal: '1 validation error for Turn\nspeaker\n  Nobody by that name [type=value_error]',
      says: 'speaker: Nobody by that name',
    },
    'A list of validation errors': {
      api: 'responses',
      request: { input: [{ type: 'message_v9' }] },
      reply: { status: 503, body: { detail: VALIDATION } },
      finds: 'error',
      says: 'input[0].action: Field required, the likeliest of 4 validation errors.',
    },
  },
});
