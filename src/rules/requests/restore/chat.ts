import type { Block } from '../../../model/block';
import { asArray, asObject, isObject, type Json, type JsonObject, valueAt } from '../../../model/json';
import type { Message } from '../../../model/prompt';
import { type Edit, set } from '../../../wire/edit';
import { signedExtra } from '../fill-missing-signatures';
import { type RequestBody, textOf } from '../history/entries';
import { isFilled, PLAIN_REASONING_FIELDS, reasoningFieldsOf, squeeze, THOUGHT_LISTS } from '../history/reasoning';
import { restoreParts, thoughtsWrittenBy } from './blocks';
import { type Restorer, slotsOf, weave } from './weave';

const LISTS = ['reasoning_details', 'thinking_blocks', ...THOUGHT_LISTS];
const THINK_TAGS = /^\s*<(think|thinking)>[\s\S]*?<\/\1>\s*/;

/** A TensorZero entry as a request takes it: with its place among all blocks, in the order in which they came. */
function placedThought(block: Block, blocks: Block[], field: string): Json {
  const arrival = (other: Block): number => other.frames[0]?.[0] ?? 0;
  const place = [...blocks].sort((a, b) => arrival(a) - arrival(b)).indexOf(block);
  const { id, ...entry } = asObject(block.wire);
  return { ...entry, [field === 'tensorzero_extra_content' ? 'insert_index' : 'index']: place };
}

function restoreList(field: string, held: JsonObject, blocks: Block[]): Json[] | undefined {
  const own = blocks.filter(({ sources }) => sources.find((source) => LISTS.includes(source)) === field);
  const entries = asArray(held[field]).map(asObject);
  const seals = new Set(entries.flatMap(({ signature, data }) => [signature, data]));
  const sealed = own.every((block) => {
    const seal = block.signature ?? (block.kind === 'reasoning' ? block.encrypted : undefined);
    return !seal || seals.has(seal);
  });
  const positioned = THOUGHT_LISTS.includes(field);
  const placed = !positioned || entries.every((entry) => (entry.insert_index ?? entry.index) !== undefined);
  if (!own.length || (entries.length > 0 && sealed && placed)) return undefined;
  return own.map((block) => (positioned ? placedThought(block, blocks, field) : (block.wire ?? {})));
}

/** Clients trim reasoning and join its blocks in their own way, which is no loss. */
const wasEdited = (returned: string, texts: string[]): boolean =>
  texts.some((text) => !returned.includes(text) && !squeeze(returned).includes(squeeze(text)));

/** The members of the message to put back. */
function lostMembers(held: JsonObject, blocks: Block[]): JsonObject {
  const thoughts = blocks.filter((block) => block.kind === 'reasoning');
  const lost: JsonObject = Object.fromEntries(LISTS.map((field) => [field, restoreList(field, held, blocks)]));
  if (!held.reasoning_opaque) {
    lost.reasoning_opaque = thoughts.find(({ sources }) => sources.includes('reasoning_opaque'))?.encrypted;
  }
  // Text that came back under another name is for renaming, not for sending twice.
  const isSaid = (field: string): boolean => Array.isArray(held[field]) || /\S/.test(textOf(held[field]));
  const isReturned = reasoningFieldsOf(held).some((field) => field !== 'reasoning_opaque' && isSaid(field));
  for (const field of PLAIN_REASONING_FIELDS) {
    const texts = thoughts.filter(({ sources }) => sources.includes(field)).map(({ text }) => text);
    if (isSaid(field) ? wasEdited(textOf(held[field]), texts) : !isReturned) lost[field] = texts.join('');
  }
  if (isReturned) return lost;
  const [first] = blocks;
  const tagged = first?.kind === 'text' && THINK_TAGS.exec(first.text);
  if (tagged && !Array.isArray(held.content) && !textOf(held.content).includes(`</${tagged[1]}>`)) {
    lost.content = tagged[0] + textOf(held.content).trimStart();
  }
  return lost;
}

const withSignature: Restorer = ({ signature }, slot) =>
  signature && isObject(slot?.value) && slot.part?.signature !== signature
    ? { ...slot.value, extra_content: signedExtra(slot.value, signature) }
    : slot?.value;

/** Puts the calls back in their order, with their signatures. */
function restoreCalls(request: RequestBody, message: Message, blocks: Block[]): Edit[] {
  const path = [...message.path, 'tool_calls'];
  const slots = slotsOf(message, path, asArray(valueAt(request.body, path)));
  const calls = blocks.filter(({ kind }) => kind === 'tool_call');
  const woven = weave(calls, slots, withSignature);
  return woven ? [set(path, woven)] : [];
}

export function restoreChat(request: RequestBody, message: Message, blocks: Block[]): Edit[] {
  const held = asObject(valueAt(request.body, message.path));
  const members = Object.entries(lostMembers(held, blocks)).filter(([, value]) => isFilled(value));
  // Mistral thinks inside `content`.
  const content = blocks.filter(({ sources }) => sources.includes('content'));
  const inContent = content.some(({ kind }) => kind === 'reasoning');
  const asSent = thoughtsWrittenBy(({ wire }) => wire);
  return [
    ...members.map(([field, value]) => set([...message.path, field], value ?? null)),
    ...(inContent ? restoreParts(request, message, content, asSent) : []),
    ...restoreCalls(request, message, blocks),
  ];
}
