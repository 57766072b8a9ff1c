import type { JsonPath } from '../../../model/json';
import { REASONING_FIELDS } from '../../../rules/requests/history/reasoning';
import { refusedFields } from '../../refusals';
import type { Seen } from './fault';

/** Each kind of refused field has its own repair, and so its own check. */
export type FieldKind = 'limit' | 'control' | 'reasoning' | 'essential' | 'other';

export const SAMPLING = ['temperature', 'top_p', 'top_k', 'presence_penalty', 'frequency_penalty'];

const CONTROLS = [...SAMPLING, 'reasoning', 'reasoning_effort', 'think', 'thinking'];
const SCHEMAS = ['parameters', 'input_schema', 'inputSchema', 'parametersJsonSchema', 'schema', 'responseSchema'];
const ESSENTIAL = [
  ...['model', 'messages', 'input', 'contents', 'system', 'instructions', 'tools', 'stream', 'previous_response_id'],
  ...['role', 'content', 'type', 'text', 'function', 'tool_calls', 'tool_call_id', 'call_id', 'arguments'],
];

function kindOf({ api }: Seen, path: JsonPath): FieldKind {
  const [first, last] = [String(path[0]), String(path.at(-1))];
  if (api === 'chat' && /^max_(completion_)?tokens$/.test(first)) return 'limit';
  if (CONTROLS.includes(first)) return 'control';
  if (first === 'messages' && path.length === 3 && REASONING_FIELDS.includes(last)) return 'reasoning';
  const inSchema = path.some((step) => SCHEMAS.includes(String(step)));
  const essential = ESSENTIAL.includes(last) && !(last === 'text' && path.length === 1);
  return inSchema || essential || (first === 'tools' && last === 'name') ? 'essential' : 'other';
}

/** The fields of one kind that the server's error names. */
export function refusedOfKind(seen: Seen, kind: FieldKind): JsonPath[] {
  return refusedFields(seen.said, seen.body).filter((path) => kindOf(seen, path) === kind);
}
