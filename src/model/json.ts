export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };
export type JsonPath = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

const NO_FIELDS: JsonObject = Object.freeze({});

// Captured JSON can have any shape. These read it without throwing: a wrong type reads as absent.
export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : NO_FIELDS);
export const asArray = (value: unknown): Json[] => (Array.isArray(value) ? value : []);
export const asString = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
export const asNumber = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

/** The parsed value, or undefined when the text is not JSON. */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function valueAt(root: Json | undefined, path: JsonPath): Json | undefined {
  let value = root;
  for (const step of path) {
    if (Array.isArray(value)) value = typeof step === 'number' ? value[step] : undefined;
    else value = isObject(value) && Object.hasOwn(value, step) ? value[step] : undefined;
  }
  return value;
}

/** The path to this very object, if it is inside `root`. */
export function pathTo(root: Json | undefined, target: JsonObject): JsonPath | undefined {
  const queue: [Json | undefined, JsonPath][] = [[root, []]];
  for (const [value, path] of queue) {
    if (value === target) return path;
    const members = Array.isArray(value) ? value.entries() : Object.entries(asObject(value));
    for (const [step, member] of members) if (typeof member === 'object') queue.push([member, [...path, step]]);
  }
  return undefined;
}

/** A copy with another value at `path`. It shares all that is not on the way there. */
export function withValue<Root extends Json | undefined>(root: Root, [step, ...rest]: JsonPath, value: Json): Root {
  if (step === undefined) return value as Root;
  const inner = withValue(valueAt(root, [step]), rest, value);
  if (Array.isArray(root)) return root.map((element, at) => (at === step ? inner : element)) as Root;
  return { ...asObject(root), [step]: inner } as Root;
}

/** The same, with any number of elements in the place of one. */
export function withElements(root: JsonObject, path: JsonPath, elements: Json[]): JsonObject {
  const [list, at] = [path.slice(0, -1), path.at(-1)];
  const spliced = asArray(valueAt(root, list)).flatMap((element, index) => (index === at ? elements : [element]));
  return withValue(root, list, spliced);
}

/** A path as people write it: `messages[2].content`. */
export function formatPath(path: JsonPath): string {
  const steps = path.map((step, at) => {
    if (typeof step === 'number') return `[${step}]`;
    if (!/^[A-Za-z_$][\w$-]*$/.test(step)) return `[${JSON.stringify(step)}]`;
    return at === 0 ? step : `.${step}`;
  });
  return steps.join('') || '(root)';
}
