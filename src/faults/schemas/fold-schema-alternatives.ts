import { asArray, asObject, asString, type Json, type JsonObject, valueAt } from '../../model/json';
import { distinctBy } from '../../model/lists';
import { declaring, defineToolConstraint, objectOf, unlessProviderTookIt } from '../define';
import { resolveRef, withNote } from './support/schemas';

export const COMBINERS = ['anyOf', 'oneOf', 'allOf'];

const distinct = (values: Json[]): Json[] => distinctBy(values, (value) => JSON.stringify(value));

function describe(branch: JsonObject): string {
  const names = asArray(branch.required ?? Object.keys(asObject(branch.properties))).map((name) => {
    const fixed = asObject(asObject(branch.properties)[String(name)]).const;
    return fixed === undefined ? name : `${name} = ${JSON.stringify(fixed)}`;
  });
  return `(${names.join(', ')})`;
}

function foldOne(schema: JsonObject, combiner: string, branches: JsonObject[]): JsonObject {
  const isAll = combiner === 'allOf';
  const formsIn = (each: JsonObject, name: string): Json[] => {
    const form = valueAt(each, ['properties', name]);
    return form === undefined ? [] : [form];
  };
  const names = new Set([schema, ...branches].flatMap((each) => Object.keys(asObject(each.properties))));
  const properties = [...names].map((name) => {
    const forms = distinct(branches.flatMap((branch) => formsIn(branch, name)));
    return [name, formsIn(schema, name)[0] ?? (forms.length === 1 ? forms[0] : { [isAll ? 'allOf' : 'anyOf']: forms })];
  });
  const demanded = branches.flatMap((branch) => asArray(branch.required));
  const always = demanded.filter(
    (name) => isAll || branches.every((branch) => asArray(branch.required).includes(name)),
  );
  const required = distinct([...asArray(schema.required), ...always]);
  const folded = {
    ...schema,
    [combiner]: undefined,
    type: 'object',
    properties: Object.fromEntries(properties),
    required: required.length > 0 ? required : schema.required,
  };
  const howMany = combiner === 'oneOf' ? 'exactly' : 'at least';
  return isAll ? folded : withNote(folded, `Give ${howMany} one of: ${branches.map(describe).join(', ')}.`);
}

/** `folded` has each schema once. One that is still being folded stands for nothing, which ends a cycle of references. */
function fold(schema: JsonObject, root: JsonObject, folded = new Map<JsonObject, JsonObject>()): JsonObject {
  const known = folded.get(schema);
  if (known) return known;
  folded.set(schema, {});
  const open = (branch: Json): JsonObject =>
    fold(resolveRef(root, asString(asObject(branch).$ref) ?? '') ?? asObject(branch), root, folded);
  const whole = COMBINERS.filter((combiner) => Array.isArray(schema[combiner])).reduce(
    (result, combiner) => foldOne(result, combiner, asArray(schema[combiner]).map(open)),
    schema,
  );
  folded.set(schema, whole);
  return whole;
}

const text = { type: 'string' };

export const foldSchemaAlternatives = defineToolConstraint({
  id: 'fold-schema-alternatives',
  title: 'Fold alternatives at the root of a tool schema',
  description:
    'Anthropic and OpenAI refuse anyOf, oneOf and allOf at the top of a schema. This makes one object of all their ' +
    'properties, and says in its description which go together. Nothing enforces that any more.',
  fit: (schema, tool) => (tool.schemaForm !== 'full' ? { schema: fold(schema, schema) } : {}),
  what: ({ schema }) => `has \`${COMBINERS.find((key) => schema[key])}\` at the top of its schema`,
  loses: 'Which properties go together is only said in the description.',
  finding: {
    id: 'schema-root-alternatives',
    title: 'Alternatives at the root of a schema',
    description: 'Anthropic and OpenAI want one plain object at the top of a tool schema.',
    wording: /\b(one|any|all)Of\b|parameters\.type|input_schema\.type|must (be a JSON Schema of|have) .?type/,
    because: 'and Anthropic and OpenAI refuse that',
    unprompted: true,
    options: unlessProviderTookIt,
  },
  examples: {
    'A path or a URL': {
      prompt: declaring({
        oneOf: [
          { properties: { path: text }, required: ['path'] },
          { properties: { url: text }, required: ['url'] },
        ],
      }),
      becomes: declaring(objectOf({ path: text, url: text }, { description: 'Give exactly one of: (path), (url).' })),
      refusal: 'tools.0.custom.input_schema: does not support oneOf, allOf, or anyOf at the top level',
      says: '"run", which has `oneOf`',
    },
  },
});
