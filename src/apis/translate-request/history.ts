import type { Content } from '../../model/block';
import type { JsonPath } from '../../model/json';
import { mapParts, type Part, type Prompt } from '../../model/prompt';
import { asText, type ContentOf, resultText, text } from '../common/content';
import { joinTexts } from '../common/requests/spelling';
import { detachedFile, isFile } from './files';
import type { Losses } from './losses';

export const isCited = (part: Part): boolean => part.kind === 'text' && Boolean(part.citations?.length);

/** A piece of a tool's result that is neither text nor a file is still something that the model can read. */
function detachedPiece(piece: Content, path: JsonPath, losses: Losses): Content {
  if (piece.kind === 'text') return text(piece.text, 'text');
  if (piece.kind === 'other' && piece.media) return detachedFile(piece, path, losses);
  const words = resultText([piece.wire ?? null]);
  if (/^\[\w+]$/.test(words)) losses.add(path, 'A file that the result only names cannot be passed on.', true);
  return text(words, 'text');
}

/** Leaves each part with what it says, and nothing of how its own API spelled it. */
export function detach(prompt: Prompt, losses: Losses): Prompt {
  const hostedCalls = new Set<string | undefined>();
  return mapParts(prompt, (part): Part | Part[] => {
    const { path, signature } = part;
    const common = { sources: [], path, signature };
    switch (part.kind) {
      case 'text':
        if (isCited(part)) losses.add(path, 'Citations cannot be passed on.', false);
        return { kind: 'text', text: part.text, ...common };
      case 'reasoning':
        return { kind: 'reasoning', form: 'text', text: part.text, encrypted: part.encrypted, ...common };
      case 'tool_call': {
        const { name, callId, style } = part;
        if (style !== 'server')
          return { kind: 'tool_call', name, arguments: part.arguments || '{}', callId, ...common };
        hostedCalls.add(callId);
        losses.add(path, `The call of the built-in tool ${name} and its result cannot be passed on.`, true);
        return [];
      }
      case 'tool_result': {
        if (part.wire || (part.callId && hostedCalls.has(part.callId))) return [];
        const { callId, name, isError } = part;
        const pieces = part.content?.map((piece) => detachedPiece(piece, path, losses)) ?? [];
        const hasMedia = pieces.some(({ kind }) => kind === 'other');
        const content = hasMedia ? pieces.filter((piece) => piece.kind !== 'text' || piece.text) : undefined;
        const words = pieces.length > 0 ? joinTexts(pieces) : part.text;
        return { kind: 'tool_result', type: 'tool', text: words, content, callId, name, isError, ...common };
      }
      case 'other':
        return { ...(isFile(part) ? detachedFile(part, path, losses) : part), ...common };
    }
  });
}

/** Drops what only the client's API or its vendor can read, from the parts that are still `foreign`. */
export function dropForeign(prompt: Prompt, foreign: Set<Part>, losses: Losses): Prompt {
  return mapParts(prompt, (part): Part | Part[] => {
    if (!foreign.has(part)) return part;
    if (part.kind === 'other' && !part.media) {
      if (part.type !== 'cachePoint') losses.add(part.path, `A ${asText(part.type)} part has no counterpart.`, true);
      return [];
    }
    const isSealed = part.signature || (part.kind === 'reasoning' && part.encrypted);
    if (isSealed) losses.add(part.path, "Another vendor's signature or sealed reasoning cannot be passed on.", false);
    if ((part.kind === 'text' || part.kind === 'reasoning') && !part.text) return [];
    const unsealed = { signature: undefined, encrypted: undefined };
    return isSealed ? { ...part, ...unsealed } : part;
  });
}

/**
 * Gives each call an id of its own, and each result its call's id and name. Some APIs pair them by id and others by name
 * and order. An id that is made up depends only on what came before, so it is the same in every later request. A result
 * that no call waits for is left without an id.
 */
export function pairCalls(prompt: Prompt): Prompt {
  let count = 0;
  const ids = new Set<string | undefined>([undefined]);
  // The calls of this turn that still wait, and those of earlier turns, with the ids that the client knows them by.
  const open: { given: string | undefined; call: ContentOf<'tool_call'> }[] = [];
  const earlier = new Map<string | undefined, ContentOf<'tool_call'>>();

  function answered({ callId, name }: ContentOf<'tool_result'>): ContentOf<'tool_call'> | undefined {
    const isKnown = callId !== undefined && ids.has(callId);
    const at = open.findIndex(({ given, call }) => {
      if (isKnown) return given === callId;
      return name ? name === call.name : !(callId && given);
    });
    if (at >= 0) return open.splice(at, 1)[0]?.call;
    const late = earlier.get(callId);
    earlier.delete(callId);
    return late;
  }

  function paired(part: Part): Part {
    if (part.kind === 'tool_result') {
      const call = answered(part);
      return { ...part, callId: call?.callId, name: call?.name ?? part.name };
    }
    if (part.kind !== 'tool_call') return part;
    let { callId } = part;
    while (ids.has(callId)) callId = `call_${String(++count).padStart(4, '0')}`;
    ids.add(callId);
    const call = callId === part.callId ? part : { ...part, callId };
    open.push({ given: part.callId, call });
    return call;
  }

  const messages = prompt.messages.map((message, at) => {
    if (message.role === 'assistant' && prompt.messages[at - 1]?.role !== 'assistant') {
      for (const { given, call } of open.splice(0)) if (given) earlier.set(given, call);
    }
    return { ...message, parts: message.parts.map(paired) };
  });
  return { ...prompt, messages };
}
