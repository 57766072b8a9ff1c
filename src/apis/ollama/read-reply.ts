import { isObject } from '../../model/json';
import { ChatMessage } from '../chat/message';
import { sinkInto } from '../chat/sink';
import { filled, numeric, other } from '../common/content';
import type { Assembler } from '../common/replies/assembler';
import type { EventReader } from '../dialect';

/** Each line holds a piece of a Chat message, except that calls come whole. `/api/generate` has it at the top level. */
export function readOllamaReply(reply: Assembler): EventReader {
  const blocks = reply.choice();
  const message = new ChatMessage(sinkInto(blocks));
  return (event) => {
    reply.identify(undefined, event.model);
    message.read(isObject(event.message) ? event.message : event, true);
    message.readText(event, 'response');
    if (filled(event.image)) blocks.add(other('image', undefined, { data: filled(event.image) }));
    // Ollama gives up on a model that repeats itself, and then a whole reply is not done.
    reply.stoppedEarly = event.done === false ? 'length' : undefined;
    if (!(event.done ?? event.done_reason)) return;
    reply.count({
      input: numeric(event.prompt_eval_count),
      output: numeric(event.eval_count),
      cacheRead: numeric(event.prompt_eval_cached_count),
    });
    blocks.finish(filled(event.done_reason));
    reply.terminate();
  };
}
