import type { Block, Reasoning } from '../../../model/block';
import { asObject, type Json, valueAt } from '../../../model/json';
import type { Message } from '../../../model/prompt';
import { type Edit, set } from '../../../wire/edit';
import { asParts, partsField, type RequestBody } from '../history/entries';
import { type Restorer, type Slot, slotsOf, weave } from './weave';

type Thought = Block & Reasoning;

function anthropicBlock({ text, signature = '', encrypted }: Thought): Json {
  return encrypted ? { type: 'redacted_thinking', data: encrypted } : { type: 'thinking', thinking: text, signature };
}

function bedrockBlock({ text, signature, encrypted }: Thought): Json {
  return { reasoningContent: encrypted ? { redactedContent: encrypted } : { reasoningText: { text, signature } } };
}

function isIntact(thought: Thought, { part }: Slot): boolean {
  if (part?.kind !== 'reasoning') return false;
  return part.text === thought.text && part.signature === thought.signature && part.encrypted === thought.encrypted;
}

/** Puts back each thought that is missing or was edited. */
export function thoughtsWrittenBy(write: (thought: Thought) => Json | undefined): Restorer {
  return (block, slot) => (block.kind !== 'reasoning' || (slot && isIntact(block, slot)) ? slot?.value : write(block));
}

/** Gemini wants its signatures back on the parts that carried them, and does not need its summaries. */
const signedParts: Restorer = (block, slot) => {
  const thoughtSignature = block.signature;
  if (!thoughtSignature || slot?.part?.signature === thoughtSignature) return slot?.value;
  if (slot) {
    const { thought_signature, ...part } = asObject(slot.value);
    return { ...part, thoughtSignature };
  }
  return block.kind === 'reasoning' ? { text: block.text, thought: true, thoughtSignature } : undefined;
};

const RESTORERS = {
  anthropic: thoughtsWrittenBy(anthropicBlock),
  bedrock: thoughtsWrittenBy(bedrockBlock),
  gemini: signedParts,
};

/** Restores a message whose content is a list of blocks. */
export function restoreParts({ api, body }: RequestBody, message: Message, blocks: Block[], restore: Restorer): Edit[] {
  const path = [...message.path, partsField(api)];
  const woven = weave(blocks, slotsOf(message, path, asParts(api, valueAt(body, path))), restore);
  return woven ? [set(path, woven)] : [];
}

export function restoreBlocks(request: RequestBody, message: Message, blocks: Block[]): Edit[] {
  const { api } = request;
  return restoreParts(request, message, blocks, RESTORERS[api === 'gemini' || api === 'bedrock' ? api : 'anthropic']);
}
