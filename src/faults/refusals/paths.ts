// Places in a request, as servers write them.
import { type Json, type JsonPath, valueAt } from '../../model/json';
import type { Prompt } from '../../model/prompt';
import { camelCase } from '../../wire/changes';

/** Reads a path as servers write it: `messages.2.content` or `messages[2].content`. */
export function parsePath(text: string): JsonPath {
  const steps = text.split(/[.[\]]+/).filter(Boolean);
  return steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}

/** The steps of a server's path that the body has, in any case. The others are its own labels, such as `body`. */
export function resolvePath(body: Json | undefined, path: JsonPath): JsonPath {
  const resolved: (string | number)[] = [];
  for (const step of path) {
    const spellings = typeof step === 'string' ? [step, camelCase(step), snakeCase(step)] : [step];
    const found = spellings.find((spelling) => valueAt(body, [...resolved, spelling]) !== undefined);
    if (found !== undefined) resolved.push(found);
    // A gateway puts all the tools into Gemini's first, so the number that follows is the tool's.
    else if (/^function_?declarations$/i.test(String(step)) && typeof resolved.at(-1) === 'number') resolved.pop();
  }
  return resolved;
}

const snakeCase = (name: string): string => name.replace(/(?<=[a-z])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export const isUnder = (path: JsonPath, root: JsonPath): boolean =>
  root.length > 0 && root.every((step, at) => path[at] === step);

/** FastAPI puts arrows between a path's steps, and Pydantic the names of unions among them. */
export const withPlainPaths = (text: string): string =>
  text.replace(/ -> \S{1,40}\[\S{0,2000}\](?= ->)/g, '').replace(/(?<=\w) -> (?=\w)/g, '.');

const HISTORY_PATH = /\b(?:messages|input|contents|tools|system)(?:\.\d+|\[\d+\])(?:\.\w+|\[\d+\])*/;

/** The place in the request that an error points at, if it names one that exists. */
export function placeNamedIn(text: string, body: Json | undefined): JsonPath | undefined {
  const path = resolvePath(body, parsePath(HISTORY_PATH.exec(withPlainPaths(text))?.[0] ?? ''));
  return path.length ? path : undefined;
}

const TOOL_NUMBER = /\btools[.[]\d+\]?(\.function_?declarations[.[]\d+)?/gi;

/** Puts the tool's name beside each `tools.37` in a server's text. */
export function nameTools(text: string, prompt: Prompt | null): string {
  const numbersOf = (path: JsonPath): JsonPath => path.filter((step) => typeof step === 'number');
  const listed = prompt?.tools.filter(({ path }) => path.includes('tools')) ?? [];
  const tools = (text.match(TOOL_NUMBER) ?? []).flatMap(
    (written) => listed.find(({ path }) => isUnder(numbersOf(path), numbersOf(parsePath(written)))) ?? [],
  );
  const names = new Set(tools.map(({ name }) => `"${name}"`));
  return names.size ? `${text} (tool ${[...names].join(', ')})` : text;
}
