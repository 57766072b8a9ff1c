import type { Content } from '../../model/block';
import type { JsonPath } from '../../model/json';
import { isInstruction, type Message, NEW, type Part, type Prompt } from '../../model/prompt';
import { type ContentOf, text } from '../common/content';
import { isInOneOrder, ONE_ORDER } from '../common/replies/reply-form';
import { isResult } from '../common/requests/arrange';
import type { ServerDialect } from '../dialect';
import type { Features } from '../features';
import { takesFile } from './files';
import type { Losses } from './losses';

type Result = Part & ContentOf<'tool_result'>;

/** A message, and for the assistant's, what has to follow it at once: its results, and then their files. */
interface Turn extends Message {
  results?: Message;
  files?: Part[];
}

const said = (words: string, path = NEW): Part => ({ ...text(words, 'text'), path });

const LEFT_OUT = '[A file was left out here.]';

const isPlainPiece = (part: Part | undefined): part is Part & ContentOf<'text' | 'reasoning'> =>
  (part?.kind === 'text' || part?.kind === 'reasoning') && !part.signature && part.sources.length === 0;

/** Puts a history in the order that every API takes. */
class Turns {
  private readonly turns: Turn[] = [];
  private readonly byCall = new Map<string | undefined, Turn>();

  constructor(
    private readonly client: Features,
    private readonly server: ServerDialect,
    private readonly losses: Losses,
  ) {}

  add({ role, parts, path }: Message): void {
    const own = parts.some(isResult) ? parts.flatMap((part) => this.placeResult(part, path)) : parts;
    if (role === 'assistant') this.addAnswer(this.taken(own, role, path), path);
    else if (role === 'user' || role === 'tool') this.push('user', own, path);
    else if (this.server.requests.has.laterSystem) this.push('system', own, path);
    else if (own.length > 0) {
      this.losses.add(path, "A system message became the user's words.", false);
      this.push('user', own, path);
    }
  }

  list(): Message[] {
    const messages: Message[] = [];
    let moved: Part[] | undefined;
    for (const { role, parts, path, results, files } of this.turns) {
      if (moved && role !== 'user') messages.push({ role: 'user', parts: moved, path: NEW });
      messages.push({ role, parts: moved && role === 'user' ? moved.concat(parts) : parts, path });
      if (role === 'assistant' && !this.server.replies.listsBlocks && !isInOneOrder(parts))
        this.losses.add(path, ONE_ORDER, false);
      if (results) messages.push(results);
      moved = files;
    }
    if (moved) messages.push({ role: 'user', parts: moved, path: NEW });
    return messages;
  }

  /** The parts without the files that the server's API has no place for. */
  taken<Piece extends Content & { path?: JsonPath }>(parts: Piece[], role: Message['role'], at: JsonPath): Piece[] {
    return parts.filter((part) => {
      if (part.kind !== 'other' || takesFile(this.server.requests, part, role)) return true;
      this.losses.add(part.path ?? at, 'This API has no place for such an image or file here.', true);
      return false;
    });
  }

  /** The user's turn stays though its files are gone, since the model may have answered it. */
  private push(role: 'user' | 'system', own: Part[], path: JsonPath): void {
    const parts = this.taken(own, role, path);
    if (parts.length > 0) this.turns.push({ role, parts, path });
    else if (own.length > 0 && role === 'user') this.turns.push({ role, parts: [said(LEFT_OUT)], path });
  }

  private addAnswer(parts: Part[], path: JsonPath): void {
    if (parts.length === 0) return;
    const last = this.turns.at(-1);
    const turn: Turn = last?.role === 'assistant' && !last.results ? last : { role: 'assistant', parts: [], path };
    if (turn !== last) this.turns.push(turn);
    for (const part of parts) {
      const before = this.client.textInPieces ? turn.parts.at(-1) : undefined;
      if (isPlainPiece(before) && isPlainPiece(part) && before.kind === part.kind) {
        turn.parts[turn.parts.length - 1] = { ...before, text: before.text + part.text };
      } else turn.parts.push(part);
      if (part.kind === 'tool_call') this.byCall.set(part.callId, turn);
    }
  }

  /** A result joins the turn of its call, whatever came between. Gives what stays in its place. */
  private placeResult(part: Part, path: JsonPath): Part | Part[] {
    if (part.kind !== 'tool_result') return part;
    const turn = this.byCall.get(part.callId);
    if (!turn) {
      this.losses.add(part.path, "A result that no call waits for became the user's words.", false);
      const pieces = part.content ?? [text(part.text, 'text')];
      return [said(`From the result of ${part.name ?? 'a tool'}:`), ...pieces.map((piece) => ({ ...piece, path }))];
    }
    if (turn !== this.turns.at(-1)) this.losses.add(part.path, 'A result was moved up to its call.', false);
    turn.results ??= { role: 'tool', parts: [], path };
    turn.results.parts.push(this.fitResult(part, turn));
    return [];
  }

  private fitResult(result: Result, turn: Turn): Result {
    const { resultErrors, resultMedia } = this.server.requests.has;
    const label = result.isError && !resultErrors ? 'Error: ' : '';
    if (!result.content) return label ? { ...result, text: label + result.text } : result;
    const content = this.taken(result.content, 'user', result.path);
    const files = content.filter(({ kind }) => kind === 'other').map((file) => ({ ...file, path: result.path }));
    if (files.length > 0 && resultMedia) {
      return { ...result, text: label + result.text, content: label ? [text(label, 'text'), ...content] : content };
    }
    if (files.length > 0) turn.files = [...(turn.files ?? []), said(`From the result of ${result.name}:`), ...files];
    const words = result.text || (files.length > 0 ? 'The result is in the next message.' : LEFT_OUT);
    return { ...result, text: label + words, content: undefined };
  }
}

/**
 * One assistant message a turn, then one message with all its results, then what the user added. The opening
 * instructions become the prompt's own, unless there is nothing else: no API takes an empty history.
 */
export function arrangeTurns(prompt: Prompt, client: Features, server: ServerDialect, losses: Losses): Prompt {
  const spoken = prompt.messages.filter(({ parts }) => parts.length > 0);
  const firstTurn = spoken.findIndex((message) => !isInstruction(message));
  const opening = spoken.splice(0, firstTurn < 0 ? spoken.length : firstTurn);
  const instructions = prompt.system.concat(opening.flatMap(({ parts }) => parts));
  const turns = new Turns(client, server, losses);
  if (firstTurn < 0) turns.add({ role: 'system', parts: instructions, path: instructions[0]?.path ?? NEW });
  const system = firstTurn < 0 ? [] : turns.taken(instructions, 'system', NEW);
  for (const message of spoken) turns.add(message);
  const messages = turns.list();
  const last = prompt.messages.at(-1);
  // Without the user's last turn, the model would go on from its own last message.
  if (last?.role === 'user' && messages.at(-1)?.role === 'assistant') {
    losses.add(last.path, 'An empty last message was given a placeholder.', false);
    messages.push({ ...last, parts: [said('[No text]')] });
  }
  return { ...prompt, system, messages };
}
