import { randomUUID } from 'node:crypto';
import type { Content, ToolCall } from '../../../model/block';
import type { Answer, BlockEvent, Failure } from '../../../model/block-event';
import type { HeaderList } from '../../../model/headers';
import { isObject, type Json, type JsonObject, parseJson } from '../../../model/json';

/** What a reply is an answer to. */
export interface ReplyContext {
  /** Letters and digits that no other reply has. Ids that the events lack are made from them. */
  unique: string;
  /** Epoch milliseconds. */
  now: number;
  /** The client's own request. */
  url: string;
  body: JsonObject;
  /** Named where the events name none. */
  model: string;
}

export interface StreamWriter {
  contentType: string;
  /** What to send for an event, which may be nothing. Blocks other than text, reasoning and calls are left out. */
  write(event: BlockEvent): string;
  /** What shows a client that the server is still there, once the stream has started. */
  keepAlive(): string;
}

export interface ErrorReply {
  status: number;
  body: Json;
}

/** How one API's replies are written. Blocks keep their own ids, signatures and encrypted forms. */
export interface ReplyForm {
  /** The block on which clients send opaque data back: the reasoning itself, a call, or none. */
  carrier: 'reasoning' | 'call' | null;
  /** Whether its servers sign plain text, at its end, where no client of another API can be given the signature. */
  signsText?: boolean;
  /** Whether a reply of this kind has a call's arguments as an object, so that broken ones cannot be written. */
  parsesArguments(streamed: boolean): boolean;
  /** Whether a whole reply is a list of blocks. Otherwise it has one reasoning, one text and then its calls. */
  listsBlocks: boolean;
  /** Whether this client is given a reply's first call alone, where that is not left to what it asked for. */
  takesOneCall?(context: ReplyContext, headers: HeaderList): boolean | undefined;
  /** Whether clients that asked for a stream need this failure in one, and not as a status. */
  failsInStream?(failure: Failure): boolean;
  stream(context: ReplyContext): StreamWriter;
  whole(answer: Answer, context: ReplyContext): string;
}

export const secondsOf = ({ now }: ReplyContext): number => Math.floor(now / 1000);

/** All the text of one kind. */
export const joined = (blocks: Content[], kind: 'text' | 'reasoning'): string =>
  blocks.map((block) => (block.kind === kind ? block.text : '')).join('');

const RANKS: Partial<Record<Content['kind'], number>> = { reasoning: 0, text: 1, other: 1, tool_call: 2 };
const rankOf = (block: Content | undefined): number => (block && RANKS[block.kind]) ?? 0;

export const ONE_ORDER = 'This API has reasoning, text and calls in that order only.';

/** Whether an API that does not list blocks can give these in their order. */
export const isInOneOrder = (blocks: Content[]): boolean =>
  blocks.every((block, at) => at === 0 || rankOf(block) >= rankOf(blocks[at - 1]));

/** Whether a call's arguments can be written as an object. None at all stand for an empty one. */
export const areWholeArguments = (text: string): boolean =>
  text.trim() === '' || text === 'null' || isObject(parseJson(text));

/** No captured text can hold it. */
const VERBATIM = `verbatim-${randomUUID()}`;

/** Stands for a call's arguments where `printReply` is to write them as an object, with their numbers as they were. */
export const inputOf = ({ arguments: text }: ToolCall): string =>
  VERBATIM + (isObject(parseJson(text)) ? text.replace(/[\r\n]+/g, ' ') : '{}');

/** JSON on one line. */
export function printReply(json: JsonObject): string {
  const inputs: string[] = [];
  const printed = JSON.stringify(json, (_name, value) => {
    if (typeof value !== 'string' || !value.startsWith(VERBATIM)) return value;
    inputs.push(value.slice(VERBATIM.length));
    return VERBATIM;
  });
  return printed.replaceAll(`"${VERBATIM}"`, () => inputs.shift() ?? '');
}
