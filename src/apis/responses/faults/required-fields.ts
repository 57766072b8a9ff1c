import { z } from 'zod';
import { defineRequestRule } from '../../../faults/define';
import { assistant, callItem, outputItem, text, user } from '../../../faults/examples/requests';
import { asObject, isObject } from '../../../model/json';
import { type Edit, remove, set } from '../../../wire/edit';
import { childrenOf, type Entry, listOf } from '../../../wire/entries';
import { itemId } from './assistant-items';
import { inputOf } from './input';

/** The API lets a client leave these out, and each server insists on others of them. */
export const OPTIONAL_FIELDS = ['detail', 'format', 'type', 'null'] as const;
type Fields = (typeof OPTIONAL_FIELDS)[number][];

const options = z.object({
  fields: z
    .array(z.enum(OPTIONAL_FIELDS))
    .default([...OPTIONAL_FIELDS])
    .describe("Which of `detail`, `format`, a message's `type` and `null` values to mend."),
});

function completeItem(item: Entry, fields: Fields): Edit[] {
  const { path, value } = item;
  const reasoning = value.type === 'reasoning';
  const nulls = (reasoning ? ['status'] : ['id', 'status']).filter((field) => value[field] === null);
  const edits = fields.includes('null') ? nulls.map((field) => remove([...path, field])) : [];
  if (reasoning && !value.id) edits.push(set([...path, 'id'], itemId('rs', item)));
  if (reasoning && !value.summary) edits.push(set([...path, 'summary'], []));
  if (value.role === 'assistant' && !value.type && fields.includes('type'))
    edits.push(set([...path, 'type'], 'message'));
  const output = childrenOf(item, 'output');
  const chatText = output.filter((part) => part.value.type === 'text');
  return [
    ...edits,
    ...chatText.map((part) => set([...part.path, 'type'], 'input_text')),
    ...[...childrenOf(item, 'content'), ...output].flatMap((part) => completeImage(part, fields)),
  ];
}

function completeImage({ path, value }: Entry, fields: Fields): Edit[] {
  if (value.type !== 'input_image' && value.type !== 'image_url') return [];
  const { url, detail } = asObject(value.image_url);
  const edits = value.type === 'image_url' ? [set([...path, 'type'], 'input_image')] : [];
  if (url) edits.push(set([...path, 'image_url'], url));
  if (!value.detail && (detail || fields.includes('detail'))) edits.push(set([...path, 'detail'], detail ?? 'auto'));
  return edits;
}

export const responsesRequiredFields = defineRequestRule({
  id: 'responses-required-fields',
  title: 'Fill in fields that strict servers require',
  description:
    'Gives images a `detail`, the `text` setting a `format`, assistant messages a `type`, and reasoning items an id and a summary. Leaves out a null id, status or tool description. Not for OpenAI, which looks ids up.',
  group: 'History',
  apis: ['responses'],
  options,
  what: 'lacks a field that strict servers require, or has null for it',
  request({ body }, { fields }) {
    const lacksFormat = fields.includes('format') && isObject(body.text) && !body.text.format;
    const tools = fields.includes('null') ? listOf(body, 'tools') : [];
    return [
      ...inputOf(body).flatMap((item) => completeItem(item, fields)),
      ...tools.filter(({ value }) => value.description === null).map(({ path }) => remove([...path, 'description'])),
      ...(lacksFormat ? [set(['text', 'format'], { type: 'text' })] : []),
    ];
  },
  examples: {
    'A null description, which llama.cpp cannot read': {
      request: { tools: [{ type: 'function', name: 'run', description: null }] },
      becomes: { tools: [{ type: 'function', name: 'run' }] },
    },
    'An image with no detail, a message with no type and a text setting with no format': {
      request: {
        input: [user([{ type: 'input_image', image_url: 'data:,' }]), assistant('A chart')],
        text: { verbosity: 'low' },
      },
      becomes: {
        input: [
          user([{ type: 'input_image', image_url: 'data:,', detail: 'auto' }]),
          assistant('A chart', { type: 'message' }),
        ],
        text: { verbosity: 'low', format: { type: 'text' } },
      },
    },
    'A null id, and a chat-style part in an output': {
      request: { input: [callItem('a', { id: null }), outputItem('a', [text('passed')])] },
      becomes: { input: [callItem('a'), outputItem('a', [{ type: 'input_text', text: 'passed' }])] },
    },
  },
});
