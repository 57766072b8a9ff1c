import { serverSaw } from '../../model/capture';
import type { Decoded } from '../../model/decoded';
import { asObject } from '../../model/json';
import { SERVER_APIS, type ServerApi } from '../../model/server';
import { translateFix } from '../../model/server-fix';
import { defineCheck } from '../define';
import { refusing } from '../examples/replies';
import { ASK } from '../examples/requests';
import { identifyServer } from '../identify-server';
import { refusalOf, refusedFields } from '../refusals';
import { missesEndpoint, pathCorrections } from '../refusals/wrong-path';

/** A server that has the API, but not for this model. Servers word this in many ways, and with any status. */
const WANTS_OTHER_API =
  /(?<!location is )(not|n't) (supported|available|accessible|a chat model).{0,60}(endpoint|\bAPI\b|v1\/)|only (supported|available) (in|on|through|via).{0,20}(v1\/|responses|chat)|(only supports?|supports only|\buse) (the )?\S*(chat.?completions?|responses|messages)\W? (API|endpoint)|not support.{0,30}(chat.?completions?|responses|messages) (API|endpoint)|unsupported_api_for_model/i;

export function wantsOtherApi(decoded: Decoded): boolean {
  const words = refusalOf(decoded)?.ownWords ?? '';
  // "Not supported by this endpoint" is also said of a field.
  return (
    WANTS_OTHER_API.test(words) &&
    refusedFields(words, asObject(decoded.request.json)).every(([field]) => field === 'model')
  );
}

/** The APIs that the server may have instead, the likeliest first: one that it names, its vendor's own, the commonest. */
export function otherApisOf(decoded: Decoded): ServerApi[] {
  const words = refusalOf(decoded)?.ownWords.replace(/not a chat model/g, '') ?? '';
  const vendor = identifyServer(decoded)?.profile;
  const rank = (api: ServerApi): number =>
    2 * Number(new RegExp(`\\b${api}\\b`, 'i').test(words)) + Number(api === vendor);
  return SERVER_APIS.filter((api) => api !== decoded.api).sort((a, b) => rank(b) - rank(a));
}

const FROM_CODEX = { api: 'responses', request: { model: 'm', input: 'Run the tests' } } as const;

export const apiMissing = defineCheck({
  id: 'api-missing',
  title: "The server does not speak the client's API",
  description:
    'Codex speaks only Responses, Claude Code only Anthropic and Gemini CLI only Gemini, and many servers have only Chat. The fix translates to the likeliest other API. If that is wrong too, set the right one with `--upstream-api`.',
  affects: 'Every request of this client',
  apis: SERVER_APIS,
  run(subject) {
    const { api, capture, request, previous } = subject;
    // A server that answered the turn before has the API.
    if (!request.prompt || request.prompt.held || previous?.reply.terminated) return [];
    const { pathname } = new URL(serverSaw(capture).url);
    const isAbsent = missesEndpoint(subject) && pathCorrections(subject).likely.length === 0;
    const [other] = otherApisOf(subject);
    if (!other || !(isAbsent || wantsOtherApi(subject))) return [];
    const model = isAbsent ? undefined : (request.prompt.model ?? undefined);
    const fault = model
      ? `The server does not offer ${model} in the ${api} API.`
      : `The server has nothing at ${pathname}, so it probably lacks the ${api} API.`;
    const message = `${fault} Midstream can translate to ${other}.`;
    return [{ severity: 'error', message, fix: [translateFix(other, model)] }];
  },
  examples: {
    'Codex, on a server that has only Chat': {
      ...FROM_CODEX,
      reply: { status: 404, body: { detail: 'Not Found' } },
      finds: 'error',
      says: 'lacks the responses API. Midstream can translate to chat.',
    },
    "An OpenAI client, on Anthropic's own host": {
      ...FROM_CODEX,
      url: 'https://api.anthropic.com/v1/responses',
      reply: refusing('Method Not Allowed', 405),
      finds: 'error',
      says: 'translate to anthropic',
    },
    'One model that has another API than the rest': {
      request: { model: 'gpt-5-codex', messages: [ASK] },
      refusal: 'This model is only supported in v1/responses and not in v1/chat/completions.',
      says: 'does not offer gpt-5-codex in the chat API. Midstream can translate to responses.',
    },
    'A server that names the API to use': {
      request: { model: 'coder', messages: [ASK] },
      refusal: 'coder supports only the Responses API.',
      says: 'translate to responses',
    },
    'An item that the server has not kept': { ...FROM_CODEX, reply: refusing("Item with id 'rs_7' not found.", 404) },
    'A model that the server lacks': { ...FROM_CODEX, reply: refusing('The model `m` does not exist', 404) },
  },
});
