import { asArray, asObject, asString, isObject, type JsonObject, type JsonPath } from '../../model/json';
import { asText, type ContentOf, filled, numeric } from '../common/content';

/** The fields that hold reasoning as a string. */
export const REASONING_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_text', 'thinking'];

/** TensorZero's list, under its released name and its draft name. */
export const TENSORZERO_FIELDS = ['tensorzero_extra_content', 'tensorzero_reasoning_content'];

/** The lists in which gateways carry signed reasoning. */
export const SIGNED_LISTS = ['reasoning_details', 'thinking_blocks'];

const LISTS = [...SIGNED_LISTS, ...TENSORZERO_FIELDS];

/** Every member in which a message can carry reasoning. */
export const REASONING_MEMBERS = [...REASONING_FIELDS, 'reasoning_opaque', ...LISTS];

/** One entry, or streamed fragment of an entry, in a list of reasoning. */
export interface Thought {
  /** The list's field. */
  source: string;
  /** Fragments of one entry share a key. */
  key: string;
  form: ContentOf<'reasoning'>['form'];
  text: string;
  signature?: string;
  encrypted?: string;
  /** Its place among all blocks, where the server gives one. */
  position?: number;
  entry: JsonObject;
  path: JsonPath;
  /** The member of the entry that holds the text. */
  member: string;
  /** Where that is not a string: the members for the text, once its fragments are joined. */
  spell?(text: string): JsonObject;
}

const joinTexts = (parts: unknown, joint = ''): string =>
  asArray(parts)
    .map((part) => asString(part) ?? asString(asObject(part).text) ?? '')
    .join(joint);

function thoughtOf(entry: JsonObject, path: JsonPath, member: string, number: unknown): Thought {
  const source = String(path[0]);
  if (entry.type === 'reasoning.encrypted' || entry.type === 'redacted_thinking') {
    return {
      source,
      key: 'encrypted',
      form: 'encrypted',
      text: '',
      encrypted: filled(entry.data),
      entry,
      path,
      member,
    };
  }
  const form = member === 'summary' ? 'summary' : 'text';
  const text = asString(entry[member]) ?? '';
  return { source, key: `${member} ${number}`, form, text, signature: filled(entry.signature), entry, path, member };
}

export const positionOf = (entry: JsonObject): number | undefined => numeric(entry.insert_index ?? entry.index);

export const isThought = (entry: JsonObject): boolean => (entry.type ?? 'thought') === 'thought';

/** Members of TensorZero's chunks that a request does not take back. */
const STREAM_ONLY = { id: undefined, summary_id: undefined, summary_text: undefined };

function readTensorZero(entry: JsonObject, path: JsonPath, at: number | undefined): Thought {
  const position = positionOf(entry);
  const thought = thoughtOf(entry, path, 'text', asText(at ?? entry.id ?? position));
  const summary = asString(entry.summary_text) ?? joinTexts(entry.summary, '\n\n');
  function spell(joined: string): JsonObject {
    if (entry.summary_text) return { ...STREAM_ONLY, summary: [{ type: 'summary_text', text: joined }] };
    return thought.text ? { ...STREAM_ONLY, text: joined } : STREAM_ONLY;
  }
  return { ...thought, ...(summary && !thought.text && { form: 'summary', text: summary }), position, spell };
}

/** Reasoning among the parts of `content`: Mistral's `thinking` chunks and Databricks' `reasoning` summaries. */
export function thoughtInContent(entry: JsonObject, path: JsonPath): Thought | null {
  const { type, thinking, summary } = entry;
  if (type !== 'thinking' && type !== 'redacted_thinking' && type !== 'reasoning') return null;
  const thought = thoughtOf(entry, path, type === 'reasoning' ? 'text' : 'thinking', undefined);
  if (type === 'thinking' && Array.isArray(thinking)) {
    thought.text = joinTexts(thinking);
    thought.spell = (text) => ({ thinking: [{ type: 'text', text }] });
  } else if (type === 'reasoning' && Array.isArray(summary)) {
    const signature = filled(asObject(summary.at(-1)).signature);
    const spell = (text: string): JsonObject => ({ summary: [{ type: 'summary_text', text, signature }] });
    return { ...thought, form: 'summary', text: joinTexts(summary), signature, spell };
  }
  return thought;
}

/** `at` is given in a whole message, where no entry continues another. */
function readEntry(entry: JsonObject, path: JsonPath, at: number | undefined): Thought | null {
  // LiteLLM carries Anthropic's blocks as they are.
  if (path[0] === 'thinking_blocks') return thoughtOf(entry, path, 'thinking', at);
  if (path[0] !== 'reasoning_details') return isThought(entry) ? readTensorZero(entry, path, at) : null;
  // OpenRouter and MiniMax. An entry's index tells it from others of its type, and is not a position.
  return thoughtOf(entry, path, entry.type === 'reasoning.summary' ? 'summary' : 'text', numeric(entry.index) ?? 0);
}

/** The entries of every reasoning list in a message or delta. */
export function thoughtsIn(message: JsonObject, whole: boolean): Thought[] {
  const thoughts: Thought[] = [];
  for (const field of LISTS) {
    if (!message[field]) continue;
    for (const [at, entry] of asArray(message[field]).entries()) {
      const thought = isObject(entry) && readEntry(entry, [field, at], whole ? at : undefined);
      if (thought) thoughts.push(thought);
    }
  }
  return thoughts;
}
