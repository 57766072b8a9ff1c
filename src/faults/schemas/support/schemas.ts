import { mapChildren } from '../../../apis/common/requests/schemas';
import { percentDecoded } from '../../../model/credential-names';
import { asArray, asObject, isObject, type JsonObject } from '../../../model/json';
import type { ToolSpec } from '../../../model/prompt';

/** Maps a schema and then every schema inside it. */
export const mapAll = (schema: JsonObject, map: (schema: JsonObject) => JsonObject): JsonObject =>
  mapChildren(map(schema), (child) => mapAll(child, map));

/** A schema and every schema inside it. */
export function schemasIn(schema: JsonObject): JsonObject[] {
  const all: JsonObject[] = [];
  mapAll(schema, (each) => {
    all.push(each);
    return each;
  });
  return all;
}

export const keywordsIn = (schema: JsonObject): Set<string> => new Set(schemasIn(schema).flatMap(Object.keys));

/** An object that names no property, which Gemini refuses in `parameters`. */
export const isEmptyObject = ({ type, properties }: JsonObject): boolean =>
  /^object$/i.test(String(type)) && Object.keys(asObject(properties)).length === 0;

/** References can multiply a schema's size with each level. */
export const MOST_INLINED = 500;

/** A target that holds a reference to itself would be written out without end. */
const MOST_MOVED = 50;

/** The schema, with a sentence added to its description. */
export function withNote(schema: JsonObject, note: string): JsonObject {
  return { ...schema, description: [schema.description, note].filter(Boolean).join(' ') };
}

/** Both schemas as one. Where they differ, `base` counts. */
export function merged(base: JsonObject, extra: JsonObject): JsonObject {
  const both = { ...extra, ...base };
  if (base.properties && extra.properties)
    both.properties = { ...asObject(extra.properties), ...asObject(base.properties) };
  if (base.required && extra.required)
    both.required = [...new Set([...asArray(base.required), ...asArray(extra.required)])];
  return both;
}

/** What a local `$ref` points at. */
export function resolveRef(root: JsonObject, ref: string): JsonObject | undefined {
  if (!ref.startsWith('#')) return undefined;
  const steps = ref.split('/').slice(1).map(percentDecoded);
  const target = steps.reduce<unknown>(
    (owner, step) =>
      typeof owner === 'object' && owner
        ? Reflect.get(owner, step.replaceAll('~1', '/').replaceAll('~0', '~'))
        : undefined,
    root,
  );
  return isObject(target) ? target : undefined;
}

/** `repaired`, with each reference written out whose target the repair has moved or removed. */
export function withMovedTargets(original: JsonObject, repaired: JsonObject): JsonObject {
  let count = 0;
  return mapAll(repaired, (schema) => {
    const { $ref, ...own } = schema;
    const target = typeof $ref === 'string' && !resolveRef(repaired, $ref) && resolveRef(original, $ref);
    if (!target) return schema;
    return ++count > MOST_MOVED ? own : merged(own, target);
  });
}

/** The keywords that stand anywhere in the tools' schemas. */
export const keywordsOf = (tools: ToolSpec[]): string[] => [
  ...new Set(tools.flatMap(({ schema }) => [...keywordsIn(asObject(schema))])),
];

/** Without the others there is no schema left, so they have repairs of their own. */
export const isOptional = (keyword: string): boolean =>
  !/^(type|properties|items|required|description|(any|one|all)Of|\$ref|\$defs|definitions)$/.test(keyword);
