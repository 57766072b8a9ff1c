import { defineRequestRule } from '../../../faults/define';
import { assistant, callItem, outputItem, text, user } from '../../../faults/examples/requests';
import { asObject, isObject } from '../../../model/json';
import { type Edit, remove, set } from '../../../wire/edit';
import { childrenOf, type Entry, listOf } from '../../../wire/entries';
import { itemId } from './assistant-items';
import { inputOf } from './input';

function completeItem(item: Entry): Edit[] {
  const { path, value } = item;
  const reasoning = value.type === 'reasoning';
  const nulls = (reasoning ? ['status'] : ['id', 'status']).filter((field) => value[field] === null);
  const edits = nulls.map((field) => remove([...path, field]));
  if (reasoning && !value.id) edits.push(set([...path, 'id'], itemId('rs', item)));
  if (reasoning && !value.summary) edits.push(set([...path, 'summary'], []));
  if (value.role === 'assistant' && !value.type) edits.push(set([...path, 'type'], 'message'));
  const output = childrenOf(item, 'output');
  const chatText = output.filter((part) => part.value.type === 'text');
  return [
    ...edits,
    ...chatText.map((part) => set([...part.path, 'type'], 'input_text')),
    ...[...childrenOf(item, 'content'), ...output].flatMap(completeImage),
  ];
}

function completeImage({ path, value }: Entry): Edit[] {
  if (value.type !== 'input_image' && value.type !== 'image_url') return [];
  const { url, detail } = asObject(value.image_url);
  const edits = value.type === 'image_url' ? [set([...path, 'type'], 'input_image')] : [];
  if (url) edits.push(set([...path, 'image_url'], url));
  if (!value.detail) edits.push(set([...path, 'detail'], detail ?? 'auto'));
  return edits;
}

export const responsesRequiredFields = defineRequestRule({
  id: 'responses-required-fields',
  title: 'Fill in fields that strict servers require',
  description:
    'Gives images a `detail`, the `text` setting a `format`, assistant messages a `type`, and reasoning items an id and a summary. Leaves out a null id, status or tool description. Not for OpenAI, which looks ids up.',
  group: 'History',
  apis: ['responses'],
  request(request) {
    const setting = request.body.text;
    const format = isObject(setting) && !setting.format ? [set(['text', 'format'], { type: 'text' })] : [];
    const undescribed = listOf(request.body, 'tools').filter(({ value }) => value.description === null);
    const descriptions = undescribed.map(({ path }) => remove([...path, 'description']));
    return [...inputOf(request.body).flatMap(completeItem), ...descriptions, ...format];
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
