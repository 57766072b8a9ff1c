import type { Failure } from '../model/block-event';
import type { JsonObject } from '../model/json';
import type { Prompt } from '../model/prompt';
import type { Endpoints } from './common/endpoints/endpoints';
import type { Assembler } from './common/replies/assembler';
import type { Mending } from './common/replies/mending';
import type { ErrorReply, ReplyForm } from './common/replies/reply-form';
import type { Variations } from './common/replies/variation';
import type { PassingBack } from './common/requests/passing-back';
import type { RequestWriter } from './common/requests/request-writer';

/** Takes each event of a stream, or a whole reply, with the name that its frame gave it. It must not change `event`. */
export type EventReader = (event: JsonObject, name: string | null) => void;

/** How one API is read and written. */
export interface Dialect {
  /** The paths of its model calls, without a query. */
  paths: RegExp;
  /** For an example, and for a saved reply that has no request. */
  usualPath: string;
  streamsAs: 'events' | 'named events' | 'lines';
  /** Whether an event or a whole reply has this API's shape. `type` is the event's own, or else its frame's name. */
  speaks(event: JsonObject, type: string): boolean;
  /** The profile of the server that has it, where only one does. */
  onlyServer?: string;
  /** Whose API it is, as OpenTelemetry names providers. By default, the API's own name. */
  provider?: string;
  /** A reply can be fetched again with GET. */
  storesReplies?: boolean;
  readPrompt(body: JsonObject, url: string): Prompt;
  readReply(reply: Assembler): EventReader;
  writeError(failure: Failure): ErrorReply;
  /** Without one, its requests are read but not repaired. */
  requests?: RequestWriter;
  /** Without one, its replies are read but not repaired. */
  mending?: Mending;
  /** Without them, a replay still varies the bytes of its replies. */
  variations?: Variations;
  /** Where it does not take a reply back as a list of signed blocks. */
  passingBack?: Partial<PassingBack>;
}

/** An API that requests can be translated from and to. */
export interface ServerDialect extends Dialect {
  requests: RequestWriter;
  replies: ReplyForm;
  mending: Mending;
  endpoints: Endpoints;
}
