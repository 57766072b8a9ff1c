import { asObject, asString, type JsonObject } from '../../model/json';
import type { BlockOf } from '../blocks';
import { defined, encrypted, filled, reasoning } from '../content';
import type { Sink } from './sink';
import { REASONING_FIELDS, type Thought, thoughtsIn } from './thoughts';

type ReasoningBlock = BlockOf<'reasoning'>;

const squeezed = (words: string): string => words.replace(/\s+/g, '');

/** Members that only place a fragment in a stream. */
const STREAM_ONLY = ['summary_id', 'summary_text'];

/** Joins the reasoning of one message. The same words under several names count once. */
export class ChatReasoning {
  private readonly byKey = new Map<string, ReasoningBlock>();
  private readonly listOf = new Map<ReasoningBlock, string>();
  private last: ReasoningBlock | undefined;

  constructor(private readonly sink: Sink) {}

  read(delta: JsonObject): void {
    const thoughts = thoughtsIn(delta);
    const carriers: { words: string; blocks: ReasoningBlock[] }[] = [];
    const fields = REASONING_FIELDS.filter((field) => filled(delta[field]));
    const listed = squeezed(thoughts.map((thought) => thought.text).join(''));
    const repeatsList = (field: string): boolean => listed !== '' && listed.includes(squeezed(String(delta[field])));
    const onlySpace = (field: string): boolean => thoughts.some((thought) => thought.text === delta[field]);
    const echoes = fields.filter((field) => repeatsList(field) || onlySpace(field));

    for (const field of fields.filter((name) => !echoes.includes(name))) {
      const words = asString(delta[field]) ?? '';
      const twin = carriers.find((carrier) => carrier.words === words);
      if (twin) for (const block of twin.blocks) this.sink.blocks.touch(block, field);
      else carriers.push({ words, blocks: [this.readString(words, field)] });
    }
    for (const thought of thoughts) {
      const block = this.readThought(thought);
      if (block && thought.text) for (const field of echoes) this.sink.blocks.touch(block, field);
    }
    this.readOpaque(filled(delta.reasoning_opaque));
  }

  /** The block that an entry went into. An entry that says nothing opens none. */
  readThought(thought: Thought): ReasoningBlock | undefined {
    const { source, text, signature, entry } = thought;
    const key = `${source} ${thought.key}`;
    const repeated = this.repeatsLast(thought);
    let block = repeated ? this.last : this.continued(thought, this.byKey.get(key));
    if (!block) {
      if (!text && !signature && !thought.encrypted && thought.position === undefined) return undefined;
      block = this.sink.open(reasoning('', source), thought.path, thought.position);
    }
    if (!repeated) this.sink.blocks.append(block, text);
    this.sink.blocks.touch(block, source);
    this.byKey.set(key, block);
    if (thought.form !== 'encrypted') this.last = block;
    if (text || thought.encrypted) block.form = thought.form;
    Object.assign(block, defined({ signature, encrypted: thought.encrypted, itemId: filled(entry.id) }));
    if ((this.listOf.get(block) ?? source) === source) {
      this.listOf.set(block, source);
      block.wire = { ...merged(asObject(block.wire), entry), ...thought.spell(block.text) };
    }
    return block;
  }

  /** The last block, while nothing else has opened since. */
  private get current(): ReasoningBlock | undefined {
    return this.sink.blocks.latest === this.last ? this.last : undefined;
  }

  /** Some servers stream the words, then give them all again in a list or beside their signature. */
  private repeatsLast({ text, source, signature }: Thought): boolean {
    const { last } = this;
    if (!last || !text || text.length !== last.text.length) return false;
    return (!last.sources.includes(source) || Boolean(signature && !last.signature)) && text === last.text;
  }

  private continued(thought: Thought, sameKey: ReasoningBlock | undefined): ReasoningBlock | undefined {
    if (thought.form === 'encrypted') return undefined;
    if (thought.position !== undefined) return sameKey;
    const unlisted = this.last && !this.listOf.has(this.last) ? this.last : undefined;
    const block = sameKey ?? unlisted;
    // A signature may trail the answer, but it ends its entry.
    if (!thought.text) return block?.signature && thought.signature !== block.signature ? undefined : block;
    return block === this.current && !(block?.signature && block.text) ? block : undefined;
  }

  private readString(words: string, field: string): ReasoningBlock {
    // White space alone does not resume reasoning.
    const open = words.trim() ? this.current : this.last;
    const block = open && !open.signature ? open : this.sink.open(reasoning('', field), [field]);
    this.sink.blocks.append(block, words);
    this.sink.blocks.touch(block, field);
    this.last = block;
    return block;
  }

  /** Copilot sends the sealed form of its reasoning beside the text, or alone. */
  private readOpaque(data: string | undefined): void {
    if (!data) return;
    const field = 'reasoning_opaque';
    if (!this.last || (this.last.encrypted ?? data) !== data)
      this.last = this.sink.open(encrypted(data, field), [field]);
    this.last.encrypted = data;
    this.sink.blocks.touch(this.last, field);
  }
}

/** A later fragment adds members, and its blanks erase nothing. */
function merged(earlier: JsonObject, later: JsonObject): JsonObject {
  const adds = ([key, value]: [string, unknown]): boolean =>
    !STREAM_ONLY.includes(key) && (!(key in earlier) || (value !== null && value !== ''));
  return { ...earlier, ...Object.fromEntries(Object.entries(later).filter(adds)) };
}
