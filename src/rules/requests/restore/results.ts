import type { Block } from '../../../model/block';
import { type JsonObject, valueAt } from '../../../model/json';
import type { Message } from '../../../model/prompt';
import { type Edit, set } from '../../../wire/edit';
import { weave } from './weave';

/**
 * Gemini and chat templates match results to calls by position. So when calls return to their first order, results
 * that were in step with them move too.
 */
export function followCalls(body: JsonObject, message: Message, later: Message[], blocks: Block[]): Edit[] {
  const calls = message.parts.filter((part) => part.kind === 'tool_call');
  if (calls.length < 2) return [];
  const positions = calls.map((part, at) => ({ part, value: at }));
  const order = weave(
    blocks.filter(({ kind }) => kind === 'tool_call'),
    positions,
    (_, slot) => slot?.value,
  );
  const results = later.slice(0, calls.length).flatMap(({ parts }) => parts);
  const inStep = calls.every(({ callId, name }, at) => {
    const result = results[at];
    return result?.kind === 'tool_result' && (result.callId ?? callId) === callId && (result.name ?? name) === name;
  });
  if (!order || !inStep) return [];
  return order.flatMap((from, to) => {
    const [source, target] = [results[Number(from)], results[to]];
    return source && target && source !== target ? [set(target.path, valueAt(body, source.path) ?? null)] : [];
  });
}
