import type { Content } from '../../model/block';
import { asArray, asObject, asString, isObject, type Json, type JsonObject, type JsonPath } from '../../model/json';
import { filled, mediaAt, other, text } from '../common/content';
import type { BlockOf } from '../common/replies/blocks';
import { ChatCalls, thoughtSignatureIn, withListedCalls } from './calls';
import { ChatReasoning } from './reasoning';
import type { Sink } from './sink';
import { isThought, positionOf, REASONING_FIELDS, TENSORZERO_FIELDS, thoughtInContent } from './thoughts';

/** A part of `content` that is not reasoning. */
export function readChatPart(part: JsonObject): Content {
  const type = asString(part.type) ?? (typeof part.text === 'string' ? 'text' : 'unknown');
  if (/^(input_|output_)?text$/.test(type)) return text(asString(part.text) ?? '', 'content');
  if (type === 'refusal') return { ...text(asString(part.refusal) ?? '', 'refusal'), refusal: true };
  const { url, file_data, data, format } = asObject(part[type]);
  const audio = filled(data) ? { type: `audio/${asString(format) ?? 'wav'}`, data: asString(data) } : undefined;
  return other(type, part, mediaAt(url ?? file_data ?? part[type]) ?? audio);
}

/** The name of the one member of a delta that says something. Empty if there are none, or several. */
function soleMemberOf(delta: JsonObject): string {
  let sole = '';
  for (const name in delta) {
    if (name === 'role' || delta[name] === null || delta[name] === '') continue;
    if (sole) return '';
    sole = name;
  }
  return sole;
}

/** One assistant message, read from its deltas or all at once. Within one of them: reasoning, then text, then calls. */
export class ChatMessage {
  private readonly reasoning: ChatReasoning;
  private readonly calls: ChatCalls;
  private prose: BlockOf<'text'> | undefined;
  /** The deltas have brought text, but only white space. */
  private blank = false;
  /** OpenRouter sends its sources before the text that rests on them. */
  private readonly earlyCitations: Json[] = [];
  private audio: BlockOf<'other'> | undefined;

  /** `afterReasoning` reads what only a reply has. */
  constructor(
    private readonly sink: Sink,
    private readonly afterReasoning?: (delta: JsonObject) => void,
  ) {
    this.reasoning = new ChatReasoning(sink);
    this.calls = new ChatCalls(sink);
  }

  read(delta: JsonObject, whole: boolean): void {
    // Nearly every delta has one thing to say, and is spared the search for all the rest.
    const sole = soleMemberOf(delta);
    const words = delta[sole];
    if (sole === 'content') this.readContent(delta, whole);
    else if (sole === 'tool_calls') this.readCalls(delta, whole);
    else if (typeof words === 'string' && REASONING_FIELDS.includes(sole)) this.reasoning.readString(delta, sole);
    else this.readAll(delta, whole);
  }

  private readAll(delta: JsonObject, whole: boolean): void {
    this.reasoning.read(delta, whole);
    this.afterReasoning?.(delta);
    this.readUnknownBlocks(delta);
    this.readContent(delta, whole);
    this.readText(delta, 'refusal');
    this.cite(asArray(delta.annotations));
    this.readAttachments(delta);
    this.readCalls(delta, whole);
    const signature = thoughtSignatureIn(delta);
    if (signature && this.sink.blocks.latest) this.sink.blocks.latest.signature ??= signature;
  }

  readText(holder: JsonObject, member: string): void {
    if (!filled(holder[member])) return;
    this.write(filled(holder[member]), member);
    this.sink.blocks.spot('delta', this.prose, holder, member);
  }

  /** Adds to the current text, unless `apart` asks for a block of its own. */
  private write(words: string | undefined, source: string, path?: JsonPath, apart = false): void {
    if (!words) return;
    const { blocks } = this.sink;
    // White space between calls is the tail of the earlier text, not a new block.
    const goesOn = !apart && (this.prose === blocks.latest || !words.trim());
    if (!this.prose || !goesOn || this.prose.sources[0] !== source) {
      this.prose = this.sink.open(
        { ...text('', source), ...(source === 'refusal' && { refusal: true }) },
        path ?? [source],
      );
      blocks.cite(this.prose, this.earlyCitations.splice(0));
    }
    blocks.append(this.prose, words);
  }

  private readCalls(delta: JsonObject, whole: boolean): void {
    const calls = asArray(withListedCalls(delta).tool_calls);
    for (let at = 0; at < calls.length; at++) this.readCall(asObject(calls[at]), ['tool_calls', at], whole);
    // Servers that fill the legacy field beside the list only repeat the call there.
    if (calls.length > 0) return;
    const legacy = asObject(delta.function_call);
    if (legacy.name || legacy.arguments) this.calls.read({ function: legacy }, ['function_call'], whole);
  }

  /** An entry of another type, with a body of that name, tells of a tool that the server ran. */
  private readCall(call: JsonObject, path: JsonPath, whole: boolean): void {
    const type = asString(call.type) ?? 'function';
    const isHosted = !call.function && type !== 'custom' && isObject(call[type]);
    if (isHosted) this.sink.open({ ...other(type, call), sources: ['tool_calls'] }, path);
    else this.calls.read(call, path, whole);
  }

  /** White space alone does not begin the answer: it neither splits the reasoning nor comes after the calls. */
  private writeDelta(words: string): void {
    const opensBlank = !this.prose && !words.trim();
    if (this.blank && words.trim()) {
      this.blank = false;
      this.sink.blocks.settle();
    }
    this.write(words, 'content');
    if (!opensBlank) return;
    this.blank = true;
    this.sink.blocks.float();
  }

  private readContent(delta: JsonObject, whole: boolean): void {
    const { content } = delta;
    if (typeof content !== 'object' || content === null) {
      // Cloudflare sends a token that is all digits as a number.
      const words = typeof content === 'number' ? String(content) : asString(content);
      if (words && !whole) this.writeDelta(words);
      else this.write(words, 'content');
      if (words) this.sink.blocks.spot('delta', this.prose, delta, 'content');
      return;
    }
    for (const [at, item] of (isObject(content) ? [content] : content).entries()) {
      const path = isObject(content) ? ['content'] : ['content', at];
      const part = isObject(item) ? item : { text: item };
      const thought = thoughtInContent(part, path);
      if (thought) this.reasoning.readThought(thought);
      else if (part.type === 'reference') this.cite([part]);
      else this.readPart(readChatPart(part), path, whole);
    }
  }

  private readPart(content: Content, path: JsonPath, whole: boolean): void {
    if (content.kind !== 'text') this.sink.open(content, path);
    else if (whole || content.refusal) this.write(content.text, content.refusal ? 'refusal' : 'content', path, whole);
    else if (content.text) this.writeDelta(content.text);
  }

  cite(citations: Json[]): void {
    if (this.prose) this.sink.blocks.cite(this.prose, citations);
    else for (const citation of citations) this.earlyCitations.push(citation);
  }

  private readAttachments(delta: JsonObject): void {
    if (!delta.images && !delta.audio) return;
    for (const [at, image] of asArray(delta.images).entries()) {
      // Ollama gives bare base64 where OpenRouter gives a content part.
      const content = isObject(image) ? readChatPart(image) : other('image', undefined, { data: asString(image) });
      this.sink.open({ ...content, sources: ['images'] }, ['images', at]);
    }
    if (isObject(delta.audio)) this.readAudio(delta.audio);
  }

  private readUnknownBlocks(delta: JsonObject): void {
    for (const field of TENSORZERO_FIELDS) {
      if (!delta[field]) continue;
      for (const [at, entry] of asArray(delta[field]).map(asObject).entries()) {
        if (isThought(entry)) continue;
        const content = { ...other(asString(entry.type) ?? 'unknown', entry), sources: [field] };
        this.sink.open(content, [field, at], positionOf(entry));
      }
    }
  }

  private readAudio({ id, transcript }: JsonObject): void {
    this.audio ??= this.sink.open(other('audio', {}), ['audio']);
    const earlier = asObject(this.audio.wire);
    const words = (asString(earlier.transcript) ?? '') + (asString(transcript) ?? '');
    this.audio.wire = { id: earlier.id ?? id, transcript: words };
    this.sink.blocks.touch(this.audio);
  }
}
