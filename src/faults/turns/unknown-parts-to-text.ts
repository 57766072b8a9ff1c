import { z } from 'zod';
import type { Content } from '../../model/block';
import { asObject, type Json, type JsonObject } from '../../model/json';
import type { Part } from '../../model/prompt';
import { defineConstraint } from '../define';
import { text, user } from '../support/sketch';
import { contentOf, findContent, isImage, type Misfit } from './support/media';
import { isPlainResult, isReference } from './support/pairing';

/** The wire type of a block that is none of text, reasoning, a function's call and its result. */
function typeOf(content: Content): string | undefined {
  if (content.kind === 'other') return content.type;
  if (content.kind === 'tool_call') return content.style === 'server' || content.wire ? content.sources[0] : undefined;
  return content.kind === 'tool_result' && !isPlainResult(content) ? content.type : undefined;
}

/** It stands for a part of the conversation that only its own server can read, so no text can stand for it. */
const isSealedHistory = (part: Part): boolean =>
  part.kind === 'other' &&
  (isReference(part) || Boolean(asObject(part.wire).encrypted_content && /compaction/.test(part.type)));

/** The types of the blocks that only some servers know, in these parts or in their results. Images have rules of their own. */
export function unusualTypes(parts: Part[]): string[] {
  const blocks = parts.flatMap((part) => (isSealedHistory(part) ? [] : [part, ...contentOf(part)]));
  return [...new Set(blocks.flatMap((block) => (isImage(block) ? [] : (typeOf(block) ?? []))))];
}

/** What a model cannot read would only fill its context. */
const isUnreadable = (key: string, value: Json): boolean =>
  key.startsWith('encrypted_') || (typeof value === 'string' && /^(data:|[\w+/=]{200})/.test(value));

function inWords(content: Content, type: string): Pick<Misfit, 'loses' | 'becomes'> {
  let said = asObject(content.wire);
  if (content.kind === 'tool_call') said = { name: content.name, input: content.arguments };
  if (content.kind === 'tool_result' && !content.wire) said = { output: content.text };
  let isWhole = true;
  const fields = JSON.stringify(said, (key, value) => {
    if (/^(type|cache_control|signature)$/.test(key)) return undefined;
    isWhole &&= !isUnreadable(key, value);
    return isUnreadable(key, value) ? undefined : value;
  });
  const loses = isWhole
    ? `A ${type} is sent as text`
    : `The content of a ${type} is left out, and only its description is sent`;
  return { loses, becomes: text(`[${type}] ${fields}`) };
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
  find: (prompt, { body, options: { types } }) =>
    findContent(prompt, body, (content) => {
      const type = typeOf(content) ?? '';
      if (!types.includes(type)) return undefined;
      return { what: `a block of type ${type}`, ...inWords(content, type) };
    }),
  examples: {
    "Claude Code's tool search": {
      api: 'anthropic',
      options: { types: ['tool_reference'] },
      request: { messages: [{ role: 'user', content: [REFERENCE] }] },
      becomes: {
        messages: [{ role: 'user', content: [{ ...REFERENCE, content: '[tool_reference] {"tool_name":"Fetch"}' }] }],
      },
    },
    'A block that is new': {
      apis: ['anthropic', 'chat', 'responses'],
      options: { types: ['input_chart'] },
      prompt: withBlock({ type: 'input_chart', bars: 3 }, 'input_chart'),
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
