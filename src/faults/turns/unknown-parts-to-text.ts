import { z } from 'zod';
import type { Content } from '../../model/block';
import { asObject, type Json, type JsonObject } from '../../model/json';
import type { Prompt } from '../../model/prompt';
import { anyOf, defineConstraint } from '../define';
import { text, user } from '../support/sketch';
import { findContent, isImage } from './support/media';
import { isPlainResult } from './support/pairing';

/** The wire type of a block that is none of text, reasoning, a function's call and its result. */
function typeOf(content: Content): string | undefined {
  if (content.kind === 'other') return content.type;
  if (content.kind === 'tool_call') return content.style === 'server' || content.wire ? content.sources[0] : undefined;
  return content.kind === 'tool_result' && !isPlainResult(content) ? content.type : undefined;
}

/** What a model cannot read would only fill its context. */
const readable = (key: string, value: Json): Json | undefined =>
  /^(type|cache_control|encrypted_\w+|signature)$/.test(key) ||
  (typeof value === 'string' && /^(data:|[\w+/=]{200})/.test(value))
    ? undefined
    : value;

function inWords(content: Content): string {
  let said = asObject(content.wire);
  if (content.kind === 'tool_call') said = { name: content.name, input: content.arguments };
  if (content.kind === 'tool_result' && !content.wire) said = { output: content.text };
  return `[${typeOf(content)}] ${JSON.stringify(said, readable)}`;
}

const COMPLAINS = /unknown|unsupported|not supported|unrecogni[sz]ed|invalid|does not match any|Input tag|unexpected/i;
/** Templates and llama.cpp say that a part is wrong, and not which. */
const NAMES_NONE =
  /unsupported content\[\]\.type|Only text.{0,40}(chunks|blocks) are supported|Unexpected (item type in )?content( type)?\./i;
const LISTS_TYPES = /(expected|supported (types|values)|must be|one of).*/gi;

/** Images have a finding of their own, and so have whole items. */
function typesRefused({ messages }: Prompt, said: string): string[] {
  const words = new Set(said.replace(LISTS_TYPES, '').split(/[^\w-]+/));
  const blocks = messages.flatMap(({ parts }) =>
    parts.flatMap((part) => [
      ...(part.path.length > 2 ? [part] : []),
      ...((part.kind === 'tool_result' && part.content) || []),
    ]),
  );
  const types = new Set(blocks.flatMap((block) => (isImage(block) ? [] : (typeOf(block) ?? []))));
  const named = [...types].filter((type) => type !== 'unknown' && words.has(type));
  // A server's own call and its result go together.
  const family = /_tool_(use|result)$/;
  const kin = named.some((type) => family.test(type)) ? [...types].filter((type) => family.test(type)) : [];
  return NAMES_NONE.test(said) ? [...types] : [...new Set([...named, ...kin])];
}

const withBlock = (wire: JsonObject, type: string) => [
  user('Read it.', { kind: 'other', type, wire, sources: [], path: [] }),
];
const REFERENCE = { type: 'tool_result', tool_use_id: 'a', content: [{ type: 'tool_reference', tool_name: 'Fetch' }] };

export const unknownPartsToText = defineConstraint({
  id: 'unknown-parts-to-text',
  title: 'Turn blocks that the server does not know into text',
  description:
    'Each block or item of the named types becomes a line of text with its type and its fields. Files and encrypted fields are left out.',
  group: 'History',
  apis: ['anthropic', 'chat', 'responses', 'gemini', 'bedrock'],
  safety: 'lossy',
  options: z.object({
    types: z.array(z.string()).default([]).describe('Wire types, such as `tool_reference` or `document`.'),
  }),
  find: (prompt, { options: { types } }) =>
    findContent(prompt, (content) => {
      const type = typeOf(content) ?? '';
      if (!types.includes(type)) return undefined;
      return { what: `a block of type ${type}`, loses: `A ${type} is sent as text`, becomes: text(inWords(content)) };
    }),
  finding: {
    id: 'content-block-unsupported',
    title: 'A block of a type that the server does not know',
    description:
      "The history holds a block that only the API's own vendor has, such as a document or a tool search's result.",
    affects: 'Compatible endpoints and local servers, on every later turn',
    wording: anyOf(COMPLAINS, NAMES_NONE),
    because: 'which this server does not know',
    options({ prompt, said }) {
      const types = typesRefused(prompt, said);
      return types.length > 0 ? { types } : null;
    },
  },
  examples: {
    "Claude Code's tool search": {
      api: 'anthropic',
      options: { types: ['tool_reference'] },
      request: { messages: [{ role: 'user', content: [REFERENCE] }] },
      refusal: 'messages[0].content: unknown variant `tool_reference`, expected `text` at line 1 column 412',
      becomes: {
        messages: [{ role: 'user', content: [{ ...REFERENCE, content: '[tool_reference] {"tool_name":"Fetch"}' }] }],
      },
    },
    'A block that is new': {
      apis: ['anthropic', 'chat', 'responses'],
      options: { types: ['input_chart'] },
      prompt: withBlock({ type: 'input_chart', bars: 3 }, 'input_chart'),
      refusal: 'unknown content type: input_chart',
      becomes: [user('Read it.', '[input_chart] {"bars":3}')],
    },
    'The same, where a block is named by its member': {
      apis: ['gemini', 'bedrock'],
      options: { types: ['chart'] },
      prompt: withBlock({ chart: { bars: 3 } }, 'chart'),
      becomes: [user('Read it.', '[chart] {"chart":{"bars":3}}')],
    },
  },
});
