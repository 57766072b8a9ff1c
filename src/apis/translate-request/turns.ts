import type { Content } from '../../model/block';
import type { JsonPath } from '../../model/json';
import { isInstruction, type Message, NEW, type Part, type Prompt } from '../../model/prompt';
import { type ContentOf, text } from '../common/content';
import { isInOneOrder, ONE_ORDER } from '../common/replies/reply-form';
import { isResult } from '../common/requests/arrange';
import type { ServerDialect } from '../dialect';
import { takesFile } from './files';
import type { Losses } from './losses';

type Result = Part & ContentOf<'tool_result'>;

/** A message, and for the assistant's, what has to follow it at once: its results, and then their files. */
interface Turn extends Message {
  results?: Message;
  files: Part[];
}

const said = (words: string, path = NEW): Part => ({ ...text(words, 'text'), path });

const LEFT_OUT = '[A file was left out here.]';

const isBlank = (parts: Part[]): boolean => parts.every((part) => part.kind === 'text' && !/\S/.test(part.text));

const isPlainPiece = (part: Part | undefined): part is Part & ContentOf<'text' | 'reasoning'> =>
  (part?.kind === 'text' || part?.kind === 'reasoning') && !part.signature && part.sources.length === 0;

/** Puts a history in the order that every API takes. */
class Turns {
  private readonly turns: Turn[] = [];
  private readonly byCall = new Map<string | undefined, Turn>();

  constructor(
    private readonly server: ServerDialect,
    private readonly losses: Losses,
  ) {}

  add({ role, parts, path }: Message, inPieces = false): void {
    const own = parts.some(isResult) ? parts.flatMap((part) => this.placeResult(part, path)) : parts;
    const last = this.turns.at(-1);
    const isReply = last?.role === 'assistant' && !last.results && (role === 'user' || own !== parts);
    if (role === 'assistant') this.addAnswer(this.taken(own, role, path), path, inPieces);
    else if (isReply && isBlank(own)) {
      // Without this turn, the model would go on from its own last message.
      this.losses.add(path, 'An empty message was given a placeholder.', false);
      this.push('user', [said('[No text]')], path);
    } else if (role === 'user' || role === 'tool') this.push('user', own, path);
    else if (this.server.requests.has.laterSystem) this.push('system', own, path);
    else if (own.length > 0) {
      this.losses.add(path, "A system message became the user's words.", false);
      this.push('user', own, path);
    }
  }

  list(): Message[] {
    const messages: Message[] = [];
    let moved: Part[] = [];
    for (const { role, parts, path, results, files } of this.turns) {
      if (moved.length > 0 && role !== 'user') messages.push({ role: 'user', parts: moved, path: NEW });
      messages.push({ role, parts: role === 'user' ? moved.concat(parts) : parts, path });
      if (role === 'assistant' && !this.server.replies.listsBlocks && !isInOneOrder(parts))
        this.losses.add(path, ONE_ORDER, false);
      if (results) messages.push(results);
      moved = files;
    }
    if (moved.length > 0) messages.push({ role: 'user', parts: moved, path: NEW });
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
    if (parts.length === 0 && own.length > 0 && role === 'user') parts.push(said(LEFT_OUT));
    if (parts.length > 0) this.turns.push({ role, parts, path, files: [] });
  }

  private addAnswer(parts: Part[], path: JsonPath, inPieces: boolean): void {
    if (parts.length === 0) return;
    const last = this.turns.at(-1);
    const goesOn = last?.role === 'assistant' && !last.results;
    const turn: Turn = goesOn ? last : { role: 'assistant', parts: [], path, files: [] };
    if (!goesOn) this.turns.push(turn);
    for (const part of parts) {
      const before = inPieces ? turn.parts.at(-1) : undefined;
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
    if (files.length > 0) turn.files.push(said(`From the result of ${result.name}:`), ...files);
    const words = result.text || (files.length > 0 ? 'The result is in the next message.' : LEFT_OUT);
    return { ...result, text: label + words, content: undefined };
  }
}

/**
 * One assistant message a turn, then one message with all its results, then what the user added. The opening
 * instructions become the prompt's own, unless there is nothing else: no API takes an empty history.
 */
export function arrangeTurns(
  prompt: Prompt,
  server: ServerDialect,
  inPieces: (message: Message) => boolean,
  losses: Losses,
): Prompt {
  const firstTurn = prompt.messages.findIndex((message) => !isInstruction(message) && !isBlank(message.parts));
  const opening = firstTurn < 0 ? prompt.messages : prompt.messages.slice(0, firstTurn);
  const instructions = prompt.system.concat(opening.filter(isInstruction).flatMap(({ parts }) => parts));
  const turns = new Turns(server, losses);
  if (firstTurn < 0) turns.add({ role: 'system', parts: instructions, path: instructions[0]?.path ?? NEW });
  const system = firstTurn < 0 ? [] : turns.taken(instructions, 'system', NEW);
  for (const message of prompt.messages.slice(opening.length)) turns.add(message, inPieces(message));
  return { ...prompt, system, messages: turns.list() };
}
