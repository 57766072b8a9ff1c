import type { Usage } from '../../model/block';
import { asArray, asObject, asString, isObject, type JsonObject } from '../../model/json';
import { asText, filled, numeric, positive, tierIn } from '../common/content';
import type { Assembler } from '../common/replies/assembler';
import { errorIn } from '../common/replies/errors';
import type { EventReader } from '../dialect';
import { Output } from './output';
import type { Channel } from './output-item';

/** For each family of text events and each type of part: its item, its channel, and the member with the whole text. */
const TEXTS = new Map<unknown, [item: string, channel: Channel, whole: string]>([
  ['output_text', ['message', 'text', 'text']],
  ['refusal', ['message', 'refusal', 'refusal']],
  ['reasoning_text', ['reasoning', 'reasoning', 'text']],
  ['reasoning', ['reasoning', 'reasoning', 'text']],
  ['reasoning_summary_text', ['reasoning', 'summary', 'text']],
  ['summary_text', ['reasoning', 'summary', 'text']],
  ['function_call_arguments', ['function_call', 'arguments', 'arguments']],
  ['custom_tool_call_input', ['custom_tool_call', 'arguments', 'input']],
  ['mcp_call_arguments', ['mcp_call', 'arguments', 'arguments']],
  ['code_interpreter_call_code', ['code_interpreter_call', 'arguments', 'code']],
]);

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

export function readResponsesReply(reply: Assembler): EventReader {
  const blocks = reply.choice();
  const output = new Output(blocks);
  let endedId: string | undefined;

  function end(response: JsonObject, ending: string | undefined): void {
    reply.count(usageOf(response));
    // A closing event that comes twice must not add its output twice.
    if (endedId === asText(response.id)) return;
    endedId = asText(response.id);
    output.reconcile(asArray(response.output).map(asObject));
    const status = filled(response.status) ?? ending;
    reply.fail(errorIn({ error: response.error }));
    if (status === 'failed') reply.fail({ message: 'The response failed, and the server gave no reason.' });
    blocks.finish(filled(asObject(response.incomplete_details).reason) ?? status);
    reply.terminate();
  }

  function readText(event: JsonObject, family: string, step: string): void {
    const holder = isObject(event.part) ? event.part : event;
    const known = TEXTS.get(holder === event ? family : holder.type);
    if (!known) {
      output.find(event, undefined)?.touch();
      return;
    }
    const [type, channel, member] = known;
    const words = asText(step === 'delta' ? event.delta : holder[member]);
    const found = output.find(event, type);
    // A part that is only announced opens no item: servers mislabel the parts of reasoning as output text.
    if (!found && (!words || (step !== 'delta' && output.find(event, undefined)))) return;
    const item = found ?? output.open(type, filled(event.item_id), numeric(event.output_index));
    const part = numeric(channel === 'summary' ? event.summary_index : event.content_index) ?? 0;
    const block = item.write(channel, part, step === 'added' ? '' : words, step !== 'delta');
    if (step === 'delta') blocks.spot('delta', block, event, 'delta');
    else if (block.kind === 'tool_call') blocks.spotCall('whole', block, event, member);
  }

  return (event, name) => {
    const [prefix, family = '', step = ''] = (asString(event.type) ?? name ?? '').split('.');
    if (prefix !== 'response' || !family) {
      if (!Array.isArray(event.output) && event.object !== 'response') return;
      reply.identify(event.id, event.model);
      end(event, undefined);
    } else if (ENDINGS.includes(family) || isObject(event.response)) {
      const response = asObject(event.response);
      reply.identify(response.id, response.model);
      if (ENDINGS.includes(family)) end(response, family);
    } else if (family === 'output_item') {
      if (isObject(event.item)) output.announce(event, event.item, step === 'done');
    } else if (step === 'annotation') {
      if (event.annotation) output.find(event, 'message')?.cite(event.annotation);
    } else {
      readText(event, family, step);
    }
  };
}
