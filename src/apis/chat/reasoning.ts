import { asObject, type JsonObject } from '../../model/json';
import { defined, encrypted, filled, reasoning } from '../common/content';
import type { BlockOf } from '../common/replies/blocks';
import type { Sink } from './sink';
import { REASONING_FIELDS, type Thought, thoughtsIn } from './thoughts';

type ReasoningBlock = BlockOf<'reasoning'>;

const squeezed = (words: string): string => words.replace(/\s+/g, '');

/** Joins the reasoning of one message. The same words under several names count once. */
export class ChatReasoning {
  private readonly byKey = new Map<string, ReasoningBlock>();
  private readonly listOf = new Map<ReasoningBlock, string>();
  /** Entries that a signature has ended. */
  private readonly signed = new Set<ReasoningBlock>();
  private last: ReasoningBlock | undefined;

  constructor(private readonly sink: Sink) {}

  read(delta: JsonObject, whole: boolean): void {
    const thoughts = thoughtsIn(delta, whole);
    if (thoughts.length > 0 || REASONING_FIELDS.some((field) => delta[field])) this.readAll(delta, thoughts);
    this.readOpaque(filled(delta.reasoning_opaque));
  }

  private readAll(delta: JsonObject, thoughts: Thought[]): void {
    const listed = thoughts.map((thought) => thought.text).join('');
    const echoes: string[] = [];
    const written = new Map<string, ReasoningBlock>();
    for (const field of REASONING_FIELDS) {
      const words = filled(delta[field]);
      if (!words) continue;
      const gist = words === listed ? words : squeezed(words);
      const twin = written.get(gist);
      if (listed === words || (listed && squeezed(listed).includes(gist))) echoes.push(field);
      else if (twin) this.carry(twin, delta, field);
      else written.set(gist, this.readString(delta, field));
    }
    for (const thought of thoughts) {
      const block = this.readThought(thought);
      if (block && thought.text) for (const field of echoes) this.carry(block, delta, field);
    }
  }

  /** Records that this field of the delta carries the block's words. Several may carry the same. */
  private carry(block: ReasoningBlock, delta: JsonObject, field: string): void {
    this.sink.blocks.touch(block, field);
    this.sink.blocks.spot('delta', block, delta, field);
  }

  /** The block that an entry went into. An entry that says nothing opens none. */
  readThought(thought: Thought): ReasoningBlock | undefined {
    const { source, text, signature, entry, member } = thought;
    const key = `${source} ${thought.key}`;
    const repeated = this.repeatsLast(thought);
    let block = repeated ? this.last : this.continued(thought, this.byKey.get(key));
    if (!block) {
      if (!text && !signature && !thought.encrypted && thought.position === undefined) return undefined;
      block = this.sink.open(reasoning('', source), thought.path, thought.position);
    }
    if (!repeated) this.sink.blocks.append(block, text);
    this.sink.blocks.touch(block, source);
    if (text && entry[member] === text) this.sink.blocks.spot('delta', block, entry, member);
    this.byKey.set(key, block);
    if (thought.form !== 'encrypted') this.last = block;
    if (signature && block.text) this.signed.add(block);
    if (text || thought.encrypted) block.form = thought.form;
    if (signature) block.signature = signature;
    if (thought.encrypted) block.encrypted = thought.encrypted;
    if (filled(entry.id)) block.itemId = filled(entry.id);
    if ((this.listOf.get(block) ?? source) === source) {
      this.listOf.set(block, source);
      block.wire = wireAfter(thought, block);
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
    if (!block || (this.signed.has(block) && thought.signature !== block.signature)) return undefined;
    return !thought.text || block === this.current ? block : undefined;
  }

  readString(delta: JsonObject, field: string): ReasoningBlock {
    const words = String(delta[field]);
    // White space alone does not resume reasoning.
    const open = this.current ?? (words.trim() ? undefined : this.last);
    const block = open && !this.signed.has(open) ? open : this.sink.open(reasoning('', field), [field]);
    this.sink.blocks.append(block, words);
    this.carry(block, delta, field);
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

/** The entry that a block stands for. A later fragment adds members, and its blanks erase nothing. */
function wireAfter({ entry, member, spell }: Thought, block: ReasoningBlock): JsonObject {
  const earlier = asObject(block.wire);
  const wire = { ...earlier, ...entry };
  for (const name in earlier) if (wire[name] === null || wire[name] === '') wire[name] = earlier[name];
  if (spell) return defined({ ...wire, ...spell(block.text) });
  if (block.text) wire[member] = block.text;
  return wire;
}
