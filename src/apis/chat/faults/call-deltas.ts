import type { Report } from '../../../faults/check';
import {
  defineReplyCheck,
  defineReplyRule,
  faultOf,
  type Signs,
  tried,
  whole,
} from '../../../faults/define/reply-check';
import { argumentsChunk, callChunk, chatCall, chunk, completion } from '../../../faults/examples/replies';
import type { RuleReply, Sign } from '../../../faults/rule';
import { declaredNames } from '../../../faults/streams/support/declared-tools';
import { idMaker } from '../../../faults/streams/support/ids';
import { mentions, quoted, shared } from '../../../faults/support/answer';
import type { Subject } from '../../../model/decoded';
import { asObject, type JsonObject } from '../../../model/json';
import { CallSorter, type Placement, type StreamedCall } from '../call-sorter';
import { callsOf } from './chunks';
import { type ChoiceEditor, editChoices } from './edit-choices';

const INDEX = {
  unlisted: ['error', (tool) => `The call of ${tool} stands in place of the \`tool_calls\` list.`],
  missing: ['warning', (tool) => `The call of ${tool} has no \`index\`.`],
  quoted: ['warning', (tool) => `The \`index\` of the call of ${tool} is not a number.`],
  reused: ['error', (tool) => `The call of ${tool} has the \`index\` of an earlier call.`],
  offset: [
    'warning',
    (tool) => `The \`index\` of the call of ${tool} is not its position from 0, which leaves a hole.`,
  ],
  moved: ['error', (tool) => `The call of ${tool} goes on under another \`index\` than it began with.`],
} satisfies Signs;

const UNSORTABLE = {
  ambiguous: ['error', () => 'Two calls are unfinished, and a fragment has neither index nor id to say whose it is.'],
} satisfies Signs;

const ID = {
  missing: ['warning', (tool) => `The call of ${tool} starts without an id.`],
  changed: ['warning', (tool) => `The id of the call of ${tool} changes while it streams.`],
  repeated: ['info', (tool) => `A later delta of ${tool} has the id again. openai-python joins the copies.`],
  mistyped: ['warning', (tool) => `A delta of ${tool} has an empty \`type\`, where only "function" is allowed.`],
  untyped: ['info', (tool) => `The call of ${tool} has no \`type\`, which the openai SDKs' stream helpers need.`],
} satisfies Signs;

const NAME = {
  late: ['warning', (tool) => `The name ${tool} is whole only after its call has begun.`],
  repeated: ['warning', (tool) => `A later delta has the name ${tool} again.`],
  echo: ['warning', (tool) => `The arguments of ${tool} are sent again after they were finished.`],
  placeholder: [
    'warning',
    () => 'A delta has a call with no id, name or arguments, which some clients take for a real one.',
  ],
  nullArguments: ['info', (tool) => `A delta of ${tool} has null for \`arguments\`, where goose needs a string.`],
  blank: ['info', (tool) => `A later delta of ${tool} has an empty name, which some clients take as the name.`],
} satisfies Signs;

const toolOf = (name: unknown): string => (typeof name === 'string' && name ? quoted(name) : 'a tool');
const isUnfinished = (call: StreamedCall | undefined): boolean => !!call && !call.nesting.closed && !call.isBlank;

function signOfIndex(entry: JsonObject, { call, role, index, id }: Placement, { calls }: CallSorter): Sign | undefined {
  if (index === undefined) {
    return role !== 'opens' && !id && isUnfinished(calls[call.position - 1]) ? UNSORTABLE.ambiguous : INDEX.missing;
  }
  if (typeof entry.index !== 'number') return INDEX.quoted;
  if (role !== 'opens') return index === call.index ? undefined : INDEX.moved;
  if (entry.index === call.position) return undefined;
  return calls.some((other) => other !== call && other.index === index) ? INDEX.reused : INDEX.offset;
}

function signOfId(entry: JsonObject, { call, role, id }: Placement): Sign | undefined {
  if (!id && role === 'opens') return ID.missing;
  if (entry.type === '') return ID.mistyped;
  if (!id) return undefined;
  if (role === 'opens') return entry.type ? undefined : ID.untyped;
  return id === call.id ? ID.repeated : ID.changed;
}

function signOfName(entry: JsonObject, { call, role, name }: Placement): Sign | undefined {
  if (role !== 'continues') return { opens: undefined, echo: NAME.echo, names: NAME.late }[role];
  if (name) return NAME.repeated;
  const body = asObject(entry.function);
  if (call.name && body.name === '') return NAME.blank;
  return body.arguments === null ? NAME.nullArguments : undefined;
}

type CallIdMaker = (position: number, name: unknown) => string;

function identified(entry: JsonObject, makeId: () => string): JsonObject {
  return { ...entry, id: entry.id || makeId(), type: entry.type || (entry.custom ? 'custom' : 'function') };
}

/** The delta as it should have been, now that its call's name is known. */
function repaired(entry: JsonObject, { call, role }: Placement, makeId: CallIdMaker): JsonObject {
  const { position: index, id, name } = call;
  const holder = call.isFreeform ? 'custom' : 'function';
  const given = asObject(entry[holder]);
  const body = given.arguments === null ? { ...given, arguments: '' } : given;
  if (role === 'opens')
    return identified({ ...entry, index, id, [holder]: { ...body, name } }, () => makeId(index, name));
  // A null id or name and a repeated `type` harm no client, so they alone are no reason to edit a later delta.
  const isSound = typeof entry.id !== 'string' && typeof body.name !== 'string' && entry.type !== '' && body === given;
  if (isSound) return { ...entry, index };
  return { ...entry, index, id: undefined, type: undefined, [holder]: entry[holder] && { ...body, name: undefined } };
}

function repairingStream(reply: RuleReply, makeId: CallIdMaker): ChoiceEditor {
  const sorter = new CallSorter(() => declaredNames(reply));
  const unnamed = new Set<StreamedCall>();

  function place(entry: JsonObject): Placement | null {
    const placed = sorter.place(entry);
    if (!placed) {
      reply.note?.(NAME.placeholder);
      return null;
    }
    if (sorter.mayBeRenamed(placed.call)) unnamed.add(placed.call);
    else unnamed.delete(placed.call);
    if (!reply.note) return placed;
    const signs = [signOfIndex(entry, placed, sorter), signOfId(entry, placed), signOfName(entry, placed)];
    for (const sign of signs) if (sign) reply.note(sign, toolOf(placed.call.name));
    return placed;
  }

  return {
    see(delta, finish) {
      const placements = callsOf(delta).map((entry) => [entry, place(entry)] as const);
      if (finish) unnamed.clear();
      if (placements.length === 0) return undefined;
      if (!Array.isArray(delta.tool_calls)) reply.note?.(INDEX.unlisted, toolOf(placements[0]?.[1]?.name));
      return () => {
        const calls = placements.flatMap(([entry, placed]) =>
          placed && placed.role !== 'echo' && (placed.call.name || !placed.call.isBlank)
            ? [repaired(entry, placed, makeId)]
            : [],
        );
        return [{ ...delta, tool_calls: calls.length > 0 ? calls : undefined }];
      };
    },
    waits: () => unnamed.size > 0,
  };
}

function repairingWhole({ note }: RuleReply, makeId: CallIdMaker): ChoiceEditor {
  return {
    see(delta) {
      const calls = callsOf(delta).map((entry, at) => {
        const { name } = asObject(entry.function);
        if (entry === delta.tool_calls) note?.(INDEX.unlisted, toolOf(name));
        if (!entry.id) note?.(ID.missing, toolOf(name));
        return identified(entry, () => makeId(at, name));
      });
      return calls.length > 0 ? [{ ...delta, tool_calls: calls }] : undefined;
    },
  };
}

const [X, Y] = ['{"path":"x"}', '{"path":"y"}'];
const read = (index: number | undefined, id: string, args: string): JsonObject => callChunk(index, id, 'read', args);

const rule = defineReplyRule({
  id: 'repair-tool-calls',
  title: 'Repair the index, id and name of tool calls',
  description:
    'Puts a lone call in a list, numbers streamed calls from 0, and gives each its id, type and whole name once, in ' +
    'its first delta. A missing id is derived from the request, and a repeat of finished arguments is dropped. ' +
    "Deltas are held only while their call's name may still grow.",
  group: 'Tools',
  apis: ['chat'],
  reply: (reply) =>
    editChoices(reply, (streamed, choice) => {
      const makeId: CallIdMaker = (position, name) => idMaker(reply.request)('call', choice, position, String(name));
      return streamed ? repairingStream(reply, makeId) : repairingWhole(reply, makeId);
    }),
});

const hasCalls = shared((subject) => mentions(subject, '"tool_calls"'));

function reportsOf(subject: Subject, signs: Signs, unsortable: Signs = {}): Report[] {
  const trial = hasCalls(subject) && tried(subject, rule);
  return trial ? [...trial.reports(signs), ...trial.beyondRepair(unsortable)] : [];
}

const inTwo = [read(0, 'a', '{'), argumentsChunk(0, '}')];
const growing = [read(0, 'a', ''), callChunk(0, '', 'read_file', X)];
const grown = [callChunk(0, 'a', 'read_file', ''), argumentsChunk(0, X)];
const withId = (id: string): JsonObject => chunk({ tool_calls: [{ index: 0, id, function: { arguments: '}' } }] });

const index = defineReplyCheck({
  id: 'tool-call-index',
  title: 'A streamed call with a missing or wrong index',
  description: 'Clients gather the deltas of a call by its index, which must count the calls from 0.',
  affects: "The openai SDKs' stream helpers crash, lose the call, or fuse the arguments of two calls.",
  rule,
  run: (subject) => reportsOf(subject, INDEX, UNSORTABLE),
  examples: [
    ['No index', 'warning', [read(undefined, 'a', X)]],
    ['An index in quotes', 'warning', [chunk({ tool_calls: [{ index: '0', ...chatCall('a', 'read', X) }] })]],
    [
      'Always 0',
      'error',
      [read(0, 'a', X), read(0, 'b', Y)],
      { says: 'an earlier call', becomes: [read(0, 'a', X), read(1, 'b', Y)] },
    ],
    ['A call without its list', 'error', [chunk({ tool_calls: { index: 0, ...chatCall('a', 'read', X) } })]],
    ['Counting from 1', 'warning', [read(1, 'a', X)], { becomes: [read(0, 'a', X)] }],
    ['Counting from -1', 'warning', [read(-1, 'a', X)]],
    ['Arguments under the next index', 'error', [read(0, 'a', ''), argumentsChunk(1, X)]],
    ['Interleaved calls', null, [read(0, 'a', ''), read(1, 'b', Y), argumentsChunk(0, X)]],
  ],
});

const id = defineReplyCheck({
  id: 'tool-call-id',
  title: 'A call with a missing or changing id',
  description: 'A call needs one id, in its first delta, so that its result can be paired with it.',
  affects: 'Older AI SDK releases refuse the call. Other clients send back a result that the server cannot pair.',
  rule,
  run: (subject) => reportsOf(subject, ID),
  examples: [
    ['An empty id', 'warning', whole(completion({ tool_calls: [chatCall('', 'read', X)] }, 'tool_calls'))],
    ['A new id', 'warning', [read(0, 'a', '{'), withId('b')], { becomes: inTwo }],
    [
      'An empty type',
      'warning',
      [read(0, 'a', '{'), chunk({ tool_calls: [{ index: 0, type: '', function: { arguments: '}' } }] })],
      { becomes: inTwo },
    ],
    ['A blank id later', null, [read(0, 'a', '{'), withId('')]],
  ],
});

const name = defineReplyCheck({
  id: 'tool-call-name',
  title: 'A tool name that is late, in pieces or repeated',
  description: 'The whole name of a streamed call belongs in its first delta, and in no other.',
  affects: 'Clients that join deltas call "readread". Older AI SDK releases refuse a call that starts without a name.',
  rule,
  run: (subject) => reportsOf(subject, NAME),
  examples: [
    ['A placeholder', 'warning', [argumentsChunk(0, '')]],
    [
      'Null for a fragment',
      'info',
      [read(0, 'a', X), chunk({ tool_calls: [{ index: 0, function: { arguments: null } }] })],
      { becomes: [read(0, 'a', X), argumentsChunk(0, '')] },
    ],
    ['The arguments twice', 'warning', [read(0, 'a', X), argumentsChunk(0, X)]],
    ['Repeated', 'warning', [read(0, 'a', '{'), read(0, 'a', '}')], { says: '"read" again', becomes: inTwo }],
    ['Late', 'warning', [callChunk(0, 'a', '', '{'), read(0, '', '}')], { says: 'only after' }],
    ['Growing', 'warning', growing, { says: '"read_file" is whole', becomes: grown }],
  ],
});

export const callDeltas = faultOf(index, id, name);
