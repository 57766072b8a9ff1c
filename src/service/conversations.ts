import type { Block } from '../model/block';
import type { Message, Part } from '../model/prompt';
import type { Basis, CacheBreak, ContextSize, DiffSection, Relation, Trip } from '../model/turn';
import type { ExchangeSummary } from './captures';

/** An exchange's place in its conversation. */
export interface TurnOutline extends ExchangeSummary {
  parent: number | null;
  relation: Relation;
  basis: Basis | null;
  /** The exchange that took up its reply. */
  next: number | null;
  context: ContextSize;
  /** US dollars. Null where the price is unknown. */
  cost: number | null;
  /** Something was used that has no price here, so the true cost may be higher. */
  costIsPartial: boolean;
}

export interface Conversation {
  id: number;
  /** Oldest first, with every retry and branch. */
  turns: TurnOutline[];
  /** The first exchange of each other conversation under the same session header: sub-agents and title requests. */
  related: ExchangeSummary[];
}

/** A reply beside what a later request sent back for it. */
export interface RoundTrip {
  reply: number;
  request: number;
  /** Null when that request holds nothing like the reply. */
  trips: Trip[] | null;
  inToolLoop: boolean;
  /** The blocks of older replies that this request changed, beside how the request before had them. */
  older: Trip[];
}

/** What one exchange adds to its conversation. */
export interface Turn {
  /** Empty unless they are new or have changed. */
  system: Part[];
  newTools: string[];
  /** Without the previous reply, and without the results that are shown with its calls. */
  added: Message[];
  /** The reply as the client received it. A call has the result that the next request gave it. */
  reply: { block: Block; result: Part | null }[];
  /** Null until a request follows, and when the server holds the history. */
  sentBack: RoundTrip | null;
}

export interface Comparison {
  sections: DiffSection[];
  /** Whether the second prompt could have been read from the cache of the first. If not, the next two are null. */
  sharesCache: boolean;
  /** Null when the second prompt begins with all of the first. */
  cacheBreak: CacheBreak | null;
  /** With no break: the tokens that the server read again all the same, if they are many. */
  cacheMiss: number | null;
  /** Set when the second exchange follows the first. */
  sentBack: RoundTrip | null;
}

export interface ConversationService {
  /** The conversation that the exchange `id` belongs to. */
  getConversation(query: { id: number }): Promise<Conversation>;
  getTurn(query: { id: number }): Promise<Turn>;
  /** Any two exchanges, as the server received them and as the client was answered. */
  compareExchanges(query: { before: number; after: number }): Promise<Comparison>;
}
