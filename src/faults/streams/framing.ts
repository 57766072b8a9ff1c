import { eventsOf, isDone, isKeepaliveData } from '../../apis/common/replies/events';
import type { HeaderList } from '../../model/headers';
import { defineReplyCheck, defineReplyRule, faultOf } from '../define/reply-check';
import type { Emit, StreamEvent } from '../events';
import { chunk, DONE } from '../examples/replies';
import { MODEL_APIS, type RuleReply } from '../rule';
import { atFrame, clientCopes, endedAnswerOf, isStream, quoted } from '../support/answer';
import { type Signs, tried } from './support/trial';

const SIGNS = {
  runTogether: [
    'error',
    (count) => `${count} events run together with no blank line between them, which is not valid JSON.`,
  ],
} satisfies Signs;

const LEGAL = {
  unusual: ['info', (how) => `An event ${how}. That is legal, but clients that read line by line miss it.`],
} satisfies Signs;

function reframed(event: StreamEvent, lacksSpace: boolean, note: RuleReply['note']): Emit[] | undefined {
  const { name, data, json } = event;
  if (data === null) return undefined;
  if (json !== undefined || isDone(data)) {
    if (!lacksSpace && !data.includes('\n')) return undefined;
    note?.(LEGAL.unusual, lacksSpace ? 'has no space after `data:`' : 'is spread over several `data:` lines');
    return [{ kind: 'data', data: data.replaceAll('\n', ' '), name: name ?? undefined }];
  }
  const events = eventsOf({ name, data, json, bytes: Buffer.from(event.raw) });
  if (events.length < 2 || events.some((one) => one.json === undefined && !isDone(one.data))) return undefined;
  note?.(SIGNS.runTogether, String(events.length));
  return events.map((one) => ({ kind: 'data', data: one.data, name: one.name ?? undefined }));
}

const [first, last] = [chunk({ content: 'Hi' }), chunk({}, 'stop')];
const joinedBy = (joint: string): string[] => [
  `data: ${JSON.stringify(first)}${joint}${JSON.stringify(last)}\n\n`,
  DONE,
];
const parted = [first, last, DONE];
const half = { events: ['{"choices":['], headers: [['content-type', 'application/json']] as HeaderList };
const unspaced = [`data:${JSON.stringify(first)}\n\n`];

const rule = defineReplyRule({
  id: 'repair-event-framing',
  title: 'Send each event on a line of its own',
  description:
    'Parts events that run together, and writes each as one "data: " line and a blank line, which every client reads.',
  apis: ['chat', 'responses', 'anthropic', 'gemini'],
  reply({ note }) {
    // A server writes all its events in one way, so the first tells.
    let lacksSpace: boolean | undefined;
    return {
      event(event) {
        if (event.data !== null) lacksSpace ??= /^data:\S/m.test(event.raw);
        return reframed(event, lacksSpace === true, note);
      },
    };
  },
});

const check = defineReplyCheck({
  id: 'reply-unreadable',
  title: 'An event or a body that is not JSON',
  description: 'The status is 200, but part of the reply cannot be parsed, by every client or by some.',
  affects: 'Most clients throw a parse error. Others skip the event, and lose what it said.',
  rule,
  apis: MODEL_APIS,
  run(subject) {
    const answer = endedAnswerOf(subject);
    const signs = clientCopes(subject) ? SIGNS : { ...SIGNS, ...LEGAL };
    const reports = subject.response?.framing === 'sse' ? tried(subject, rule).reports(signs) : [];
    if (!answer?.problem || reports.some(({ severity }) => severity === 'error')) return reports;
    // A stream's cut-off last event, and a keep-alive, each have a finding of their own.
    const frame = answer.frames.find(
      ({ data, json, complete }) =>
        data && json === undefined && !isDone(data) && !isKeepaliveData(data) && (complete || !isStream(answer)),
    );
    if (!frame?.data) return reports;
    const message = `${isStream(answer) ? 'An event' : 'The body'} is not valid JSON: ${quoted(frame.data)}.`;
    return [{ severity: 'error', message, place: atFrame(frame.index) }];
  },
  examples: [
    ['No blank line', 'error', joinedBy('\ndata: '), { says: '2 events run together', becomes: parted }],
    ['Two objects on one line', 'error', joinedBy(''), { becomes: parted }],
    ['No space', 'info', unspaced],
    ['Not JSON', 'error', ['data: {"choices":]\n\n', last, DONE], { unrepairable: true }],
    ['Half a body', 'error', half, { unrepairable: true }],
  ],
});

export const framing = faultOf(check);
