import { asObject, asString, isObject, type Json, type JsonObject, parseJson } from '../../model/json';
import { type Delta, type EventVariation, fault, legal, type Variations } from '../common/replies/variation';
import { REASONING_FIELDS } from './thoughts';

/** The objects that these hold in one member, alone or in a list. */
const within = (holders: JsonObject[], member: string): JsonObject[] =>
  holders.flatMap((holder) => holder[member] ?? []).filter(isObject);

const choicesOf = (events: JsonObject[]): JsonObject[] => within(events, 'choices');
const deltasOf = (events: JsonObject[]): JsonObject[] => within(choicesOf(events), 'delta');
const callsOf = (said: JsonObject[]): JsonObject[] => within(said, 'tool_calls');
const functionsOf = (said: JsonObject[]): JsonObject[] => within(callsOf(said), 'function');

/** Deltas, or the messages of a whole reply. */
const saidIn = (events: JsonObject[]): JsonObject[] =>
  choicesOf(events).flatMap((choice) => within([choice], choice.delta ? 'delta' : 'message'));

function deltaOf(event: JsonObject): Delta | null {
  const [choice, ...others] = choicesOf([event]);
  const delta = asObject(choice?.delta);
  const [call, ...moreCalls] = callsOf([delta]);
  const fields = ['content', ...REASONING_FIELDS].filter((field) => delta[field]);
  const [field = '', text] = call ? ['', asObject(call.function).arguments] : [fields[0], delta[fields[0] ?? '']];
  const isSimple =
    others.length + moreCalls.length === 0 && fields.length === (call ? 0 : 1) && !delta.reasoning_details;
  if (!choice || typeof text !== 'string' || !isSimple) return null;
  const says = (words: string, first: boolean): JsonObject => {
    if (!call) return { ...(first && delta), [field]: words };
    const opening = { ...call, function: { ...asObject(call.function), arguments: words } };
    return {
      ...(first && delta),
      tool_calls: [first ? opening : { index: call.index, function: { arguments: words } }],
    };
  };
  return {
    block: `${choice.index} ${field} ${call?.index}`,
    text,
    isArguments: Boolean(call),
    isBare: !choice.finish_reason && !event.usage && !asObject(call?.function).name,
    inPieces: (pieces) =>
      pieces.map((words, at) => {
        const last = at === pieces.length - 1;
        const own = { ...choice, delta: says(words, at === 0), finish_reason: last ? choice.finish_reason : null };
        return { ...event, usage: last ? event.usage : undefined, choices: [own] };
      }),
  };
}

/** Moves each piece of reasoning to where `spell` puts it. `first` and `last` are of the reply's pieces. */
const respelled =
  (spell: (text: string, said: JsonObject, first: boolean, last: boolean) => JsonObject): EventVariation['vary'] =>
  (events) => {
    const fieldOf = (said: JsonObject): string | undefined => REASONING_FIELDS.find((field) => asString(said[field]));
    const reasoning = saidIn(events).filter(fieldOf);
    for (const [at, said] of reasoning.entries()) {
      const text = asString(said[fieldOf(said) ?? '']) ?? '';
      for (const field of [...REASONING_FIELDS, 'reasoning_details']) delete said[field];
      Object.assign(said, spell(text, said, at === 0, at === reasoning.length - 1));
    }
  };

const inContent = (open: string, close: string): EventVariation['vary'] =>
  respelled((text, { content }, first, last) => ({
    content: `${first ? open : ''}${text}${last ? close : ''}${asString(content) ?? ''}`,
  }));

const textParts = (content: Json | undefined): JsonObject[] =>
  asString(content) ? [{ type: 'text', text: content }] : [];

const SPELLINGS = [
  ...REASONING_FIELDS.map((field) =>
    legal(
      `reasoning-as-${field.replace('_', '-')}`,
      `Reasoning is in the field ${field}`,
      respelled((text) => ({ [field]: text })),
    ),
  ),
  legal(
    'reasoning-as-details',
    'Reasoning is in reasoning and again in reasoning_details, as OpenRouter sends it',
    respelled((text) => ({ reasoning: text, reasoning_details: [{ type: 'reasoning.text', text, index: 0 }] })),
  ),
  fault(
    'content-is-array',
    'Reasoning is a thinking part in a list of content, as Mistral sends it',
    respelled((text, { content }) => ({
      content: [{ type: 'thinking', thinking: textParts(text) }, ...textParts(content)],
    })),
  ),
  fault('think-tags-in-content', 'Reasoning is in the text, between <think> tags', inContent('<think>', '</think>')),
  fault(
    'markup-beside-reasoning',
    'Reasoning has its own field, and its closing tag is left in the text',
    respelled((text, { content }, _, last) => ({
      reasoning_content: text,
      content: last ? `</think>${content ?? ''}` : content,
    })),
  ),
  fault('think-open-tag-missing', 'Reasoning is in the text, with only the closing tag', inContent('', '</think>')),
  fault(
    'harmony-in-reply',
    "Reasoning is in the text, between Harmony's channel marks",
    inContent('<|channel|>analysis<|message|>', '<|end|><|start|>assistant<|channel|>final<|message|>'),
  ),
];

/** Gives each call's first entry all of its arguments, and the later entries none. */
function gathered(events: JsonObject[]): JsonObject[] {
  const open = new Map<Json | undefined, JsonObject>();
  const whole: JsonObject[] = [];
  for (const call of callsOf(saidIn(events))) {
    const called = call.function;
    const first = open.get(call.index);
    if (!isObject(called)) continue;
    if (first && !called.name) {
      first.arguments = `${first.arguments ?? ''}${called.arguments ?? ''}`;
      delete called.arguments;
    } else {
      open.set(call.index, called);
      whole.push(called);
    }
  }
  return whole;
}

function finishAs(events: JsonObject[], reason: string | null, from = /./): undefined {
  for (const choice of choicesOf(events))
    if (from.test(asString(choice.finish_reason) ?? '')) choice.finish_reason = reason;
}

function callsAsText(events: JsonObject[]): undefined {
  const whole = gathered(events);
  for (const said of saidIn(events).filter(({ tool_calls }) => tool_calls)) {
    const calls = functionsOf([said]).filter((called) => whole.includes(called));
    const written = calls.map(
      (call) => `<tool_call>\n{"name": "${call.name}", "arguments": ${call.arguments}}\n</tool_call>`,
    );
    said.content = [asString(said.content) ?? '', ...written].join('');
    delete said.tool_calls;
  }
  finishAs(events, 'stop', /tool_calls/);
}

const CALL_FAULTS = [
  fault('tool-call-index', 'Tool calls have no index', (events) => {
    for (const call of callsOf(deltasOf(events))) delete call.index;
  }),
  fault('tool-call-id', 'Tool calls have no id', (events) => {
    for (const call of callsOf(saidIn(events))) delete call.id;
  }),
  fault('tool-call-name', "Every piece of a call repeats the tool's name", (events) => {
    const names = new Map<Json | undefined, Json | undefined>();
    for (const { index, function: called } of callsOf(deltasOf(events))) {
      if (!isObject(called)) continue;
      called.name ||= names.get(index);
      names.set(index, called.name);
    }
  }),
  fault('tool-call-without-name', 'Tool calls have an empty name', (events) => {
    for (const called of functionsOf(saidIn(events))) called.name &&= '';
  }),
  fault('tool-arguments-not-text', 'Arguments are an object, and not its text', (events) => {
    for (const called of gathered(events))
      called.arguments = parseJson(asString(called.arguments) ?? '') ?? called.arguments;
  }),
  fault('tool-arguments-broken', 'Arguments lack their closing brace', (events) => {
    for (const called of gathered(events)) called.arguments = asString(called.arguments)?.replace(/\}\s*$/, '');
  }),
  fault('tool-not-declared', 'The model calls a tool that the request does not have', (events) => {
    for (const called of functionsOf(saidIn(events))) called.name &&= `un${called.name}`;
  }),
  fault('tool-arguments-mistyped', 'Every argument is a string, whatever its schema says', (events) => {
    for (const called of gathered(events)) {
      const members = Object.entries(asObject(parseJson(asString(called.arguments) ?? '')));
      const quoted = members.map(([name, value]) => [name, asString(value) ?? JSON.stringify(value)]);
      called.arguments = JSON.stringify(Object.fromEntries(quoted));
    }
  }),
  fault('reply-call-id-reused', 'Every call has the id call_0', (events) => {
    for (const call of callsOf(saidIn(events))) call.id &&= 'call_0';
  }),
  fault('tool-call-in-text', 'Tool calls are in the text, between <tool_call> tags', callsAsText),
  fault('stop-after-tool-call', 'A reply with tool calls finishes with stop', (events) =>
    finishAs(events, 'stop', /tool_calls/),
  ),
];

const OTHERS = [
  legal('null-fields', 'Fields that a delta does not use are null', (events) => {
    for (const delta of deltasOf(events))
      for (const field of ['content', 'tool_calls', 'refusal']) delta[field] ??= null;
  }),
  fault('delta-role-missing', 'No delta has a role', (events) => {
    for (const delta of deltasOf(events)) delete delta.role;
  }),
  fault('required-field-missing', 'Chunks have no id and no time', (events) =>
    events.map(({ id, created, ...rest }) => rest),
  ),
  fault('finish-reason-missing', 'There is no finish reason', (events) => finishAs(events, null)),
  fault('usage-chunk-without-choice', 'Usage comes unasked, in a last chunk with no choices', (events) => {
    if (deltasOf(events).length === 0) return events;
    const usage = events.findLast((event) => event.usage)?.usage ?? {
      prompt_tokens: 1,
      completion_tokens: 1,
      total_tokens: 2,
    };
    const withChoices = events.filter((event) => choicesOf([event]).length > 0);
    return [...withChoices, { ...withChoices.at(-1), choices: undefined, usage }];
  }),
  fault('keepalive-event', 'An event that is no chunk comes as a keep-alive', (events) =>
    deltasOf(events).length > 0 ? [...events.slice(0, 1), { type: 'ping' }, ...events.slice(1)] : events,
  ),
];

export const chatVariations: Variations = { deltaOf, own: [...SPELLINGS, ...CALL_FAULTS, ...OTHERS] };
