// Codex leaves compaction to a server that it takes for OpenAI's. Any model can do it as a summary, which the client then
// keeps sealed in a compaction item.
import type { Content } from '../../model/block';
import { type Answer, type BlockEvent, eventsOfBlock } from '../../model/block-event';
import { asArray, asObject, asString, type Json, type JsonObject } from '../../model/json';
import { other } from '../common/content';
import { isEnvelope, seal, unseal } from '../common/envelope';
import { RefusedRequest } from '../common/replies/failure';
import { joined, type ReplyContext, type ReplyForm, secondsOf } from '../common/replies/reply-form';
import { typeOfItem } from './items';
import { usageOf } from './write-output';

const ASK = `Write a summary of this conversation, from which another model can carry on the work without seeing it. \
Give the user's goals and constraints, what has been done and decided, the files, names and facts that matter, and what \
remains to do. Answer with the summary alone.`;
const LEAD = 'The conversation so far was replaced by this summary:';

const userSays = (text: string): JsonObject => ({
  type: 'message',
  role: 'user',
  content: [{ type: 'input_text', text }],
});

export const isCompactPath = (url: string): boolean => /\/responses\/compact\/?(\?|$)/.test(url);

export const asksCompaction = (url: string, input: Json[]): boolean =>
  isCompactPath(url) || input.some((item) => asObject(item).type === 'compaction_trigger');

/** The summary in an item that Midstream made, as a message. Any other item comes back as it is. */
export function openCompaction(item: Json): Json {
  const { type, encrypted_content: sealed } = asObject(item);
  const summary = /^compaction/.test(String(type)) && isEnvelope(sealed) && asString(unseal(sealed).summary);
  return summary ? userSays(`${LEAD}\n\n${summary}`) : item;
}

/** The model has no tools, or it might go on working. */
export function askForSummary(body: JsonObject, input: Json[]): JsonObject {
  const { tools, tool_choice, parallel_tool_calls, text, ...plain } = body;
  const history = input.filter(
    (item) => !['compaction_trigger', 'additional_tools'].includes(typeOfItem(asObject(item))),
  );
  return { ...plain, input: [...history, userSays(ASK)] };
}

/** A summary that is missing or cut short must not take the history's place. */
function compactionOf({ blocks, reason }: Pick<Answer, 'blocks' | 'reason'>, { unique }: ReplyContext): Content {
  const summary = joined(blocks, 'text').trim();
  if (!summary || reason === 'length' || reason === 'filtered') {
    throw new RefusedRequest(502, `The model wrote ${summary ? 'only part of a' : 'no'} summary of the conversation.`);
  }
  return other('compaction', { id: `cmp_${unique}`, type: 'compaction', encrypted_content: seal({ summary }) });
}

/** Replies whose one item is the compaction. */
export function compactionReplies(usual: ReplyForm, input: Json[]): ReplyForm {
  return {
    ...usual,
    stream(context) {
      const writer = usual.stream(context);
      const blocks: Content[] = [];
      const eventsFor = (event: BlockEvent): BlockEvent[] => {
        if (event.type === 'close') blocks.push(event.block);
        if (event.type === 'start' || event.type === 'fail') return [event];
        return event.type === 'end' ? [...eventsOfBlock(compactionOf({ ...event, blocks }, context)), event] : [];
      };
      return { ...writer, write: (event) => eventsFor(event).map(writer.write).join('') };
    },
    whole(answer, context) {
      const compaction = compactionOf(answer, context);
      if (!isCompactPath(context.url)) return usual.whole({ ...answer, blocks: [compaction] }, context);
      const asked = input.map(asObject).filter((item) => typeOfItem(item) === 'message' && item.role === 'user');
      const kept = asked.map(({ content }) =>
        typeof content === 'string' ? userSays(content) : { type: 'message', role: 'user', content: asArray(content) },
      );
      return JSON.stringify({
        id: `resp_${context.unique}`,
        object: 'response.compaction',
        created_at: secondsOf(context),
        output: [...kept, compaction.wire],
        usage: usageOf(answer.usage),
      });
    },
  };
}
