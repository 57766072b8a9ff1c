import type { Block, Reply } from './block';
import type { Api, Capture } from './capture';
import type { Framing, TimedFrame } from './frame';
import type { Json } from './json';
import type { Prompt } from './prompt';

export interface DecodedRequest {
  json: Json | undefined;
  prompt: Prompt | null;
  /** Why the body could not be read. */
  problem: string | null;
}

export interface DecodedResponse {
  framing: Framing;
  frames: TimedFrame[];
  reply: Reply;
  problem: string | null;
}

export interface Decoded {
  /** The client's. */
  api: Api;
  capture: Capture;
  /** As the client sent it. */
  sent: DecodedRequest;
  /** As the server received it: the same object as `sent` when nothing changed it. */
  request: DecodedRequest;
  /** As the client received it. */
  response: DecodedResponse | null;
  /**
   * Set where the request was translated: what went to the server and what it answered, as an exchange of its own in the
   * server's API. `request` is then in that API too.
   */
  serverLeg?: Decoded;
}

/** An earlier reply that a request's history repeats, or should. */
export interface RecalledReply {
  /** Which assistant message of the client's prompt it belongs to, counting assistant messages only, from 0. */
  turn: number;
  exchange: number;
  api: Api;
  /** The `host:port` that produced it. */
  upstream: string;
  /** As the server sent them. */
  blocks: Block[];
}

/** Entries of the translator's memory that it has lost, as in a restart, and that the record still has. */
export type Forgotten = [key: string, value: Json][];

/** What the recorder knows of a request's past. */
export interface Recall {
  replies: RecalledReply[];
  /** Tool names in the order in which the conversation, or the same agent before it, first showed them. */
  toolOrder: string[];
  /** By tool name, each schema as the conversation first showed it. */
  toolSchemas?: Record<string, Json>;
}

export const NO_RECALL: Recall = { replies: [], toolOrder: [] };

/** The turn that a request continues. */
export interface PreviousTurn {
  exchange: number;
  api: Api;
  upstream: string;
  /** As the client sent it, and as the server received it. */
  sent: Prompt;
  prompt: Prompt;
  /** As the client received it. */
  reply: Reply;
  /** Other encrypted values that the stream gave for its reasoning: OpenAI encrypts it anew in each event. */
  otherSeals?: string[];
  /** Where the turn was translated, the same as the server had it. */
  serverLeg?: PreviousTurn;
}

/** What a check looks at. A saved response body has no prompt and no previous turn. */
export interface Subject extends Decoded {
  previous: PreviousTurn | null;
  /** Without a previous turn: the order in which the same agent first sent these tools. */
  toolOrder?: string[];
  /** The names in the server's list of models, where that is known. */
  serverModels?: string[];
}
