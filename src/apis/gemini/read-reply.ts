import type { Block, Content, Usage } from '../../model/block';
import { asArray, asObject, isObject, type Json, type JsonObject, valueAt } from '../../model/json';
import { type ContentOf, filled, numeric, positive, sum, tierIn } from '../common/content';
import type { Assembler } from '../common/replies/assembler';
import type { BlockList, BlockOf } from '../common/replies/blocks';
import type { EventReader } from '../dialect';
import { PartialArgs } from './partial-args';
import { readGeminiPart } from './parts';

function tokensOf(details: Json | undefined, modality: string): number | undefined {
  const entry = details && asArray(details).find((each) => asObject(each).modality === modality);
  return positive(asObject(entry).tokenCount);
}

/** Up to Gemini 2.5, a prompt that searches is billed once, however many queries it makes. */
function searchesOf({ candidates, modelVersion }: JsonObject): number | undefined {
  const queries = asArray(valueAt(candidates, [0, 'groundingMetadata', 'webSearchQueries'])).filter(Boolean).length;
  return queries > 0 && /gemini-[12]\./.test(String(modelVersion)) ? 1 : positive(queries);
}

function usageOf(event: JsonObject): Usage {
  const usage = asObject(event.usageMetadata);
  return {
    input: sum(usage.promptTokenCount, usage.toolUsePromptTokenCount),
    output: sum(usage.candidatesTokenCount, usage.thoughtsTokenCount),
    cacheRead: numeric(usage.cachedContentTokenCount),
    reasoning: numeric(usage.thoughtsTokenCount),
    cacheReadAudio: tokensOf(usage.cacheTokensDetails, 'AUDIO'),
    inputAudio: tokensOf(usage.promptTokensDetails, 'AUDIO'),
    outputAudio: tokensOf(usage.candidatesTokensDetails, 'AUDIO'),
    outputImage: tokensOf(usage.candidatesTokensDetails, 'IMAGE'),
    tier: tierIn(usage.serviceTier),
    webSearches: searchesOf(event),
  };
}

/** Google's older SDKs ask for enums as numbers. Past these, Vertex and the Gemini API number them differently. */
const FINISH_REASONS = ['STOP', 'MAX_TOKENS', 'SAFETY', 'RECITATION'];
const BLOCK_REASONS = ['SAFETY'];

function reasonIn(value: unknown, namesFromOne: string[]): string | undefined {
  if (typeof value === 'number') return value ? (namesFromOne[value - 1] ?? 'OTHER') : undefined;
  return filled(value)?.endsWith('UNSPECIFIED') ? undefined : filled(value);
}

class Candidate {
  private streaming: { block: BlockOf<'tool_call'>; args: PartialArgs } | undefined;
  private prose: BlockOf<'text'> | undefined;

  constructor(private readonly blocks: BlockList) {}

  read(candidate: JsonObject): void {
    for (const part of asArray(asObject(candidate.content).parts).map(asObject)) {
      const content = readGeminiPart(part);
      if (content.kind === 'text' || content.kind === 'reasoning') this.write(content, part);
      else if (content.kind === 'tool_call' && isObject(part.functionCall)) this.call(content, part.functionCall);
      else this.add(content);
    }
    if (!this.prose || !(candidate.citationMetadata || candidate.groundingMetadata)) return;
    const { citationSources, citations } = asObject(candidate.citationMetadata);
    const cited = [citationSources, citations, asObject(candidate.groundingMetadata).groundingChunks].flatMap(asArray);
    this.blocks.cite(this.prose, cited);
  }

  private add(content: Content): Block {
    this.blocks.close(this.blocks.latest);
    return this.blocks.add(content);
  }

  /** Neighbouring pieces of one kind are one block, but no block takes two signatures. */
  private write(piece: ContentOf<'text' | 'reasoning'>, part: JsonObject): void {
    if (!piece.text && !piece.signature) return;
    let block = this.blocks.latest;
    const fits = piece.text ? block?.kind === piece.kind : block?.kind === 'text' || block?.kind === 'reasoning';
    if (block && fits && !(block.signature && piece.signature)) {
      this.blocks.append(block, piece.text);
      if (piece.signature) block.signature = piece.signature;
    } else {
      this.blocks.close(block);
      block = this.blocks.open(piece);
    }
    if (block.kind === 'text') this.prose = block;
    if (piece.text) this.blocks.spot('delta', block, part, 'text');
  }

  private call(content: ContentOf<'tool_call'>, wire: JsonObject): void {
    const { partialArgs, willContinue, args: whole } = wire;
    if (content.name || !this.streaming) {
      this.streaming = undefined;
      if (!willContinue && !partialArgs) {
        if (content.name || whole) this.blocks.spotCall('whole', this.add(content), wire, 'args');
        return;
      }
      this.blocks.close(this.blocks.latest);
      this.streaming = { block: this.blocks.open(content), args: new PartialArgs() };
    }
    const { block, args } = this.streaming;
    this.blocks.spotCall('whole', block, wire, 'args');
    const pieces = asArray(partialArgs).map(asObject);
    for (const piece of pieces) args.read(piece);
    if (content.signature) block.signature ??= content.signature;
    if (whole) block.arguments = content.arguments;
    this.blocks.touch(block);
    if (pieces.length) this.blocks.defer(block, () => Object.assign(block, { arguments: args.text }));
    if (willContinue || pieces.at(-1)?.willContinue) return;
    this.blocks.close(block);
    this.streaming = undefined;
  }
}

export function readGeminiReply(reply: Assembler): EventReader {
  const candidates = new Map<number, Candidate>();
  const unfinished = new Set<number>();
  return (wrapped) => {
    // Code Assist, which Gemini CLI uses when signed in, wraps each response.
    const event = isObject(wrapped.response) ? wrapped.response : wrapped;
    reply.identify(event.responseId, event.modelVersion);
    reply.count(usageOf(event));
    for (const [at, wire] of asArray(event.candidates).map(asObject).entries()) {
      const index = numeric(wire.index) ?? at;
      const candidate = candidates.get(index) ?? new Candidate(reply.choice(index));
      if (!candidates.has(index)) unfinished.add(index);
      candidates.set(index, candidate);
      candidate.read(wire);
      const reason = reasonIn(wire.finishReason, FINISH_REASONS);
      if (!reason) continue;
      reply.choice(index).finish(reason);
      unfinished.delete(index);
      if (index === 0) reply.stoppedEarly = /stop|^tool/i.test(reason) ? undefined : 'length';
    }
    const blocked = reasonIn(asObject(event.promptFeedback).blockReason, BLOCK_REASONS);
    if (blocked) {
      reply.choice().finish(blocked);
      reply.stoppedEarly = 'filtered';
    }
    if (blocked || (candidates.size > 0 && unfinished.size === 0)) reply.terminate();
  };
}
