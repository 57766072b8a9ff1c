import type { Content } from '../../../model/block';
import { asArray, asObject, type JsonObject } from '../../../model/json';
import { NEW, type Part, type Prompt } from '../../../model/prompt';
import type { Breach } from '../../rule';
import { replacing, withReplacements } from '../../support/replace';
import { user } from '../../support/sketch';
import { runsOf, sentAt } from './messages';
import { isPlainResult } from './pairing';

export const isImage = (part: Content): boolean =>
  part.kind === 'other' && (/^(input_)?image(_url)?$/.test(part.type) || /^image\//.test(part.media?.type ?? ''));

/** What a result holds, where that is more than text. */
export const contentOf = (part: Part): Content[] => (part.kind === 'tool_result' && part.content) || [];

/** Whether a text of this result has a field beside its words, such as a cache marker. */
function hasMarkedText(result: Part, body: JsonObject): boolean {
  const { content, output } = sentAt(body, result);
  return asArray(content ?? output).some(
    (piece) => 'text' in asObject(piece) && Object.keys(asObject(piece)).length > 2,
  );
}

/** A result with other parts. Where they are all plain text, it has only that. */
export function withContent(result: Part, content: Content[], body: JsonObject): Part {
  if (result.kind !== 'tool_result') return result;
  const words = content.flatMap((each) => (each.kind === 'text' ? [each.text] : []));
  const isList = words.length < content.length || (words.length > 0 && hasMarkedText(result, body));
  return { ...result, text: words.join('\n'), content: isList ? content : undefined };
}

/** What is wrong with a piece of content, and what takes its place. */
export interface Misfit extends Omit<Breach, 'path'> {
  becomes: Content;
}

/** The parts of the history that `judge` faults, and the results that hold such content. */
export function findContent(
  { messages }: Prompt,
  body: JsonObject,
  judge: (content: Content) => Misfit | undefined,
): Breach[] {
  function breachAt(part: Part): Breach | [] {
    const own = judge(part);
    if (own) return { ...replacing(`is ${own.what}`, part, { path: NEW, ...own.becomes }), loses: own.loses };
    // A built-in tool's result has a form of its own, in which nothing else may stand.
    const content = isPlainResult(part) ? contentOf(part) : [];
    const misfits = content.map(judge);
    const first = misfits.find(Boolean);
    if (!first) return [];
    const mended = content.map((each, at) => misfits[at]?.becomes ?? each);
    return { ...replacing(`holds ${first.what}`, part, withContent(part, mended, body)), loses: first.loses };
  }
  return messages.flatMap(({ parts }) => parts.flatMap(breachAt));
}

/** Makes the replacements, and has the user say each `said`. That goes behind the results, which stay with their calls. */
export function sayBehindResults(prompt: Prompt, breaches: (Breach & { part: Part; said: Part[] })[]): Prompt {
  const saidOf = new Map(breaches.map(({ part, said }) => [part, said]));
  const messages = runsOf(prompt.messages, (a, b) => a.role === 'tool' && b.role === 'tool').flatMap((run) => {
    const [first] = run;
    const said = run.flatMap(({ parts }) => parts.flatMap((part) => saidOf.get(part) ?? []));
    if (said.length === 0) return run;
    if (first.role === 'tool') return [...run, user(...said)];
    const end = first.parts.findLastIndex(({ kind }) => kind === 'tool_result') + 1;
    return { ...first, parts: first.parts.toSpliced(end, 0, ...said) };
  });
  return withReplacements({ ...prompt, messages }, breaches);
}
