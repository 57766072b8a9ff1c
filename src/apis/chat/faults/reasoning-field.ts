import { z } from 'zod';
import { defineRequestRule } from '../../../faults/define';
import { assistant, text } from '../../../faults/examples/requests';
import { asArray, asObject, asString, type Json, type JsonObject, type JsonPath } from '../../../model/json';
import { type Edit, insert, remove, set } from '../../../wire/edit';
import { REASONING_FIELDS as PLAIN, thoughtInContent } from '../thoughts';

const options = z.object({
  to: z
    .enum(['reasoning_content', 'reasoning', 'reasoning_details', 'tensorzero_extra_content', 'content'])
    .default('reasoning_content')
    .describe("The field that the server reads. `content` is Mistral's thinking part."),
  keep: z.boolean().default(false).describe('Leave the old field beside the new one.'),
});
type Options = z.infer<typeof options>;

const squeezed = (words: string): string => words.replace(/\s+/g, '');

/** The readable text of `reasoning_details` or a thought list. Summaries count only where there is nothing better. */
function listedText(list: Json | undefined): string {
  const joined = (field: string): string =>
    asArray(list)
      .map((entry) => asString(asObject(entry)[field]) ?? '')
      .join('');
  return joined('text') || joined('summary');
}

function textIn(message: JsonObject, field: Options['to']): string {
  if (field !== 'content') return asString(message[field]) ?? listedText(message[field]);
  return asArray(message.content)
    .map((part) => thoughtInContent(asObject(part), [])?.text ?? '')
    .join('');
}

/** The texts that `held` lacks, each once. */
function newTexts(message: JsonObject, held: string): string[] {
  const texts: string[] = [];
  for (const field of PLAIN) {
    const candidate = asString(message[field]) ?? '';
    if (![held, ...texts].some((known) => known.includes(candidate))) texts.push(candidate);
  }
  return held || texts.length ? texts : [listedText(message.reasoning_details)].filter(Boolean);
}

function write(message: JsonObject, target: JsonPath, to: Options['to'], held: string, added: string): Edit {
  if (PLAIN.includes(to)) return set(target, held ? `${held}\n\n${added}` : added);
  const own = message[to];
  const entry =
    to === 'content'
      ? { type: 'thinking', thinking: [{ type: 'text', text: added }] }
      : { type: to === 'reasoning_details' ? 'reasoning.text' : 'thought', text: added };
  if (Array.isArray(own)) return insert([...target, 0], entry);
  return set(target, own && typeof own === 'string' ? [entry, { type: 'text', text: own }] : [entry]);
}

function carry(message: JsonObject, path: JsonPath, { to, keep }: Options): Edit[] {
  const held = textIn(message, to);
  const added = newTexts(message, held).join('\n\n');
  const old = PLAIN.filter((field) => field !== to && (message[field] === null || typeof message[field] === 'string'));
  // A list that is already there is the server's own, and the plain text is only a mirror of it.
  const mirrored = !PLAIN.includes(to) && held !== '' && squeezed(held) === squeezed(added);
  return [
    ...(added && !mirrored ? [write(message, [...path, to], to, held, added)] : []),
    ...(keep ? [] : old.map((field) => remove([...path, field]))),
  ];
}

const DETAILS = [{ type: 'reasoning.text', text: 'Use npm.', signature: 'c2ln' }];

const saying = (fields: JsonObject): JsonObject => ({ messages: [assistant('Done', fields)] });

export const renameHistoryReasoning = defineRequestRule({
  id: 'rename-history-reasoning',
  title: 'Rename reasoning in the history',
  description:
    'Moves the reasoning of earlier assistant messages to the field that the server reads. Text carried twice counts once. `reasoning_details` is never removed, since it carries signatures.',
  group: 'Reasoning',
  apis: ['chat'],
  options,
  request: ({ body }, chosen) =>
    asArray(body.messages)
      .map(asObject)
      .flatMap((message, at) => (message.role === 'assistant' ? carry(message, ['messages', at], chosen) : [])),
  examples: {
    'Text carried twice': {
      request: saying({ reasoning: 'Use npm.', reasoning_details: DETAILS }),
      becomes: saying({ reasoning_details: DETAILS, reasoning_content: 'Use npm.' }),
    },
    'Keeping the old field': {
      options: { to: 'reasoning', keep: true },
      request: saying({ reasoning_content: 'Use npm.' }),
      becomes: saying({ reasoning_content: 'Use npm.', reasoning: 'Use npm.' }),
    },
    'Into details': {
      options: { to: 'reasoning_details' },
      request: saying({ reasoning: 'Use npm.' }),
      becomes: saying({ reasoning_details: [{ type: 'reasoning.text', text: 'Use npm.' }] }),
    },
    "Into Mistral's thinking part": {
      options: { to: 'content' },
      request: saying({ reasoning_content: 'Use npm.' }),
      becomes: saying({ content: [{ type: 'thinking', thinking: [text('Use npm.')] }, text('Done')] }),
    },
  },
});
