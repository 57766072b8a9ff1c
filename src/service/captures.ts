import type { Block, BlockKind, Choice, ReplyError, Usage } from '../model/block';
import type {
  Api,
  CapturedLoss,
  Change,
  Note,
  Outcome,
  RequestHead,
  ResponseHead,
  Side,
  Transport,
} from '../model/capture';
import type { Finding, Severity } from '../model/finding';
import type { Framing } from '../model/frame';
import type { Prompt } from '../model/prompt';
import type { Match } from './match';

export interface ExchangeSummary {
  id: number;
  method: string;
  url: string;
  status: number | null;
  api: Api;
  outcome: Outcome;
  session: number;
  /** The id of the conversation's first exchange. Null for plain HTTP. */
  conversation: number | null;
  startedAt: number;
  duration: number | null;
  firstTokenAt: number | null;
  transport: Transport;
  route: string | null;
  model: string | null;
  /** The start of the newest user text or tool result, and of the reply. */
  asked: string;
  answered: string;
  /** The kinds of the first blocks, and the tools called. */
  shape: BlockKind[];
  tools: string[];
  usage: Usage | null;
  error: ReplyError | null;
  findings: Finding[];
  changes: Change[];
  resendOf: number | null;
  /** The longest few, where the stream had any. */
  stalls?: Stall[];
  /** How often the request was sent, where that is more than once. */
  attemptCount?: number;
  /** How many things translation and lossy rules lost, where any did. */
  lossCount?: number;
}

/** A pause in a stream. `frame` is the event that ended it, or the last one if none did. */
export interface Stall {
  from: number;
  to: number;
  frame: number;
}

export interface SideInfo {
  size: number;
  missing: number;
}

/** One request to the server. */
export interface AttemptSummary {
  /** The API that the server was spoken to in. */
  api: Api;
  url: string;
  status: number | null;
  at: number;
  why: string;
  failure: string | null;
  changes: Change[];
  /** The client's reply came from this one. */
  answered: boolean;
}

export interface ExchangeDetail extends ExchangeSummary {
  /** Choice 0 as the client received it. */
  blocks: Block[];
  finishReason: string | null;
  otherChoices: Choice[];
  framing: Framing | null;
  frameCount: number;
  /** Where the request was translated: the server's own reply, whose frames are those of the side `response`. */
  served?: { api: Api; blocks: Block[]; finishReason: string | null; framing: Framing | null; frameCount: number };
  messageCount: number;
  /** US dollars. Null where the price is unknown. */
  cost: number | null;
  /** Something was used that has no price here, so the true cost may be higher. */
  costIsPartial: boolean;
  /** Why the connection failed or was cut. */
  failure?: string | null;
  /** Notes from the proxy, and any reason why a body could not be read. */
  notes: Note[];
  /** Oldest first. */
  attempts: AttemptSummary[];
  losses: CapturedLoss[];
  request: RequestHead & SideInfo;
  forwarded: (RequestHead & SideInfo) | null;
  response: (ResponseHead & SideInfo) | null;
  delivered: (ResponseHead & SideInfo) | null;
}

export interface ExchangeFilter {
  /** Words in prompts, reasoning, arguments or results, the model's name, or the status. */
  text?: string;
  session?: number;
  conversation?: number;
  model?: string;
  host?: string;
  /** A code such as `429`, a class such as `4xx`, or `failed`. */
  status?: string;
  api?: Api;
  tool?: string;
  /** A finding's id, or a severity. */
  finding?: Severity | (string & {});
  rule?: string;
}

export const FACETS = ['model', 'host', 'status', 'tool', 'finding', 'severity', 'rule'] as const;
export type Facet = (typeof FACETS)[number];

export interface EventRow {
  index: number;
  at: number;
  name: string | null;
  /** The frame as text, cut at 64 KiB. */
  text: string;
  size: number;
  problem?: string;
  /** Set for a message on a plain WebSocket. */
  from?: 'client' | 'server';
}

export interface BodySlice {
  /** UTF-8 text, or base64 when `binary`. */
  content: string;
  binary: boolean;
  size: number;
  truncated: boolean;
}

export interface StreamTimeline {
  headAt: number | null;
  firstTokenAt: number | null;
  duration: number | null;
  stalls: Stall[];
  /** While a stream is under way: its latest event that was more than a keep-alive. */
  latest?: { at: number; frame: number };
}

export interface Session {
  id: number;
  name: string;
  kind: 'app' | 'run' | 'import' | 'demo';
  startedAt: number;
  pinned: boolean;
  note: string;
  exchanges: number;
}

export interface CaptureService {
  /** Oldest first: the `limit` just after `after`, or else the newest `limit` before `before`. */
  listExchanges(query: { filter?: ExchangeFilter; before?: number; after?: number; limit?: number }): Promise<{
    exchanges: ExchangeSummary[];
    more: boolean;
  }>;
  getExchange(query: { id: number }): Promise<ExchangeDetail>;
  getPrompt(query: { id: number; side: 'request' | 'forwarded' }): Promise<Prompt | null>;
  /** `side` defaults to what the client received. */
  listEvents(query: { id: number; side?: 'response' | 'delivered'; offset: number; limit: number }): Promise<{
    events: EventRow[];
    total: number;
  }>;
  /** With its content encoding removed, unless `encoded`. `attempt`, a position in `attempts`, picks its `forwarded` or `response`. */
  getBody(query: { id: number; side: Side; attempt?: number; encoded?: boolean; limit?: number }): Promise<BodySlice>;
  getTimeline(query: { id: number }): Promise<StreamTimeline>;
  /** Whether its request had a key, and the engine still holds that for a resend. */
  getKeyState(query: { id: number }): Promise<'none' | 'held' | 'gone'>;
  /** Where an exchange has the words of a search. */
  getMatch(query: { id: number; text: string }): Promise<Match | null>;
  /** The values of each filter that would find something, together with the rest of `filter`. */
  listFacets(query?: { filter?: ExchangeFilter }): Promise<Record<Facet, string[]>>;
  /** Oldest first. */
  listSessions(): Promise<Session[]>;
  /** Starts the session that later traffic goes to. */
  newSession(order: { name?: string; kind?: 'app' | 'demo' }): Promise<Session>;
  updateSession(order: { id: number; name?: string; pinned?: boolean; note?: string }): Promise<Session>;
  deleteSession(order: { id: number }): Promise<void>;
}
