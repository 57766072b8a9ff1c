import type { Message } from '../../model/prompt';
import type { ConversationService } from '../../service/conversations';
import type { ServiceContext } from '../context';
import type { Threader } from './threader';

export function createConversationService(context: ServiceContext, threader: Threader): ConversationService {
  return {
    async getFullPrompt({ id }) {
      const { prompt } = context.inspect(id).sent;
      if (!prompt) return null;
      const steps: Message[][] = [prompt.messages];
      let [at, { previousResponseId, tools }] = [id, prompt];
      while (previousResponseId !== null) {
        const previous = threader.previousOf(at);
        if (previous?.reply.id !== previousResponseId) break;
        const parts = previous.reply.choices[0].blocks.map((block) => ({ ...block, path: [] }));
        steps.push(parts.length ? [{ role: 'assistant', parts, path: [] }] : [], previous.sent.messages);
        if (tools.length === 0) tools = previous.sent.tools;
        at = previous.exchange;
        previousResponseId = previous.sent.previousResponseId;
      }
      return { ...prompt, tools, previousResponseId, messages: steps.reverse().flat() };
    },
  };
}
