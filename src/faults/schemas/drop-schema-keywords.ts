import { z } from 'zod';
import type { JsonObject } from '../../model/json';
import { declaring, defineToolConstraint, objectOf, type Seen } from '../define';
import { squeezed } from '../refusals/mentions';
import { REFUSES_KEYWORD } from './simplify-tool-schemas';
import { isOptional, keywordsIn, keywordsOf, mapAll, withNote } from './support/schemas';

/** These never restricted a value, so nothing is lost with them. */
const ANNOTATION = /^(\$schema|\$id|\$comment|title|default|examples?|deprecated|readOnly|writeOnly|x-.*)$/;
/** A note would tell the model nothing. */
const NOT_WORTH_A_NOTE = /^(\$|x-|title$|additionalProperties$|propertyNames$)/;

function without(schema: JsonObject, keywords: string[]): JsonObject {
  const going = keywords.filter((keyword) => schema[keyword] !== undefined);
  if (going.length === 0) return schema;
  const rest = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !going.includes(keyword)));
  const notes = going
    .filter((keyword) => !NOT_WORTH_A_NOTE.test(keyword))
    .map((keyword) => `${keyword}: ${JSON.stringify(schema[keyword])}`);
  return notes.length > 0 ? withNote(rest, `(${notes.join(', ')})`) : rest;
}

/** The keywords of the request's schemas that the server names, leaving out a schema that it only quotes. */
function keywordsNamed({ said, prompt }: Seen): { keywords: string[] } | null {
  const words = new Set(
    said
      .replace(/["'][\w$-]+["']: ?(?=["'[{\d]|true|false)/gi, (key) => (/^\W(format|pattern)/.test(key) ? key : ''))
      .split(/[^\w$-]+/)
      .map(squeezed),
  );
  const keywords = keywordsOf(prompt.tools).filter((keyword) => isOptional(keyword) && words.has(squeezed(keyword)));
  return keywords.length > 0 && !REFUSES_KEYWORD.test(said) ? { keywords } : null;
}

export const dropSchemaKeywords = defineToolConstraint({
  id: 'drop-schema-keywords',
  title: 'Remove keywords from tool schemas',
  description:
    'Removes the keywords that you name, wherever they stand in a tool schema. What they said moves into the description, where the model reads it but the server does not enforce it.',
  options: z.object({
    keywords: z.array(z.string()).default([]).describe('The keywords to remove, such as pattern or format.'),
  }),
  fit: (schema, _, { keywords }) => ({ schema: mapAll(schema, (each) => without(each, keywords)) }),
  what({ schema, options: { keywords } }) {
    const used = keywords.filter((each) => keywordsIn(schema).has(each));
    return `has \`${used.join('`, `')}\` in its schema`;
  },
  loses: ({ keywords }) =>
    keywords.every((each) => ANNOTATION.test(each))
      ? undefined
      : `The server no longer enforces ${keywords.join(', ')}.`,
  finding: {
    id: 'schema-keyword-unsupported',
    title: 'A schema keyword that the server does not know',
    description: 'Each server reads its own part of JSON Schema, and some refuse the rest.',
    wording:
      /^(?=[\s\S]*(schema|keyword|grammar|tools?\W{1,2}\d|function\.parameters))[\s\S]*(not (yet )?(permitted|supported|allowed|implemented|a valid|a 'regex)|unsupported|unimplemented|unknown (key|field|prop)|unrecogni[sz]ed (key|field|prop)|does not support|Extra inputs)/i,
    because: 'which this server does not take',
    options: keywordsNamed,
  },
  examples: {
    'A bound, and a property named after it': {
      options: { keywords: ['minLength'] },
      prompt: declaring(objectOf({ minLength: { type: 'string', minLength: 1 } })),
      becomes: declaring(objectOf({ minLength: { type: 'string', description: '(minLength: 1)' } })),
      refusal: 'Unable to submit request because one or more schemas specified unsupported field min_length.',
    },
    'A keyword that restricts nothing': {
      options: { keywords: ['$schema'] },
      prompt: declaring(objectOf({}, { $schema: 'http://json-schema.org/draft-07/schema#' })),
      becomes: declaring(objectOf({})),
      refusal: "Unsupported JSON schema fields: {'$schema'}",
    },
  },
});
