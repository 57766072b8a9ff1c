import { defineReplyCheck, defineReplyRule, faultOf, type Signs, tried } from '../../../faults/define/reply-check';
import { created, type Emit, pass, type StreamEvent } from '../../../faults/events';
import { blockDelta, blockStart, blockStop, MESSAGE_END, MESSAGE_START } from '../../../faults/examples/replies';
import type { RuleReply, Sign } from '../../../faults/rule';
import { isHalfWritten } from '../../../faults/streams/support/argument-text';
import { idMaker } from '../../../faults/streams/support/ids';
import { mapMember, rewritten } from '../../../faults/streams/support/payloads';
import type { Block } from '../../../model/block';
import { asArray, asObject, asString, type JsonObject } from '../../../model/json';
import { Assembler } from '../../common/replies/assembler';
import { AnthropicReply, awaitsInput } from '../read-reply';

const SIGNS = {
  noStart: ['error', (type) => `\`${type}\` comes before any \`message_start\`.`],
  secondStart: ['error', () => '`message_start` is sent a second time.'],
  notStarted: ['error', () => 'A delta is for a block that is not open.'],
  wrongType: ['error', () => 'A delta does not fit the type of its block.'],
  wrongIndex: ['error', (type) => `The index of \`${type}\` is not the position of its block, counted from 0.`],
  stray: ['warning', (type) => `\`${type}\` repeats an earlier event, or is for no open block.`],
  stoppedEarly: ['error', () => "A tool's input goes on after its `content_block_stop`."],
  notStopped: ['warning', (type) => `\`${type}\` comes while a block has had no \`content_block_stop\`.`],
  foreignReason: ['warning', () => "The stop reason is one of Chat Completions' words."],
  unnamed: ['error', (type) => `\`${type}\` has no \`event:\` line of that name, so the Anthropic SDKs skip it.`],
} satisfies Signs;

const BEYOND_REPAIR = {
  inputWithoutCall: ['error', () => "A tool's input comes while no call is open."],
  afterStop: ['error', () => 'A block starts after `message_stop`, which ended the reply.'],
  lateSignature: ['warning', () => 'A signature comes after its thinking block has stopped.'],
} satisfies Signs;

const OWN_REASONS = new Map<unknown, string>(
  Object.entries({ stop: 'end_turn', tool_calls: 'tool_use', length: 'max_tokens' }),
);

/** A block as the client knows it. `given` is the server's index for it. */
interface SentBlock {
  block: Block;
  index: number;
  given: string;
  isOpen: boolean;
}

/** Makes each event say what the reader takes it to mean. Blocks may overlap, as clients allow. */
class MessagesRepair {
  private readonly reader = new AnthropicReply(new Assembler());
  private readonly sent = new Map<Block | undefined, SentBlock>();
  private readonly byGiven = new Map<string, SentBlock>();
  private count = 0;
  private started = false;
  /** A block that the repair opened moves every later index, through no fault of the server's. */
  private shifted = false;
  private owesStop = false;
  private type = '';
  private before: JsonObject[] = [];
  private isOver = false;
  /** A call that was stopped without its input, and the events from that stop on. They wait for the next words. */
  private early: { sent: SentBlock; held: Emit[] } | undefined;

  constructor(private readonly reply: RuleReply) {}

  event(event: StreamEvent): Emit[] | undefined {
    const given = asObject(event.json);
    const type = asString(given.type) || event.name || '';
    this.owesStop &&= type !== 'message_stop' && type !== 'error';
    if (this.early && type === 'ping') {
      this.early.held.push(pass(event));
      return [];
    }
    if (event.json === undefined || !/^(message_|content_block_|error$)/.test(type))
      return this.early && [...this.release(), pass(event)];
    [this.type, this.before] = [type, []];
    const isUnnamed = event.name !== type && /^data:/m.test(event.raw);
    if (isUnnamed && type !== 'error') this.note(SIGNS.unnamed);
    const typed = given.type === type ? given : { ...given, type };
    const json = type === 'error' ? typed : this.repair(typed);
    const added = this.before.map((each) => created(each, asString(each.type)));
    const emits = json ? [...added, rewritten(event, json, isUnnamed ? type : undefined)] : added;
    if (!this.early) return emits;
    const { type: _type, ...words } = asObject(given.delta);
    this.early.held.push(...emits);
    return type.startsWith('content_block_') && !Object.values(words).some(Boolean) ? [] : this.release();
  }

  release(): Emit[] {
    const held = this.early?.held ?? [];
    this.early = undefined;
    return held;
  }

  finish({ clean }: { clean: boolean }): Emit[] {
    return clean && this.owesStop ? [created({ type: 'message_stop' }, 'message_stop')] : [];
  }

  private repair(event: JsonObject): JsonObject | null {
    const block = this.reader.read(event, null);
    const wasStarted = this.started;
    this.started = true;
    if (event.type === 'message_start') return wasStarted ? this.note(SIGNS.secondStart) : this.start(event);
    if (!wasStarted) this.supplyStart();
    const atIndex = this.byGiven.get(`${event.index}`);
    if (event.type === 'content_block_delta') return this.delta(event, block, atIndex);
    if (event.type === 'content_block_start') {
      if (!block) return this.note(SIGNS.stray);
      if (this.isOver) this.note(BEYOND_REPAIR.afterStop);
      this.stop(atIndex, SIGNS.notStopped);
      return this.about(this.open(block, event), event);
    }
    if (event.type === 'content_block_stop') {
      const sent = this.sent.get(block);
      if (!sent?.isOpen) return this.note(SIGNS.stray);
      sent.isOpen = false;
      if (awaitsInput(block)) this.early ??= { sent, held: [] };
      return this.about(sent, event);
    }
    this.isOver ||= event.type === 'message_stop';
    this.owesStop ||= Boolean(event.stop_reason ?? asObject(event.delta).stop_reason);
    if (this.owesStop || event.type === 'message_stop')
      for (const sent of this.sent.values()) this.stop(sent, SIGNS.notStopped);
    const stop_reason = OWN_REASONS.get(asObject(event.delta).stop_reason);
    if (stop_reason) this.note(SIGNS.foreignReason);
    return stop_reason ? mapMember(event, 'delta', (delta) => ({ ...delta, stop_reason })) : event;
  }

  private start(event: JsonObject): JsonObject {
    // A turn that resumes the server's own code starts with whole blocks, which have their indexes.
    this.count = asArray(asObject(event.message).content).length;
    return mapMember(event, 'message', (message) => (message.content ? message : { ...message, content: [] }));
  }

  private supplyStart(): void {
    this.note(SIGNS.noStart);
    const { request } = this.reply;
    const about = { id: idMaker(request)('msg'), type: 'message', role: 'assistant', model: request.body.model };
    const usage = { input_tokens: 0, output_tokens: 0 };
    this.before.push({ type: 'message_start', message: { ...about, content: [], stop_reason: null, usage } });
  }

  private delta(event: JsonObject, block: Block | undefined, atIndex: SentBlock | undefined): JsonObject | null {
    const sent = this.sent.get(block);
    const misfit = atIndex?.isOpen ? SIGNS.wrongType : SIGNS.notStarted;
    const { type } = asObject(event.delta);
    if (!block) return /^(text|thinking|signature|input_json)_delta$/.test(`${type}`) ? this.note(misfit) : event;
    if (sent && sent === this.early?.sent && asObject(event.delta).partial_json) {
      this.note(SIGNS.stoppedEarly);
      this.early.held.shift();
      sent.isOpen = true;
    }
    if (sent?.isOpen && sent !== atIndex) this.note(misfit);
    if (sent && !sent.isOpen && type === 'signature_delta') this.note(BEYOND_REPAIR.lateSignature);
    if (sent && (sent.isOpen || (type !== 'text_delta' && type !== 'thinking_delta'))) return this.about(sent, event);
    if (block.kind === 'tool_call') this.note(BEYOND_REPAIR.inputWithoutCall);
    if (block.kind !== 'text' && block.kind !== 'reasoning') return event;
    this.note(misfit);
    this.stop(atIndex);
    this.shifted ||= atIndex !== undefined;
    this.before.push(blockStart(this.count, block.kind === 'text' ? 'text' : 'thinking'));
    return this.about(this.open(block, event), event);
  }

  private open(block: Block, { index }: JsonObject): SentBlock {
    const sent = { block, index: this.count++, given: `${index}`, isOpen: true };
    this.sent.set(block, sent);
    this.byGiven.set(sent.given, sent);
    return sent;
  }

  /** A call with half its input stays open: the SDKs would parse what there is of it and hand it on. */
  private stop(sent: SentBlock | undefined, sign?: Sign): void {
    if (!sent?.isOpen || (sent.block.kind === 'tool_call' && isHalfWritten(sent.block.arguments))) return;
    if (sign) this.note(sign);
    sent.isOpen = false;
    this.before.push(blockStop(sent.index));
  }

  private about({ index }: SentBlock, event: JsonObject): JsonObject {
    if (event.index === index) return event;
    if (!this.shifted) this.note(SIGNS.wrongIndex);
    return { ...event, index };
  }

  private note(sign: Sign): null {
    this.reply.note?.(sign, this.type);
    return null;
  }
}

type Events = (JsonObject | string)[];
const stream = (...events: Events): Events => [MESSAGE_START, ...events, ...MESSAGE_END];
const block = (index: number, type: 'text' | 'thinking'): JsonObject[] => [
  blockStart(index, type),
  blockDelta(index, type, 'Yes.'),
  blockStop(index),
];
const text = blockDelta(0, 'text', 'Yes.');
const misplaced = stream(blockStart(0, 'text'), ...block(0, 'thinking').slice(1), ...block(1, 'text'));
const parted = stream(blockStart(0, 'text'), blockStop(0), ...block(1, 'thinking'), ...block(2, 'text'));
const restarted = stream(MESSAGE_START, ...block(1, 'text'));

export const repairAnthropicStream = defineReplyRule({
  id: 'repair-anthropic-stream',
  title: 'Repair the events of a Messages stream',
  description:
    'Opens a block of the right type for each delta, stops blocks that are left open, and numbers blocks without ' +
    'gaps. It drops a second message_start, and supplies a missing one, missing event: lines, and the message_stop ' +
    "after a stop reason. A stop reason of Chat's becomes this API's.",
  apis: ['anthropic'],
  reply: (reply) => new MessagesRepair(reply),
});

const unnamed = `data: ${JSON.stringify(text)}\n\n`;
const signature = { ...text, delta: { type: 'signature_delta', signature: 's' } };
const input = { ...text, delta: { type: 'input_json_delta', partial_json: '{}' } };
const use = { ...blockStart(0, 'text'), content_block: { type: 'tool_use', id: 'a', name: 'read', input: {} } };
const called = [use, { ...input, delta: { ...input.delta, partial_json: '{"n":1}' } }, blockStop(0)];
const stopped = (stop_reason: string): Events => [
  MESSAGE_START,
  { ...MESSAGE_END[0], delta: { stop_reason } },
  ...MESSAGE_END.slice(1),
];
const resumed = { ...MESSAGE_START, message: { ...MESSAGE_START.message, content: [{ type: 'text', text: 'So.' }] } };

const check = defineReplyCheck({
  id: 'anthropic-event-order',
  title: 'Messages events out of order',
  description: 'One message_start must come first, and each delta must be for an open block of its own type.',
  affects: 'Claude Code and the Anthropic SDKs throw, or lose the content.',
  rule: repairAnthropicStream,
  run(subject) {
    const trial = tried(subject, repairAnthropicStream);
    return subject.response?.framing === 'sse' ? [...trial.reports(SIGNS), ...trial.beyondRepair(BEYOND_REPAIR)] : [];
  },
  examples: [
    ['Thinking inside a text block', 'error', misplaced, { says: 'does not fit', becomes: parted }],
    ['A second start', 'error', restarted, { says: 'second time', becomes: stream(...block(0, 'text')) }],
    ['A signature after its block', 'warning', stream(...block(0, 'thinking'), signature), { unrepairable: true }],
    ['Input for no call', 'error', stream(input), { unrepairable: true }],
    ['Input after its stop', 'error', stream(use, blockStop(0), input), { becomes: stream(use, input, blockStop(0)) }],
    [
      'A call that is sent again',
      'warning',
      stream(...called, { ...use, index: 1, content_block: { ...use.content_block, input: { n: 1 } } }, blockStop(1)),
      { becomes: stream(...called) },
    ],
    [
      'The same, with a ping between',
      'error',
      stream(use, blockStop(0), { type: 'ping' }, input),
      { becomes: stream(use, { type: 'ping' }, input, blockStop(0)) },
    ],
    ['A call that takes no input', null, stream(use, blockStop(0)), { becomes: null }],
    ['A block after the end', 'error', [...stream(), ...block(0, 'text')], { unrepairable: true }],
    ["Chat's stop reason", 'warning', stopped('stop'), { becomes: stopped('end_turn') }],
    ['No event line', 'error', stream(blockStart(0, 'text'), unnamed), { says: '`event:`' }],
    ['A start that already holds a block', null, [resumed, ...block(1, 'text'), ...MESSAGE_END]],
    ['Overlapping blocks', null, stream(blockStart(0, 'text'), text, ...block(1, 'thinking'), blockStop(0))],
  ],
});

export const anthropicEventOrder = faultOf(check);
