import type { Usage } from '../../model/block';
import { asArray, asObject, isObject, type JsonObject } from '../../model/json';
import { filled, numeric, positive, sum, tierIn } from '../common/content';
import type { Assembler } from '../common/replies/assembler';
import { errorIn } from '../common/replies/errors';
import type { EventReader } from '../dialect';
import { ChatTurn } from './turn';

function usageOf(usage: JsonObject): Usage {
  const prompt = asObject(usage.prompt_tokens_details);
  const written = asObject(usage.completion_tokens_details);
  const completion = numeric(usage.completion_tokens ?? usage.output_tokens);
  const total = numeric(usage.total_tokens) ?? 0;
  const given = numeric(usage.prompt_tokens ?? usage.input_tokens);
  // Bridges from Claude may leave its cached tokens out of the prompt count, and xAI and Gemini leave reasoning out of
  // the completion count. The total has them all.
  const withCached = sum(given, usage.cache_read_input_tokens, usage.cache_creation_input_tokens);
  const input = sum(withCached, completion) === total ? withCached : given;
  return {
    input,
    output: completion === undefined ? undefined : Math.max(completion, input ? total - input : 0),
    cacheRead: numeric(
      prompt.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? usage.cache_read_input_tokens,
    ),
    cacheWrite: numeric(prompt.cache_write_tokens ?? usage.cache_creation_input_tokens),
    reasoning: numeric(written.reasoning_tokens ?? usage.reasoning_tokens),
    inputAudio: positive(prompt.audio_tokens),
    outputAudio: positive(written.audio_tokens),
    outputImage: positive(written.image_tokens),
    // With the user's own key at a provider, OpenRouter's figure is only its fee.
    charged: usage.is_byok ? undefined : positive(asObject(usage.cost).total_cost ?? usage.cost),
  };
}

/** Bedrock's DeepSeek and Mistral models have only `stop_reason`. Beside `finish_reason`, it is vLLM's stop string. */
export function finishReasonOf(choice: JsonObject): string | undefined {
  const reason = filled('finish_reason' in choice ? choice.finish_reason : choice.stop_reason);
  // Alibaba has sent the word for a choice that goes on.
  return reason === 'null' ? undefined : reason;
}

/** llama.cpp's own `/completions` has its one choice at the top level. */
function llamaChoice({ content, stop, stop_type }: JsonObject): JsonObject {
  const reason = stop_type === 'limit' ? 'length' : 'stop';
  return { text: content, finish_reason: stop ? reason : null };
}

export function readChatReply(reply: Assembler): EventReader {
  const turns = new Map<number, ChatTurn>();

  function readChoice(choice: JsonObject, index: number, event: JsonObject): void {
    let turn = turns.get(index);
    if (!turn) {
      turn = new ChatTurn(reply.choice(index));
      turns.set(index, turn);
    }
    turn.read(choice);
    if (choice.error) reply.fail(errorIn({ error: choice.error }));
    if (choice.usage) reply.count(usageOf(asObject(choice.usage)));
    if (choice.finish_reason === null) return;
    const reason = finishReasonOf(choice);
    if (reason || 'finish_reason' in choice) turn.blocks.spot('finish', undefined, choice, 'finish_reason');
    if (!reason) return;
    // vLLM and SGLang say which stop string it was. A number there is a token.
    if (index === 0) reply.stopString = filled(choice.matched_stop ?? choice.stop_reason);
    // Perplexity repeats its sources in every chunk.
    if (!turn.blocks.finishReason) turn.cite(asArray(event.search_results ?? event.citations));
    turn.blocks.finish(reason);
  }

  return (event) => {
    reply.identify(event.id, event.model);
    const choices = asArray(event.choices);
    for (let at = 0; at < choices.length; at++) {
      const choice = asObject(choices[at]);
      readChoice(choice, numeric(choice.index) ?? at, event);
    }
    if (!event.choices && typeof event.stop === 'boolean') {
      readChoice(llamaChoice(event), 0, event);
      reply.count({ input: numeric(event.tokens_evaluated), output: numeric(event.tokens_predicted) });
      if (event.stop) reply.terminate();
    }
    if (!event.usage && !event.x_groq) return;
    const groq = asObject(event.x_groq);
    const usage = event.usage ?? groq.usage;
    if (isObject(usage)) reply.count({ ...usageOf(usage), tier: tierIn(event.service_tier) });
    if (groq.error) reply.fail(errorIn(groq));
  };
}
