import { detectApi } from '../apis';
import type { SideRequest } from '../apis/common/endpoints/endpoints';
import { sideRequestOf } from '../apis/common/endpoints/side-request';
import { modelInUrl } from '../apis/common/requests/read-prompt';
import { DIALECTS } from '../apis/dialects';
import type { Api, RequestHead } from '../model/capture';
import { asObject, asString, type Json } from '../model/json';
import { isServerApi, type ServerApi } from '../model/server';
import { parseBytes } from '../wire/parse';
import type { PassageSetup, Plan } from './plan';

/** What a request asks for, and what is in force for it. */
export interface Reading {
  head: RequestHead;
  bytes: Uint8Array;
  json: Json | undefined;
  api: Api;
  /** Null for a model call. */
  side: SideRequest | null;
  /** The client's name for the model. */
  model: string | null;
  plan: Plan;
  /** Set where the request has to be translated. */
  bridge: { from: ServerApi; to: ServerApi } | null;
}

export function modelOf(head: RequestHead, json: Json | undefined, side: SideRequest | null = null): string | null {
  const { model, name } = asObject(json);
  // Ollama's own command calls it `name`.
  if (side?.kind === 'model') return side.name ?? asString(model || name) ?? null;
  return asString(model) ?? modelInUrl(head.url);
}

export function bridgeOf(from: Api, { api: to, lacking }: Plan, side: SideRequest | null = null): Reading['bridge'] {
  if (!to || !isServerApi(from) || from === to || (lacking && !lacking.includes(from))) return null;
  // Chat and Responses have one list of models.
  const sharesModels = DIALECTS[from].endpoints.writeModels === DIALECTS[to].endpoints.writeModels;
  return sharesModels && (side?.kind === 'models' || side?.kind === 'model') ? null : { from, to };
}

export function readRequest(
  { parse = parseBytes, planFor }: PassageSetup,
  head: RequestHead,
  bytes: Uint8Array,
): Reading {
  const json = bytes.length > 0 ? parse(bytes) : undefined;
  const { api = detectApi(head, json), side = null } = sideRequestOf(head) ?? {};
  const model = api === 'http' ? null : modelOf(head, json, side);
  const own = planFor(model ?? (api === 'http' || side ? null : ''));
  const learned = side && model === null && own.learnedApis?.[api];
  const plan = learned ? { ...own, api: learned } : own;
  return { head, bytes, json, api, side, model, plan, bridge: bridgeOf(api, plan, side) };
}
