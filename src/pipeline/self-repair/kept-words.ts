import { decodeRequest, detectApi } from '../../apis';
import { dialectOf } from '../../apis/dialects';
import { wholeBody } from '../../model/capture';
import { asObject } from '../../model/json';
import { allParts, type Part, type Prompt } from '../../model/prompt';
import type { Draft } from './trial';

type Counts = Map<string, number>;

const textOf = (part: Part): string => (part.kind === 'text' || part.kind === 'tool_result' ? part.text : '');

/** A text may move, be joined to another or be quoted as JSON, so its words are counted. */
function countWords(texts: string[]): Counts {
  const counts: Counts = new Map();
  for (const text of texts) {
    for (const word of text.replace(/\\+[nrt]/g, ' ').match(/[\p{L}\p{N}]+/gu) ?? [])
      counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}

/** A result's text has a marker for each image, which is nobody's word. */
function saidIn(part: Part): string[] {
  if (part.kind !== 'tool_result' || !part.content) return [textOf(part)];
  return part.content.map((content) => (content.kind === 'text' ? content.text : ''));
}

/** Without what only its API needs, such as the member in which Gemini wraps a result. */
function promptOf({ request }: Draft): Prompt | null {
  const sent = { ...request, body: wholeBody(request.body) };
  const { json } = decodeRequest('http', sent);
  const api = detectApi(request, asObject(json));
  const { prompt } = decodeRequest(api, sent);
  return prompt && (dialectOf(api).requests?.leave?.(prompt) ?? prompt);
}

/**
 * Gives a test of whether a draft still goes to the same model, with all that the user said and the tools answered.
 * It holds whatever a rule says of itself.
 */
export function keepsWordsOf(original: Draft): (draft: Draft) => boolean {
  const before = promptOf(original);
  if (!before) return () => false;
  const precious = before.messages
    .flatMap(({ role, parts }) =>
      parts.filter(({ kind }) => kind === 'tool_result' || role === 'user' || role === 'tool'),
    )
    .flatMap(saidIn);
  return (draft) => {
    const after = promptOf(draft);
    if (!after || after.model !== before.model) return false;
    const spare = new Map<string, number>();
    for (const text of allParts(after).flatMap(saidIn)) spare.set(text, (spare.get(text) ?? 0) + 1);
    // Most texts are untouched, and need no counting.
    const moved = precious.filter((text) => {
      const left = spare.get(text) ?? 0;
      spare.set(text, Math.max(0, left - 1));
      return left === 0;
    });
    if (moved.length === 0) return true;
    const there = countWords([...spare].flatMap(([text, left]) => Array<string>(left).fill(text)));
    return [...countWords(moved)].every(([word, count]) => (there.get(word) ?? 0) >= count);
  };
}
