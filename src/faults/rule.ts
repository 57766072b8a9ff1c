import type { z } from 'zod';
import type { Api } from '../model/capture';
import type { Recall } from '../model/decoded';
import type { Severity } from '../model/finding';
import type { HeaderList } from '../model/headers';
import type { Json, JsonObject, JsonPath } from '../model/json';
import type { Message, Part, Prompt, ToolSpec } from '../model/prompt';
import type { RuleScope } from '../model/rule-scope';
import type { Edit } from '../wire/edit';
import type { Emit, StreamEvent } from './events';
import type { Habit } from './support/clients';

export const MODEL_APIS: readonly Api[] = ['chat', 'responses', 'anthropic', 'gemini', 'ollama', 'bedrock'];

export type Safety = 'safe' | 'lossy';
export type RuleGroup = 'Reasoning' | 'Tools' | 'History' | 'Request fields' | 'Streams' | 'Your rules';

/** The request as earlier rules left it. Rules never mutate it. */
export interface RuleRequest {
  api: Api;
  url: string;
  headers: HeaderList;
  body: JsonObject;
  /** Empty unless the rule sets `recalls`. */
  recall: Recall;
}

/**
 * One way in which a fault shows in a reply: how grave it is, and its words, which name a tool or a type of event. One
 * that is only `info` becomes a warning for a client with the habit that trips on it.
 */
export type Sign = readonly [Severity, (about: string) => string, Habit?];

export interface RuleReply {
  /** As this rule saw it, before its own edits, so a renaming can be undone without keeping state. */
  request: RuleRequest;
  /** For a constraint: the prompt that it repaired. */
  prompt?: Prompt;
  status: number;
  headers: HeaderList;
  streamed: boolean;
  /** Set when a check runs the rule over a recorded reply, to hear what it meets. */
  note?(sign: Sign, about?: string): void;
}

/** Header names are lower case, and null removes one. */
export type HeaderEdits = Record<string, string | null>;

export type RequestEdits = Edit[] | { body: Edit[]; headers: HeaderEdits };

/** Rewrites one reply. */
export interface ReplyRewriter {
  headers?: HeaderEdits;
  /** Edits a reply that is not a stream, error bodies included. An empty body comes as null. */
  body?(json: Json): Edit[] | { body: Edit[]; status: number };
  /** What to send in an event's place. Undefined passes it; an empty list drops or holds it. */
  event?(event: StreamEvent): Emit[] | undefined;
  /** Gives up whatever is held. Called when the stream ends, and when `event` has thrown. */
  release?(): Emit[];
  /** What to add after the last event. `clean` is false when the connection or the last event was cut. */
  finish?(ending: { clean: boolean }): Emit[];
  /** It adds and drops no event, so it can also edit a binary stream or a streamed JSON array. */
  inPlace?: boolean;
  /** Called each second of a stream. Gives what to send now, or `over` to end a stream that the server leaves open. */
  tick?(): Emit[] | 'over';
  /** Holds all of the reply, as the other rules leave it, and gives another in its place. */
  convert?(body: Uint8Array, clean: boolean): { status: number; contentType: string; body: string } | undefined;
}

/** In a stream, an object is an event named as its API names it, and a string is raw text of the body. */
export type ExampleReply = { status?: number } & ({ body: Json } | { events: (JsonObject | string)[] });

/** Shown on the reference page, and run by the harness that checks every rule's promises. */
export interface RuleExample {
  title: string;
  api: Api;
  options?: JsonObject;
  url?: string;
  headers?: HeaderList;
  recall?: Recall;
  request?: JsonObject;
  reply?: ExampleReply;
  /** What comes out. A leg that is left out must pass byte-identical. */
  becomes: { request?: JsonObject; headers?: HeaderEdits; reply?: ExampleReply };
}

/** A message, a part or a tool, and then what takes its place: any number of its kind, or none. */
export type Replacement = [Message, ...Message[]] | [Part, ...Part[]] | [ToolSpec, ...ToolSpec[]];

/** A place in a request that breaks a constraint. */
export interface Breach {
  path: JsonPath;
  /** Follows the path in a sentence: `is a developer message`. */
  what: string;
  /** What the repair loses here, if anything. */
  loses?: string;
  /** The repair, for a constraint that has no `repair` of its own. */
  replacements?: Replacement[];
}

/** The request that a prompt was read from, and the options of the constraint that looks at it. */
export type Context<Options = JsonObject> = RuleRequest & { options: Options };

export interface Rule<Options = JsonObject> {
  id: string;
  title: string;
  description: string;
  group: RuleGroup;
  apis: readonly Api[];
  /** A function of the options has a method's type, so that rules with different options fit in one list. */
  safety: Safety | { of(options: Options): Safety }['of'];
  /** Every option has a default and a description. */
  options?: z.ZodType<Options>;
  /** Needs earlier replies. */
  recalls?: boolean;
  /** Only ever switched on by name: never by a profile or by `fix`. */
  manual?: boolean;
  request?(request: RuleRequest, options: Options): RequestEdits;
  /** Follows the place of an edit of `request` in a finding's sentence: `is an empty list`. */
  what?: string;
  /** Set by `defineConstraint`. The pipeline runs these together on the Prompt, in the place of `request`. */
  constraint?: {
    find(prompt: Prompt, context: Context<Options>): Breach[];
    repair(prompt: Prompt, breaches: Breach[], context: Context<Options>): Prompt;
    /** What the repair loses, where a breach does not say. */
    loses?(options: Options): string | undefined;
  };
  /** Null leaves this reply alone. */
  reply?(reply: RuleReply, options: Options): ReplyRewriter | null;
  /** After how many seconds without a head from the server, a client that asked for a stream gets one. */
  headAfter?(options: Options): number;
  /** The status with which to refuse a WebSocket upgrade to one of its APIs. */
  refuseUpgrade?: number;
  examples: RuleExample[];
}

/** Checks a rule against its own options, and gives it the type that lists of rules have. */
export function defineRule<Options extends JsonObject = JsonObject>(rule: Rule<Options>): Rule {
  return rule;
}

/** A rule that is on, with its options parsed. */
export interface ActiveRule {
  rule: Rule;
  options: JsonObject;
  scope?: RuleScope;
}
