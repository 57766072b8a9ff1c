import { eventsOf, isDone, isKeepaliveData } from '../../apis/common/replies/events';
import { mendingOf } from '../../apis/dialects';
import type { HeaderList } from '../../model/headers';
import { parseJson } from '../../model/json';
import { defineReplyCheck, defineReplyRule, faultOf } from '../define/reply-check';
import { type Emit, pass, raw, type StreamEvent } from '../events';
import { CREATED, chunk, DONE } from '../examples/replies';
import { MODEL_APIS, type ReplyRewriter, type RuleReply } from '../rule';
import { atFrame, clientCopes, endedAnswerOf, isSecondHand, isStream, quoted } from '../support/answer';
import { type Signs, tried } from './support/trial';

const SIGNS = {
  runTogether: [
    'error',
    (count) => `${count} events run together with no blank line between them, which is not valid JSON.`,
  ],
  doubled: ['error', () => 'An event has the prefix `data:` twice, so its data is not valid JSON.'],
  nameApart: ['error', () => 'A blank line parts an `event:` line from its data, which makes an event with no data.'],
  split: ['error', () => 'An event is split in two by a blank line inside its JSON, so neither half can be parsed.'],
  done: ['error', (word) => `The stream ends with \`${word}\`, which this API does not have, and which is not JSON.`],
} satisfies Signs;

const UNENDED = {
  unended: [
    'warning',
    () => 'The last event has no blank line after it, so clients drop it or report it as incomplete.',
  ],
} satisfies Signs;

const LEGAL = {
  unusual: [
    'info',
    (how) => `An event ${how}. That is legal, but clients that read line by line miss it.`,
    'readsByLine',
  ],
} satisfies Signs;

/** Some gateways spell it without its brackets. */
const CLOSING_WORD = /^\s*\[?DONE\]?\s*$/;
const ENDS_EVENT = /(\r\n|\n|\r(?!\n)){2}$/;

function reframing({ request, note }: RuleReply): ReplyRewriter {
  const { failsOnDone } = mendingOf(request.api);
  // A server writes all its events in one way, so the first tells.
  let lacksSpace: boolean | undefined;
  /** An `event:` line that a blank line parted from its data. */
  let loneName: StreamEvent | undefined;
  /** The start of an object, which the next event may finish. */
  let half: StreamEvent | undefined;
  let last: StreamEvent | undefined;

  function reframed(event: StreamEvent): Emit[] | undefined {
    const { name, data, json } = event;
    if (data === null) return undefined;
    lacksSpace ??= /^data:\S/m.test(event.raw);
    if (failsOnDone && json === undefined && CLOSING_WORD.test(data)) {
      note?.(SIGNS.done, data.trim());
      return [];
    }
    if (json !== undefined || isDone(data)) {
      if (!lacksSpace && !data.includes('\n')) return undefined;
      note?.(LEGAL.unusual, lacksSpace ? 'has no space after `data:`' : 'is spread over several `data:` lines');
      return [{ kind: 'data', data: data.replaceAll('\n', ' '), name: name ?? undefined }];
    }
    const events = eventsOf({ name, data, json, bytes: Buffer.from(event.raw) });
    if (events.length === 0 || events.some((one) => one.json === undefined && !isDone(one.data))) return undefined;
    note?.(events.length > 1 ? SIGNS.runTogether : SIGNS.doubled, String(events.length));
    return events.map((one) => ({ kind: 'data', data: one.data, name: one.name ?? undefined }));
  }

  function release(): Emit[] {
    const held = [loneName ?? [], half ?? []].flat().map(pass);
    [loneName, half] = [undefined, undefined];
    return held;
  }

  function rejoined(start: StreamEvent, rest: StreamEvent): Emit[] | undefined {
    const data = `${start.data}${rest.data ?? rest.raw.trimEnd()}`;
    if (rest.json !== undefined || parseJson(data) === undefined) return undefined;
    note?.(SIGNS.split);
    half = undefined;
    return [{ kind: 'data', data, name: start.name ?? undefined }];
  }

  function see(event: StreamEvent): Emit[] | undefined {
    const emits = reframed(event);
    if (emits || event.json !== undefined || !event.data?.startsWith('{')) return emits;
    half = event;
    return [];
  }

  return {
    event(event) {
      const { name, data, json } = event;
      last = event;
      const whole = half && rejoined(half, event);
      if (whole) return whole;
      if (!loneName && !half && (data !== null || !name)) return see(event);
      if (loneName?.name && !name && data !== null && json !== undefined) {
        const joined: Emit = { kind: 'data', data, name: loneName.name };
        note?.(SIGNS.nameApart);
        loneName = undefined;
        return [joined];
      }
      const earlier = release();
      if (data === null && name) loneName = event;
      return loneName ? earlier : [...earlier, ...(see(event) ?? [pass(event)])];
    },
    release,
    finish() {
      if (!last?.json || !/^data:/m.test(last.raw) || ENDS_EVENT.test(last.raw)) return [];
      note?.(UNENDED.unended);
      // An event is given its blank line once anything follows it.
      return [raw('')];
    },
  };
}

const [first, last] = [chunk({ content: 'Hi' }), chunk({}, 'stop')];
const joinedBy = (joint: string): string[] => [
  `data: ${JSON.stringify(first)}${joint}${JSON.stringify(last)}\n\n`,
  DONE,
];
const parted = [first, last, DONE];
const half = { events: ['{"choices":['], headers: [['content-type', 'application/json']] as HeaderList };
const parts = { candidates: [{ finishReason: 'STOP' }] };
const unspaced = [`data:${JSON.stringify(first)}\n\n`];

const rule = defineReplyRule({
  id: 'repair-event-framing',
  title: 'Send each event on a line of its own',
  description:
    'Parts events that run together, joins one that is split in two, and writes each as one "data: " line and a blank line, which every client reads. On Gemini it drops a closing [DONE].',
  apis: ['chat', 'responses', 'anthropic', 'gemini'],
  reply: reframing,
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
    // A saved reply may have lost its last line ends to an editor.
    const isAsSent = subject.request.prompt && !isSecondHand(subject.capture);
    const signs = clientCopes(subject) ? SIGNS : { ...SIGNS, ...LEGAL, ...(isAsSent && UNENDED) };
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
    ['The prefix twice', 'error', [`data: data: ${JSON.stringify(first)}\n\n`, last, DONE], { becomes: parted }],
    [
      'A name apart',
      'error',
      ['event: response.created\n\n', `data: ${JSON.stringify(CREATED)}\n\n`],
      { api: 'responses', becomes: [CREATED] },
    ],
    ['[DONE] on Gemini', 'error', [parts, DONE], { api: 'gemini', becomes: [parts] }],
    [
      'No last blank line',
      'warning',
      [`data: ${JSON.stringify(parts)}`],
      { api: 'gemini', request: { contents: [] }, becomes: [parts] },
    ],
    ['No space', 'info', unspaced],
    ["No space, for Google's SDK", 'warning', unspaced, { headers: [['user-agent', 'google-genai-sdk/1']] }],
    [
      'A blank line inside the JSON',
      'error',
      [`data: ${JSON.stringify(first).replace('Hi', 'H\n\ni')}\n\n`, last, DONE],
      { becomes: parted },
    ],
    ['Not JSON', 'error', ['data: {"choices":]\n\n', last, DONE], { unrepairable: true }],
    ['Half a body', 'error', half, { unrepairable: true }],
  ],
});

export const framing = faultOf(check);
