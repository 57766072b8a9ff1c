import { z } from 'zod';
import { defineRequestRule } from '../../../faults/define';
import { messageItem } from '../../../faults/examples/replies';
import { ASK, assistant, text } from '../../../faults/examples/requests';
import { digest } from '../../../faults/support/digest';
import { type Edit, set } from '../../../wire/edit';
import { childrenOf, type Entry } from '../../../wire/entries';
import { messagesOf } from './input';

const options = z.object({
  ids: z
    .boolean()
    .default(true)
    .describe('Give an id to a message that has none. Off toward OpenAI, which looks ids up.'),
  all: z.boolean().default(true).describe('Off, only a message with a part of the type `text` is completed.'),
});

/** An id that is the same on every turn, and differs between equal items. */
export const itemId = (prefix: string, { at, value }: Entry): string =>
  `${prefix}_${digest(JSON.stringify([at, value.content, value.summary]), 24)}`;

function completeItem(item: Entry, ids: boolean): Edit[] {
  const { path, value } = item;
  const edits = childrenOf(item, 'content').flatMap(completePart);
  if (!value.type) edits.push(set([...path, 'type'], 'message'));
  if (ids && !value.id) edits.push(set([...path, 'id'], itemId('msg', item)));
  if (!value.status) edits.push(set([...path, 'status'], 'completed'));
  return edits;
}

function completePart({ path, value }: Entry): Edit[] {
  const misnamed = value.type === 'text' || value.type === 'input_text';
  const edits = misnamed ? [set([...path, 'type'], 'output_text')] : [];
  if ((misnamed || value.type === 'output_text') && !value.annotations) edits.push(set([...path, 'annotations'], []));
  return edits;
}

export const responsesAssistantItems = defineRequestRule({
  id: 'responses-assistant-items',
  title: 'Complete assistant messages',
  description:
    'An assistant message with a list of parts becomes a full output item, with a type, an id, a status and `output_text` parts with annotations.',
  group: 'History',
  apis: ['responses'],
  options,
  request: ({ body }, { ids, all }) =>
    messagesOf(body, 'assistant')
      .filter((item) => Array.isArray(item.value.content))
      .filter((item) => all || childrenOf(item, 'content').some(({ value }) => value.type === 'text'))
      .flatMap((item) => completeItem(item, ids)),
  examples: {
    'An assistant message with only a role and parts': {
      request: { input: [ASK, assistant([text('Done')])] },
      becomes: { input: [ASK, { ...messageItem('Done'), id: 'msg_MolmKqp9OnZkAVXYrzON8O60' }] },
    },
    'String content stays': { request: { input: [ASK, assistant('Done')] } },
  },
});
