import type { Api } from './capture';
import type { RuleChoice } from './finding';
import type { JsonObject } from './json';
import type { RuleScope } from './rule-scope';

export const SERVER_APIS = ['chat', 'responses', 'anthropic', 'gemini', 'ollama'] as const;
export type ServerApi = (typeof SERVER_APIS)[number];
export const isServerApi = (api: unknown): api is ServerApi => SERVER_APIS.includes(api as ServerApi);

/** Which repairs may be made unasked when a server refuses a request. */
export const AUTO_MODES = ['off', 'lossless', 'lossy'] as const;
export type AutoMode = (typeof AUTO_MODES)[number];

/** Each `*` in `from` matches any text, and each `*` in `to` stands for what its fellow matched. */
export interface ModelMapping {
  from: string;
  to: string;
}

/** Replaces the start of a path. An empty `from` puts `to` in front. With `api`, only for requests sent in that API. */
export interface PathCorrection {
  from: string;
  to: string;
  api?: ServerApi;
}

/** What the user has said about a server. A field that is absent is left to the layers below. */
export interface ServerChoices {
  /** Requests in another API are translated. `client` keeps each in its own, whatever was learned. */
  api?: ServerApi | 'client';
  /** For models that differ from the rest of the server, by the name that the server knows, with `*`. */
  modelApis?: { model: string; api: ServerApi }[];
  /** The first that matches counts, and a name without `*` comes before any with one. */
  models?: ModelMapping[];
  auto?: AutoMode;
  /** The environment variable that holds the server's key. */
  keyVariable?: string;
  /** For a route: the key goes to no other host than this. */
  keyHost?: string;
  basePath?: PathCorrection;
}

/** A null removes that choice. */
export type ChoicesPatch = { [Key in keyof ServerChoices]?: ServerChoices[Key] | null };

/** In every layer, `upstream` is a route's name or a `host:port`, and null is everywhere. */
export type ServerSetting = ServerChoices & { upstream: string | null };

export interface ProfileSetting {
  profile: string;
  upstream: string | null;
}

export interface RuleSetting extends RuleChoice {
  upstream: string | null;
  /** Off here, whatever the layers below say. Its options wait for it to be switched on again. */
  enabled?: false;
  /** With `enabled`: no layer below had it on, so the entry only keeps the options, and holds no later layer back. */
  dormant?: true;
  /** The user's entries for wider places add no options to it. Profiles and lessons still do. */
  inherit?: false;
  /** The finding whose fix switched it on. */
  finding?: string;
}

/** What made a request work that the server had refused. */
export interface Lesson {
  upstream: string;
  /** The name that the server knows. Null for every model. */
  model: string | null;
  /** The API in which the client asked. The lesson holds for no request in another. */
  askedIn?: ServerApi;
  rules: RuleChoice[];
  api?: ServerApi;
  /** The translation was found without leave to lose anything. */
  lossless?: true;
  /** The API that was refused. Requests in any other are not translated. */
  lacks?: ServerApi;
  basePath?: PathCorrection;
}

export interface Learned extends Lesson {
  id: string;
  /** `exchange` is null if it was not recorded here. `at` is in epoch milliseconds. */
  refusal: { exchange: number | null; status: number | null; words: string; at: number };
}

/** The layers, each stored by itself. */
export interface ServerLayers {
  servers: ServerSetting[];
  profiles: ProfileSetting[];
  learned: Learned[];
  rules: RuleSetting[];
}

/** The options of one `midstream run` that joined an engine. They come above every layer. */
export interface RunChoices extends Pick<ServerChoices, 'api' | 'models' | 'auto'> {
  /** The run's own upstream. If it has one, its API and models are for that server alone. They are never for a route. */
  upstream?: string | null;
  profiles?: string[];
  rules?: RuleChoice[];
}

/** Where a request goes. A route has its host's layers beneath its own. With neither, only "everywhere" counts. */
export interface Destination {
  host: string | null;
  route: string | null;
  /** In which the client asks, where that is known. */
  api?: Api | null;
}

/** Which layer said so. */
export type Why = { upstream: string | null } & (
  | { layer: 'profile'; profile: string }
  | { layer: 'learned'; id: string; model: string | null }
  | { layer: 'fix'; finding: string }
  | { layer: 'own' }
  | { layer: 'run' }
);

export interface RuleInForce {
  rule: string;
  /** Without the rule's defaults. */
  options: JsonObject;
  /** Set while only a profile has switched it on, and for some requests alone. */
  scope?: RuleScope;
  /** Lowest layer first. */
  why: Why[];
}

/** What the proxy does to a request for one server and model. */
export interface InForce {
  /** The name to send, after the model map. Null if no model was given. */
  model: string | null;
  models: ModelMapping[];
  /** Null leaves each request in its own API. */
  api: ServerApi | null;
  /** Where `api` was learned, the APIs that are translated to it. Otherwise all are. */
  lacking?: ServerApi[];
  /** The translation was learned by a self-repair that may lose nothing, and still may not. */
  refusesLosses?: true;
  /** What each API is translated to for some model. That decides for a request that names none, such as a list. */
  learnedApis?: Partial<Record<Api, ServerApi>>;
  auto: AutoMode;
  keyVariable: string | null;
  /** Its profile says that it serves only the models that its user has fetched. */
  hasLocalModels?: true;
  /** For `correctedPath`. */
  paths: PathCorrection[];
  /** In no particular order. */
  rules: RuleInForce[];
  /** Rules that the user has switched off, with the options that they would come back with. */
  off: RuleInForce[];
  /** Whether another model could get another answer. If not, a request's body need not be read to find its model. */
  variesByModel: boolean;
  why: Partial<Record<'api' | 'auto' | 'keyVariable' | 'basePath' | 'models', Why>>;
}

const canonical = (upstream: string | null): string | null => upstream?.replace(/^localhost(?=:)/, '127.0.0.1') ?? null;

/** People and agents write `localhost` and `127.0.0.1` for the same server. */
export const sameServer = (a: string | null, b: string | null): boolean => a === b || canonical(a) === canonical(b);

/** The server that a fix or a lesson from a request belongs to. */
export const serverOf = ({ host, route }: Destination): string | null => route ?? host;

/** Gives every entry of a server another name, or with a null removes them. */
export function movedServer<Layers extends ServerLayers>(layers: Layers, from: string, to: string | null): Layers {
  const moved = <Item extends { upstream: string | null }>(items: Item[]): Item[] =>
    items.flatMap((item) =>
      !sameServer(item.upstream, from) ? [item] : to === null ? [] : [{ ...item, upstream: to }],
    );
  const { servers, profiles, learned, rules } = layers;
  return {
    ...layers,
    servers: moved(servers),
    profiles: moved(profiles),
    learned: moved(learned),
    rules: moved(rules),
  };
}
