import type { Block } from '../../../model/block';
import { asArray, asObject, type Json, type JsonObject, valueAt } from '../../../model/json';
import type { Message } from '../../../model/prompt';
import { type Edit, insert, remove } from '../../../wire/edit';
import { type RequestBody, textOf } from '../history/entries';
import { type Restorer, type Slot, weave } from './weave';

/** A block as the output item that it came from. */
function itemOf(block: Block): JsonObject | undefined {
  const id = block.itemId;
  if (block.kind === 'text') {
    const content = [{ type: 'output_text', text: block.text, annotations: [] }];
    return { type: 'message', id, role: 'assistant', status: 'completed', content };
  }
  if (block.kind === 'tool_call' && !block.style) {
    const { callId, name, namespace } = block;
    return { type: 'function_call', id, call_id: callId, name, namespace, arguments: block.arguments };
  }
  if (block.kind !== 'reasoning') return undefined;
  // OpenAI sends a status, and refuses to be sent one.
  const { status, ...item } = asObject(block.wire);
  return { type: 'reasoning', id, summary: [], ...item };
}

function refilled(held: JsonObject, recorded: JsonObject): JsonObject {
  const content = !textOf(held.content) && textOf(recorded.content) && { content: recorded.content };
  const { encrypted_content } = recorded;
  const sealed = encrypted_content && held.encrypted_content !== encrypted_content && { encrypted_content };
  return content || sealed ? { summary: [], ...held, ...content, ...sealed } : held;
}

function restorer(body: JsonObject, blocks: Block[], slots: Slot[]): Restorer {
  // Only OpenAI keeps items to look up, and it never shows their reasoning.
  const plain = blocks.some((block) => block.kind === 'reasoning' && block.form === 'text');
  const thoughts = slots.filter(({ part }) => part?.kind === 'reasoning');
  const named = blocks.some(({ kind }) => kind === 'reasoning') && thoughts.every(({ part }) => part?.itemId);
  const answered = (callId: string | undefined): boolean =>
    asArray(body.input).some((item) => callId && asObject(item).call_id === callId);

  return (block, slot): Json | undefined => {
    const recorded = itemOf(block);
    if (!recorded) return slot?.value;
    if (!slot) {
      if (block.kind === 'reasoning') return plain || block.encrypted || body.store !== false ? recorded : undefined;
      const wanted = block.kind === 'tool_call' ? answered(block.callId) : thoughts.length === slots.length;
      return wanted ? recorded : undefined;
    }
    const held = asObject(slot.value);
    if (held.type === 'item_reference') return plain ? recorded : held;
    if (block.kind === 'reasoning') return refilled(held, recorded);
    // OpenAI finds a reasoning item's partner by its id.
    const lostId = !plain && named && body.store !== false && !held.id && recorded.id;
    return lostId ? { ...held, ...(block.kind === 'text' && recorded), id: recorded.id } : held;
  };
}

export function restoreItems({ body }: RequestBody, message: Message, blocks: Block[]): Edit[] {
  const positions = [...new Set(message.parts.map(({ path }) => Number(path[1])))];
  const slots = positions.map((at) => ({
    value: valueAt(body, ['input', at]) ?? null,
    part: message.parts.find(({ path }) => path[1] === at),
  }));
  const woven = weave(blocks, slots, restorer(body, blocks, slots));
  if (!woven) return [];
  return [...woven.map((item) => insert(message.path, item)), ...positions.map((at) => remove(['input', at]))];
}
