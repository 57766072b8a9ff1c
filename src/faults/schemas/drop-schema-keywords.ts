import { z } from 'zod';
import type { JsonObject } from '../../model/json';
import { declaring, defineToolConstraint, objectOf } from '../define';
import { keywordsIn, mapAll, withNote } from './support/schemas';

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
  examples: {
    'A bound, and a property named after it': {
      options: { keywords: ['minLength'] },
      prompt: declaring(objectOf({ minLength: { type: 'string', minLength: 1 } })),
      becomes: declaring(objectOf({ minLength: { type: 'string', description: '(minLength: 1)' } })),
    },
    'A keyword that restricts nothing': {
      options: { keywords: ['$schema'] },
      prompt: declaring(objectOf({}, { $schema: 'http://json-schema.org/draft-07/schema#' })),
      becomes: declaring(objectOf({})),
    },
  },
});
