import type { Usage } from '../../model/block';
import { asArray, asObject, asString, isObject, type JsonObject } from '../../model/json';
import { asText, filled, numeric, positive, tierIn } from '../common/content';
import type { Assembler } from '../common/replies/assembler';
import { errorIn } from '../common/replies/errors';
import { CALL_KINDS, type Channel, OUTPUT_TEXT, PART_KINDS, REASONING_TEXT, SUMMARY_TEXT } from './item-stream';
import { Output } from './output';
import type { OutputItem, Part } from './output-item';

const HOSTED_KINDS: Channel[] = [
  { item: 'mcp_call', field: 'arguments', textEvent: 'response.mcp_call_arguments' },
  { item: 'code_interpreter_call', field: 'code', textEvent: 'response.code_interpreter_call_code' },
];

/** By the family of a text event, and by the type of a part. */
const CHANNELS = new Map<unknown, Channel>([
  ...[...PART_KINDS, ...CALL_KINDS, ...HOSTED_KINDS].map((kind) => [kind.textEvent.split('.')[1], kind] as const),
  ['summary_text', SUMMARY_TEXT],
  ['reasoning', REASONING_TEXT],
]);

/** Nearly all events are one of these, and their types need not be taken apart. */
const DELTAS = new Map<unknown, Channel>(
  [...PART_KINDS, ...CALL_KINDS].map((kind) => [`${kind.textEvent}.delta`, kind]),
);

/** What an event was about. */
export interface Told {
  item?: OutputItem;
  kind?: Channel;
  part?: Part;
  /** The item behind each of a final output. */
  listed?: OutputItem[];
}

const ENDINGS = ['completed', 'incomplete', 'failed', 'cancelled', 'done'];

/** Before it counted its cache, Ollama sent `cached_tokens: 0` with every reply. */
const OLLAMA_ID = /^resp_\d{1,6}$/;

function usageOf(response: JsonObject): Usage {
  const usage = asObject(response.usage);
  const input = asObject(usage.input_tokens_details);
  return {
    input: numeric(usage.input_tokens ?? usage.prompt_tokens),
    output: numeric(usage.output_tokens ?? usage.completion_tokens),
    cacheRead: OLLAMA_ID.test(asText(response.id)) ? positive(input.cached_tokens) : numeric(input.cached_tokens),
    cacheWrite: numeric(input.cache_write_tokens),
    reasoning: numeric(asObject(usage.output_tokens_details).reasoning_tokens),
    tier: response.usage ? tierIn(response.service_tier) : undefined,
    charged: usage.is_byok ? undefined : positive(usage.cost),
  };
}

export function readResponsesReply(reply: Assembler): (event: JsonObject, name: string | null) => Told {
  const blocks = reply.choice();
  const output = new Output(blocks);
  let endedId: string | undefined;

  function end(response: JsonObject, ending: string | undefined): Told {
    reply.count(usageOf(response));
    // A closing event that comes twice must not add its output twice.
    if (endedId === asText(response.id)) return {};
    endedId = asText(response.id);
    const listed = output.reconcile(asArray(response.output).map(asObject));
    const status = filled(response.status) ?? ending;
    reply.fail(errorIn({ error: response.error }));
    if (status === 'failed') reply.fail({ message: 'The response failed, and the server gave no reason.' });
    blocks.finish(filled(asObject(response.incomplete_details).reason) ?? status);
    const isUnfinished = !ending && (status === 'queued' || status === 'in_progress');
    if (isUnfinished || ending === 'incomplete' || status === 'incomplete') reply.stoppedEarly = 'length';
    reply.terminate();
    return { listed };
  }

  /** Some servers label the parts of reasoning as output text. */
  function kindOfPart(event: JsonObject, part: JsonObject): Channel | undefined {
    const owner = output.find(event.item_id ? { item_id: event.item_id } : event, undefined);
    const isThought = part.type === OUTPUT_TEXT.part && owner?.type === 'reasoning' && !owner.done;
    return isThought ? REASONING_TEXT : CHANNELS.get(part.type);
  }

  function readText(event: JsonObject, kind: Channel, holder: JsonObject, step: string): Told {
    const words = asText(step === 'delta' ? event.delta : holder[kind.field]);
    let item = output.find(event, kind.item);
    if (item?.done && kind.list && step !== 'done' && filled(event.item_id) !== item.id) item = undefined;
    // Without words it opens no item, since it may be mislabelled too.
    if (!item && !words) return { kind };
    const other = item || step === 'delta' ? undefined : output.find(event, undefined);
    if (other && !other.done) return { item: other };
    item ??= output.open(kind.item, filled(event.item_id), numeric(event.output_index));
    const part = item.partFor(kind, event, step === 'added');
    const block = item.write(kind, part, step === 'added' ? '' : words, step !== 'delta');
    if (step === 'delta') blocks.spot('delta', block, event, 'delta');
    else if (block.kind === 'tool_call') blocks.spotCall('whole', block, event, kind.field);
    return { item, kind, part };
  }

  return (event, name) => {
    const streamed = DELTAS.get(event.type);
    if (streamed) return readText(event, streamed, event, 'delta');
    const names = (asString(event.type) ?? name ?? '').split('.');
    const family = names[0] === 'response' ? names[1] : undefined;
    const step = names[2] ?? '';
    const isEnding = family ? ENDINGS.includes(family) : Array.isArray(event.output) || event.object === 'response';
    if (isEnding || (family && isObject(event.response))) {
      const response = family ? asObject(event.response) : event;
      reply.identify(response.id, response.model);
      return isEnding ? end(response, family) : {};
    }
    if (!family) return {};
    if (family === 'output_item')
      return isObject(event.item) ? { item: output.announce(event, event.item, step === 'done') } : {};
    const holder = isObject(event.part) ? event.part : event;
    const kind = holder === event ? CHANNELS.get(family) : kindOfPart(event, holder);
    if (kind && step !== 'annotation') return readText(event, kind, holder, step);
    const item = output.find(event, event.annotation ? 'message' : undefined);
    if (event.annotation) item?.cite(event.annotation);
    else item?.touch();
    return { item };
  };
}
