import { asArray, asObject, type Json, type JsonObject } from '../../model/json';
import { asText, filled } from '../common/content';
import type { BlockOf } from '../common/replies/blocks';
import type { Sink } from './sink';

const FIELD = 'executed_tools';

/** Reads the tools that Groq ran itself. A stream tells of each twice: when it starts, and again with its output. */
export function executedToolsInto(sink: Sink): (delta: JsonObject) => void {
  const runs = new Map<Json | undefined, { call: BlockOf<'tool_call'>; isAnswered: boolean }>();
  return (delta) => {
    if (!delta[FIELD]) return;
    for (const [at, entry] of asArray(delta[FIELD]).map(asObject).entries()) {
      const name = filled(entry.name ?? entry.type) ?? 'tool';
      const key = entry.index ?? at;
      const common = { name, callId: `executed_${key}`, sources: [FIELD] };
      const known = runs.get(key);
      const call =
        known?.call ?? sink.open({ kind: 'tool_call', arguments: '', style: 'server', ...common }, [FIELD, at]);
      call.arguments = asText(entry.arguments) || call.arguments;
      sink.blocks.touch(call);
      const text = asText(entry.output ?? entry.search_results ?? entry.code_results ?? entry.browser_results);
      runs.set(key, { call, isAnswered: known?.isAnswered || text !== '' });
      if (!text || known?.isAnswered) continue;
      sink.blocks.close(call);
      sink.open({ kind: 'tool_result', type: FIELD, text, wire: entry, ...common }, [FIELD, at]);
    }
  };
}
