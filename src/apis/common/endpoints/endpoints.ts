import type { RequestHead } from '../../../model/capture';
import type { HeaderList } from '../../../model/headers';
import type { Json, JsonObject } from '../../../model/json';
import type { Recent } from '../../../model/recent';
import type { Edit } from '../../../wire/edit';
import type { ReplyContext, ReplyForm } from '../replies/reply-form';
import type { ModelInfo } from './models';

/** What a translator keeps between requests for clients that expect the server to. */
export type Memory = Pick<Recent<string, Json>, 'get' | 'set'>;

export function keep(memory: Memory, entries: [key: string, value: Json][]): void {
  for (const [key, value] of entries) memory.set(key, value, JSON.stringify(value).length);
}

/** A request beside the model calls. */
export type SideRequest =
  | { kind: 'models' }
  /** Without a name in the path, the body's `model` is meant. */
  | { kind: 'model'; name?: string }
  | { kind: 'count' }
  /** It needs no server. */
  | { kind: 'own'; answer(memory: Memory): Json };

/** What makes a model call one that any server can take. */
export type TakenOver =
  | { answer: Json }
  | {
      body: JsonObject;
      /** In the place of the API's usual replies. */
      replies?: ReplyForm;
    };

export interface Counting {
  /** The prompt to count, where the request wraps it. */
  unwrap?(body: JsonObject): JsonObject;
  /** The request that counts the tokens of a model call. */
  request(path: string, body: JsonObject): { path: string; body: JsonObject };
  /** The member of the reply that has the count. */
  field: string;
}

/** All that an API has around its model calls. Paths start at the server's root, with the API's version. */
export interface Endpoints {
  /** Headers that mean something to this API alone. */
  ownHeaders: RegExp;
  /** What a server of this API needs in every request. The key's header comes first. */
  headers(key: string | undefined): HeaderList;
  /** Whether a credential is a sign-in with the API's vendor, and so not the key of any other server. */
  isSignIn?(key: string, headers: HeaderList): boolean;
  /** `path` has no query. */
  sideOf(path: string, head: RequestHead): SideRequest | null;
  /** The paths of base URLs that need no version, though they do not end in one. */
  wholeBase?: RegExp;
  modelsPath: string;
  writeModels(models: ModelInfo[]): Json;
  writeModel(model: ModelInfo): Json;
  counting?: Counting;
  /** Does the part of a model call that only a server of this API would do. Throws a `UserError` where it cannot. */
  takeOver?(body: JsonObject, context: ReplyContext, memory: Memory): TakenOver;
  /** The keys that a request would look up in the memory, and not find. */
  forgotten?(url: string, body: JsonObject, memory: Memory): string[];
  /** The edits that take out whatever `takeOver` gave a client, other than reasoning. */
  unwrap?(body: JsonObject): Edit[];
}

export const bearer = (key: string | undefined): HeaderList => (key ? [['authorization', `Bearer ${key}`]] : []);

export const pick = (body: JsonObject, ...names: string[]): JsonObject =>
  Object.fromEntries(Object.entries(body).filter(([name]) => names.includes(name)));

/** `GET …/models` or `GET …/models/NAME`. */
export function modelsSideOf(path: string, { method }: RequestHead): SideRequest | null {
  const [found, name] = (method === 'GET' && /(?:^|\/v\d\w*|\/openai)\/models(?:\/(.+))?$/.exec(path)) || [];
  if (!found) return null;
  return name ? { kind: 'model', name: new URLSearchParams(`n=${name}`).get('n') ?? name } : { kind: 'models' };
}
