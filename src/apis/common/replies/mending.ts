import type { HeaderList } from '../../../model/headers';
import type { JsonObject, JsonPath } from '../../../model/json';
import type { Spot } from './blocks';
import type { Template } from './template';

/** An event, or a whole reply, on its way through one repair. */
export interface Step {
  /** As it came, and what the API's reader found in it. */
  readonly event: JsonObject;
  readonly spots: Spot[];
  /** What goes out: new events, and then this one, unless it is null. */
  readonly before: JsonObject[];
  json: JsonObject | null;
}

/** What a stretch of an answer's text really is. A call's text is its arguments. */
export type Piece =
  | { kind: 'reasoning' | 'text'; text: string }
  | { kind: 'call'; text: string; name: string; id: string; position: number };

/** The pieces that stand for a spot's text. Where `event` has gone out already, they follow on from it. */
export interface Retelling {
  event: JsonObject;
  spot: Spot;
  /** Of the spot's holder. */
  path: JsonPath;
  pieces: Piece[];
}

/** Puts pieces in the place of a reply's text, as its API spells them. */
export interface Recaster {
  /** Whether this is text that it can replace. */
  takes(spot: Spot): boolean;
  /** Where a stream opens each block with an event: what this one opens. An opening that is dropped is made anew. */
  opens?(event: JsonObject): 'text' | 'other' | undefined;
  /** Is given every step, in order. */
  retell(step: Step, retellings: Retelling[]): void;
}

export interface RecastOptions {
  streamed: boolean;
  /** The field for reasoning, where the API has several. */
  to?: string;
  /** Leave the text as it is beside the reasoning, where the API has both in one delta. */
  keep?: boolean;
}

export interface CarriedError {
  message: string;
  /** The server's own error object, or one made of what it gave. */
  fields: JsonObject;
}

/** What repairs need to know of an API's replies, beyond what its reader tells them. */
export interface Mending {
  /** What closes a stream, for a sentence. */
  closing: string;
  /** The members that strict clients require of its events and bodies. */
  required?: Template;
  /** Open models answer on it as a rule. Claude, Nova and Gemini write tags only when asked to. */
  servesOpenModels?: boolean;
  recast?(options: RecastOptions): Recaster;

  /** The finish reason of a reply with calls, where that has one of its own. */
  callsReason?: string;
  /** And that of one which the token limit cut, where a repair can put it in its place. */
  limitReason?: string;
  /** Whole arguments are a string of JSON, and not an object. */
  argumentsAreText?: boolean;
  /** Where no event closes a call: a further event that adds this text to the arguments in the object at `path`. */
  moreArguments?(event: JsonObject, path: JsonPath, text: string): JsonObject;

  /** Whether clients look for an error in such an event. */
  isErrorEvent(event: JsonObject, name: string | null): boolean;
  errorBody(error: CarriedError): JsonObject;
  /** An error as a stream has it, where that differs. `response` is what the stream last said of the reply. */
  errorEvent?(error: CarriedError, response: JsonObject): JsonObject;
  /** What an event says beside its error, if it says anything. */
  withoutError?(event: JsonObject): JsonObject | undefined;
  /** A payload with its error marked as a context overflow, or the payload itself if clients already take it for one. */
  markOverflow?(payload: JsonObject, error: CarriedError): JsonObject;

  /** For the client with these headers, where its writer's keep-alive would not do. */
  signOfLife?(headers: HeaderList): string | undefined;
  /** Its clients parse all data, so a closing `[DONE]` fails them. */
  failsOnDone?: boolean;
  /** Its clients cannot skip an SSE comment. */
  stallsOnComments?: boolean;
}
