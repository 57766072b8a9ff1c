import type { Content } from '../../model/block';
import { asObject, asString, type JsonPath } from '../../model/json';
import { isInstruction, type Message, mapParts, NEW, type Part, type Prompt } from '../../model/prompt';
import { utf8 } from '../../wire/text';
import { asText, type ContentOf, defined, resultText, text } from '../common/content';
import { isResult } from '../common/requests/arrange';
import type { RequestWriter } from '../common/requests/request-writer';
import { joinTexts } from '../common/requests/spelling';
import type { Losses } from './losses';

const said = (words: string, path = NEW): Part => ({ ...text(words, 'text'), path });

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|javascript)$/;

/** A file of text becomes that text, which every server takes. */
function detachedMedia({ type, media, wire }: ContentOf<'other'>): Content {
  const { filename, title, file } = asObject(wire);
  const name = asString(filename ?? title ?? asObject(file).filename);
  if (!media?.data || !TEXT_TYPE.test(media.type ?? '') || media.type?.startsWith('image/')) {
    return { kind: 'other', type, media: defined({ ...media, name }), sources: [] };
  }
  return text((name ? `${name}:\n` : '') + utf8(Buffer.from(media.data, 'base64')), 'text');
}

/** A piece of a tool's result that is neither text nor a file is still something that the model can read. */
function detachedPiece(piece: Content, path: JsonPath, losses: Losses): Content {
  if (piece.kind === 'text') return text(piece.text, 'text');
  if (piece.kind === 'other' && piece.media) return detachedMedia(piece);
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
        if (part.citations?.length) losses.add(path, 'Citations cannot be passed on.', false);
        return { kind: 'text', text: part.text, ...common };
      case 'reasoning':
        return { kind: 'reasoning', form: 'text', text: part.text, encrypted: part.encrypted, ...common };
      case 'tool_call':
        if (part.style !== 'server') {
          return {
            kind: 'tool_call',
            name: part.name,
            arguments: part.arguments || '{}',
            callId: part.callId,
            ...common,
          };
        }
        hostedCalls.add(part.callId);
        losses.add(path, `The call of the built-in tool ${part.name} and its result cannot be passed on.`, true);
        return [];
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
        return part.media ? { ...detachedMedia(part), ...common } : { ...part, ...common };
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
    return isSealed
      ? { ...part, signature: undefined, ...(part.kind === 'reasoning' && { encrypted: undefined }) }
      : part;
  });
}

/**
 * Gives each call an id, and each result its call's id and name. Some APIs pair them by id and others by name and order.
 * An id that is made up depends only on what came before, so it is the same in every later request.
 */
export function pairCalls(prompt: Prompt): Prompt {
  let count = 0;
  let open: ContentOf<'tool_call'>[] = [];
  let isAnswering = false;
  const names = new Map<string | undefined, string>();
  return mapParts(prompt, (part) => {
    if (part.kind === 'tool_call') {
      if (isAnswering) open = [];
      isAnswering = false;
      const call = { ...part, callId: part.callId ?? `call_${String(++count).padStart(4, '0')}` };
      open.push(call);
      names.set(call.callId, call.name);
      return call;
    }
    if (part.kind !== 'tool_result') return part;
    isAnswering = true;
    const byName = ({ name }: ContentOf<'tool_call'>): boolean => !part.name || name === part.name;
    const at = open.findIndex(names.has(part.callId) ? ({ callId }) => callId === part.callId : byName);
    const isStray = part.callId && !part.name && !names.has(part.callId);
    const [call] = at < 0 || isStray ? [] : open.splice(at, 1);
    const callId = call?.callId ?? part.callId ?? `call_${String(++count).padStart(4, '0')}`;
    return { ...part, callId, name: names.get(callId) ?? part.name ?? 'tool' };
  });
}

/** A result as the API can have it, and the files that have to follow it in a message of the user's. */
function fitResult(part: Part, has: RequestWriter['has']): { result: Part; moved: Part[] } {
  if (part.kind !== 'tool_result') return { result: part, moved: [] };
  const label = part.isError && !has.resultErrors ? 'Error: ' : '';
  const files = part.content?.filter(({ kind }) => kind === 'other') ?? [];
  if (files.length === 0 || has.resultMedia) {
    const content = part.content && label ? [text(label, 'text'), ...part.content] : part.content;
    return { result: label ? { ...part, text: label + part.text, content } : part, moved: [] };
  }
  const words = part.text || 'The result is in the next message.';
  return {
    result: { ...part, text: label + words, content: undefined },
    moved: [said(`From the result of ${part.name}:`), ...files.map((file) => ({ ...file, path: part.path }))],
  };
}

/**
 * One assistant message a turn, then one message with all its results, then what the user added. The opening
 * instructions become the prompt's own.
 */
export function arrangeTurns(prompt: Prompt, has: RequestWriter['has'], losses: Losses): Prompt {
  const spoken = prompt.messages.filter(({ parts }) => parts.length > 0);
  const firstTurn = spoken.findIndex((message) => !isInstruction(message));
  const opening = spoken.splice(0, firstTurn < 0 ? spoken.length : firstTurn);
  const messages: Message[] = [];
  let moved: Part[] = [];
  const add = (role: Message['role'], own: Part[], path = NEW): void => {
    if (role !== 'tool' && role !== 'user' && moved.length > 0) add('user', []);
    const parts = role === 'user' ? moved.splice(0).concat(own) : [...own];
    const last = messages.at(-1);
    if (last?.role === role && (role === 'assistant' || role === 'tool')) last.parts = last.parts.concat(parts);
    else if (parts.length > 0) messages.push({ role, parts, path });
  };
  for (const message of spoken) {
    const results =
      message.role === 'assistant' ? [] : message.parts.filter(isResult).map((part) => fitResult(part, has));
    add(
      'tool',
      results.map(({ result }) => result),
      message.path,
    );
    moved = moved.concat(results.flatMap((each) => each.moved));
    const rest = results.length > 0 ? message.parts.filter((part) => !isResult(part)) : message.parts;
    if (rest.length === 0) continue;
    if (!isInstruction(message)) add(message.role === 'tool' ? 'user' : message.role, rest, message.path);
    else if (has.laterSystem) add('system', rest, message.path);
    else {
      losses.add(message.path, "A later system message became the user's words.", false);
      add('user', rest, message.path);
    }
  }
  add('user', []);
  const system = prompt.system.concat(opening.flatMap(({ parts }) => parts));
  for (const { kind, path } of system) if (kind !== 'text') losses.add(path, 'Instructions can hold only text.', true);
  return { ...prompt, system: system.filter(({ kind }) => kind === 'text'), messages };
}
