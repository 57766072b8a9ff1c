import { asArray, asObject, type JsonObject } from '../../model/json';
import type { Assembler } from '../assembler';
import { filled, numeric, text } from '../content';

const TEXT_FIELDS = ['outputText', 'generation', 'completion', 'text'];
const REASON_FIELDS = ['completionReason', 'stop_reason', 'finish_reason'];

/** InvokeModel's text-only replies: Titan, Llama, Mistral, Cohere, Jurassic and the first Claude models. */
export function readCompletion(reply: Assembler, event: JsonObject): void {
  const [listed] = asArray(event.results ?? event.outputs ?? event.generations ?? event.completions);
  const result = asObject(listed ?? event);
  const holder = asObject(result.data ?? result);
  const blocks = reply.choice();
  const field = TEXT_FIELDS.find((name) => filled(holder[name]));
  if (field) blocks.append(blocks.latest ?? blocks.open(text('', field)), String(holder[field]));
  reply.count({
    input: numeric(event.inputTextTokenCount ?? event.prompt_token_count),
    output: numeric(result.tokenCount ?? event.totalOutputTextTokenCount ?? event.generation_token_count),
  });
  const reason = REASON_FIELDS.map((name) => filled(result[name])).find(Boolean);
  if (!reason) return;
  blocks.finish(reason);
  reply.terminate();
}
