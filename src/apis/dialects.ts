import type { Api } from '../model/capture';
import type { Json } from '../model/json';
import type { ServerApi } from '../model/server';
import { anthropic } from './anthropic';
import { bedrock } from './bedrock';
import { chat } from './chat';
import { cohere } from './cohere';
import { ownFailure } from './common/replies/failure';
import type { Mending } from './common/replies/mending';
import type { Dialect, ServerDialect } from './dialect';
import { gemini } from './gemini';
import { interactions } from './interactions';
import { ollama } from './ollama';
import { responses } from './responses';

/** Where two know a path or an event, the earlier has it. */
export const DIALECTS: Record<Exclude<Api, 'http'>, Dialect> & Record<ServerApi, ServerDialect> = {
  chat,
  interactions,
  responses,
  anthropic,
  gemini,
  ollama,
  bedrock,
  cohere,
};

/** Plain HTTP is taken to be like the commonest API. */
export const dialectOf = (api: Api): Dialect => DIALECTS[api === 'http' ? 'chat' : api];

export const mendingOf = (api: Api): Mending => dialectOf(api).mending ?? chat.mending;

/** The APIs whose replies can be mended in this way. */
export const apisWith = (member: keyof Mending): Api[] =>
  (Object.keys(DIALECTS) as Api[]).filter((api) => dialectOf(api).mending?.[member]);

/** An error in the shape that the API's clients know how to show. */
export function errorBody(api: Api, status: number, message: string): Json {
  return dialectOf(api).writeError(ownFailure(status, message)).body;
}
