import { z } from 'zod';
import { mapChildren } from '../../apis/common/requests/schemas';
import { asString, type JsonObject } from '../../model/json';
import { blame, declaring, defineToolConstraint, objectOf } from '../define';
import { keywordsIn, MOST_INLINED, merged, resolveRef } from './support/schemas';

/** The schema with its references written out. One that refers to itself or to elsewhere stays as it is, unless `cut`. */
function inlined(root: JsonObject, cut: boolean): JsonObject {
  let count = 0;
  let isEndless = false;
  function inline(schema: JsonObject, open: string[]): JsonObject {
    const { $ref, ...own } = schema;
    const ref = asString($ref);
    if (ref === undefined || isEndless) return mapChildren(schema, (child) => inline(child, open));
    const target = open.includes(ref) || ++count > MOST_INLINED ? undefined : resolveRef(root, ref);
    if (!target && cut) return mapChildren({ type: 'object', ...own }, (child) => inline(child, open));
    isEndless ||= !target;
    return target ? inline(merged(own, target), [...open, ref]) : schema;
  }
  const { $defs, definitions, ...body } = root;
  const whole = inline(body, []);
  return count === 0 || isEndless ? root : whole;
}

const options = objectOf({ count: { type: 'integer' } }, { description: 'Options.' });

export const inlineSchemaRefs = defineToolConstraint({
  id: 'inline-schema-refs',
  title: 'Write out the references of tool schemas',
  description:
    'Puts what each $ref points at in its place, which allows the same values. A schema that refers to itself is left as it is, unless you have it cut.',
  options: z.object({
    cut: z.boolean().default(false).describe('End a schema that refers to itself in an object of any form.'),
  }),
  loses: ({ cut }) => (cut ? 'The inner levels of a recursive schema are no longer described.' : undefined),
  fit: (schema, _, { cut }) => (keywordsIn(schema).has('$ref') ? { schema: inlined(schema, cut) } : {}),
  what: () => 'has a `$ref` in its schema',
  finding: {
    id: 'schema-reference-refused',
    title: 'A reference in a tool schema is refused',
    description:
      'Some servers do not follow `$ref`, or take no keyword beside it. Pydantic makes one for each nested model.',
    wording:
      /^(?!.*Unknown name).*(\$ref|\$defs|resolving ref|unresolv\w{1,4} ref|PointerToNowhere|(recursive|circular).{0,20}(schema|ref))/im,
    find: (seen, rule) => blame(seen, [rule]) ?? blame(seen, [[rule, { cut: true }]]),
  },
  examples: {
    'A schema that refers to itself, cut': {
      options: { cut: true },
      prompt: declaring(objectOf({ next: { $ref: '#' } })),
      becomes: declaring(objectOf({ next: objectOf({ next: { type: 'object' } }) })),
      refusal: 'Recursive JSON schemas are not currently supported',
    },
    'A description beside a reference': {
      prompt: declaring(
        objectOf({ how: { $ref: '#/$defs/Options', description: 'How.' } }, { $defs: { Options: options } }),
      ),
      becomes: declaring(objectOf({ how: { ...options, description: 'How.' } })),
      refusal: "At path 'properties.how': conflicting keywords found after $ref expansion: description",
    },
    'A schema that refers to itself': { prompt: declaring(objectOf({ next: { $ref: '#' } })) },
  },
});
