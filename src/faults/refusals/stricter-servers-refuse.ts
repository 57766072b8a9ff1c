import type { Subject } from '../../model/decoded';
import type { Severity } from '../../model/finding';
import type { Report } from '../check';
import { defineCheck, type Found } from '../define';
import { seenOf } from '../define/request-check';
import { completion, refusing } from '../examples/replies';
import { ASK, assistant, calling, developer, GEMINI_ASK, NEXT, runCall, toolMessage } from '../examples/requests';
import { identifyServer } from '../identify-server';
import { isLossy } from '../rules';
import { COMMON_RISKS } from './common-risks';
import { guessesOf, isLikely } from './guesses';
import { refusalOf } from './refusal';
import type { Risk } from './risk';

const MOST_IN_RESERVE = 3;

function report({ message, path, fix, risk }: Found & { risk: Risk }, severity: Severity, verdict: string): Report {
  const place = path && { leg: 'request' as const, path };
  return { severity, message: `${message} ${verdict}.`, affects: risk.refusedBy, place, fix };
}

/** `fix` applies every fix at once, so a guess has none while a milder or a likelier one is left. */
function suspected(subject: Subject): Report[] {
  const guesses = guessesOf(subject);
  const isAsMild = ({ fix }: Found): boolean => isLossy(fix) === isLossy(guesses[0]?.fix);
  const foremost = guesses.filter((guess, at) => at === 0 || (isLikely(guess) && isAsMild(guess)));
  const reserve = guesses.filter((guess) => !foremost.includes(guess) && guess.risk.odds !== 'remote');
  return [
    ...foremost.map((guess) => report(guess, 'warning', 'That may be what this server refused')),
    ...reserve
      .slice(0, MOST_IN_RESERVE)
      .map((guess) => report({ ...guess, fix: undefined }, 'warning', 'That is another possible cause')),
  ];
}

const request = { messages: [developer('Use tabs.'), ASK] };
const TWO_CALLS = calling('a', { tool_calls: [runCall('a'), runCall('b')] });
const answer = { body: completion({ content: 'Done' }) };

export const stricterServersRefuse = defineCheck({
  id: 'stricter-servers-refuse',
  title: 'The request has something that stricter servers refuse',
  description:
    'A likely cause, when the server refuses in words that no other check knows, or gives no reason. What its words are about or ' +
    'point at comes first, and what it took in the turn before is left out. When an unknown server accepts, the commonest ' +
    'causes are mentioned once a conversation. It gives way to a finding that names the cause.',
  affects: 'Stricter servers',
  apis: ['chat', 'responses', 'anthropic', 'gemini'],
  run(subject) {
    const { capture, previous } = subject;
    if (refusalOf(subject)) return suspected(subject);
    const isNews = capture.response && !capture.forwarded && !previous && !identifyServer(subject);
    const seen = isNews && seenOf(subject, '');
    return COMMON_RISKS.flatMap((risk) => {
      const found = seen && risk.find(seen);
      return found ? report({ ...found, risk }, 'info', 'This server took it, but others do not') : [];
    });
  },
  examples: {
    'A refusal in unknown words': {
      request,
      refusal: 'We cannot render a message from "developer".',
      finds: 'warning',
      says: 'messages[0].role is developer. That may be what this server refused.',
    },
    'A template that fails in words of its own': {
      request: { messages: [ASK, TWO_CALLS, toolMessage('a'), toolMessage('b')] },
      reply: refusing('Jinja Exception: One thing at a time, please.', 500),
      finds: 'warning',
      says: 'makes 2 calls at once',
      repaired: { messages: ['user', 'assistant', 'tool', 'assistant', 'tool'].map((role) => ({ role })) },
    },
    "A tool of the server's own beside a function": {
      api: 'gemini',
      request: { contents: [GEMINI_ASK], tools: [{ functionDeclarations: [{ name: 'read' }] }, { urlContext: {} }] },
      refusal: 'Built-in tools do not mix with functions.',
      finds: 'warning',
      says: 'urlContext',
    },
    'A null, to a server that cannot say what is wrong': {
      api: 'responses',
      request: { input: [ASK, { type: 'reasoning', summary: [], content: null }] },
      refusal: 'The data does not fit any variant of Item.',
      finds: 'warning',
      says: 'input[1].content is null',
    },
    'A refusal with no reason': { request, refusal: 'Invalid params (2013)', finds: 'warning' },
    'A call without reasoning, to a model that reasons': {
      request: { model: 'deepseek-flash', messages: [ASK, calling('a'), toolMessage('a')] },
      reply: answer,
      finds: 'info',
      says: 'messages[1] is a call without its reasoning',
    },
    'A warm-up over HTTP': {
      api: 'responses',
      request: { generate: false, input: [] },
      reply: { body: { status: 'completed', output: [] } },
      finds: 'info',
    },
    'Beside a fault that is not the cause': {
      request,
      reply: { status: 400, body: [{ error: { message: 'Request contains an invalid argument.' } }] },
      finds: 'warning',
    },
    'A refusal of something else': { request, refusal: 'No model is loaded.', finds: null },
    'An unknown server that accepts': { request, reply: answer, finds: 'info' },
    'A known server that accepts': { request, reply: { ...answer, headers: [['Server', 'llama.cpp']] } },
    'A later turn': {
      previous: { request, reply: answer },
      request: { messages: [...request.messages, assistant('Done'), NEXT] },
      reply: answer,
    },
    'A plain tool loop': {
      request: { messages: [ASK, calling('a'), toolMessage('a')], max_tokens: 800 },
      reply: answer,
    },
  },
});
