import { writeRequest } from '../../apis';
import { serverSaw } from '../../model/capture';
import type { Decoded } from '../../model/decoded';
import { headerValue } from '../../model/headers';
import { asObject } from '../../model/json';
import { isServerApi, type PathCorrection, SERVER_APIS } from '../../model/server';
import { correctPathFix } from '../../model/server-fix';
import { defineCheck } from '../define';
import { refusing } from '../examples/replies';
import { ASK } from '../examples/requests';
import { NO_TOOLS } from '../tools/tools-not-enabled';
import { isFinal } from './final';
import { refusalOf } from './refusal';

const NO_SUCH_PATH =
  /(unexpected|unknown|invalid|unrecogni[sz]ed|no such) (request )?(endpoint|path|url|route)|(endpoint|path|route|page) .{0,80}not found|Cannot POST|no route/i;
/** An endpoint that is there answers 404 too, for something that the request names. */
const NO_SUCH_THING =
  /\b(item|response|conversation|container|prompt|vector.store|cached.?content|thread|file)s?\b.{0,20}(\bid\b|['"`]\w+[-_]\w)|(item|response|file)_not_found|no such (item|file object)/i;
const VERSION = /\/v\d+(alpha|beta)?\d?(?=\/|$)/;
const SECOND_VERSION = /(?<=\/v\d\w*(\/openai)?)\/v1$/;
/** Where servers that people use keep an API, besides the place that its own vendor gives it. */
const OTHER_PREFIXES = ['', '/api/v1', '/openai/v1', '/anthropic/v1', '/v1beta/openai', '/api'];

/** Whether the server has nothing at this path. A web server answers that with its front page. */
export function missesEndpoint(decoded: Decoded): boolean {
  const { response } = decoded.capture;
  const refusal = refusalOf(decoded);
  if (!refusal)
    return (
      response?.status === 200 &&
      /html/i.test(headerValue(response.headers, 'content-type') ?? '') &&
      /^\s*</.test(decoded.response?.frames[0]?.data ?? '')
    );
  const words = refusal.ownWords.slice(0, 500);
  if (isFinal(decoded) || NO_SUCH_THING.test(words) || NO_TOOLS.test(words)) return false;
  // Nor could a path that is not there know what the body holds.
  const fields = Object.keys(asObject(decoded.request.json)).filter((field) => /_|[a-z][A-Z]/.test(field));
  if (words.split(/[^\w/]+/).some((word) => fields.includes(word))) return false;
  return [404, 405, 501].includes(refusal.status) || NO_SUCH_PATH.test(words);
}

/** Other prefixes for a request's path. With a `likely` one, the path itself shows the slip. */
export function pathCorrections(decoded: Decoded): { likely: PathCorrection[]; possible: PathCorrection[] } {
  const { api, capture, request } = decoded;
  if (!isServerApi(api) || !request.prompt) return { likely: [], possible: [] };
  const { pathname } = new URL(serverSaw(capture).url);
  // The vendor's own path is a prefix, such as `/v1`, and then the endpoint.
  const [, usual = '', endpoint = ''] =
    /^(\/\w+)(\/\w+)/.exec(writeRequest(api, { ...request.prompt, messages: [], tools: [] }).path) ?? [];
  const from = pathname.slice(0, Math.max(0, pathname.lastIndexOf(endpoint)));
  if (!pathname.includes(endpoint)) return { likely: [], possible: [] };
  const advised = [...(refusalOf(decoded)?.ownWords ?? '').matchAll(new RegExp(`((?:/[\\w-]+)+)${endpoint}\\b`, 'g'))];
  const twice =
    from.indexOf(endpoint) >= 0 ? from.slice(0, from.indexOf(endpoint)) : from.replace(/(\/\w+)\1(?=\/|$)/, '$1');
  const likely = [
    ...advised.map(([, to = '']) => to),
    twice,
    from.replace(SECOND_VERSION, ''),
    ...(VERSION.test(from) || from.endsWith(usual) ? [] : [from + usual]),
  ];
  const root = from.replace(VERSION, '');
  const possible = [usual, ...OTHER_PREFIXES.map((prefix) => root + prefix)].filter((to) => !likely.includes(to));
  const corrections = (prefixes: string[]): PathCorrection[] =>
    [...new Set(prefixes)].filter((to) => to !== from).map((to) => ({ from, to, api }));
  return { likely: corrections(likely), possible: corrections(possible) };
}

const request = { model: 'm', messages: [ASK] };
const NOT_FOUND = refusing('Not Found', 404);

export const wrongPath = defineCheck({
  id: 'wrong-path',
  title: 'The base URL has the wrong path',
  description:
    'The server has nothing at this path, which lacks `/v1`, or has a version or another part twice. The fix corrects the path on its way.',
  affects: 'Every request of this client',
  apis: SERVER_APIS,
  run(subject) {
    const [correction] = missesEndpoint(subject) ? pathCorrections(subject).likely : [];
    if (!correction) return [];
    const { pathname } = new URL(serverSaw(subject.capture).url);
    const right = correction.to + pathname.slice(correction.from.length);
    const message = `The server has nothing at ${pathname}. The base URL is probably wrong, and the path should be ${right}.`;
    return [{ severity: 'error', message, fix: [correctPathFix(correction)] }];
  },
  examples: {
    'A base URL without /v1, which LM Studio answers with 200': {
      url: '/chat/completions',
      request,
      reply: { body: { error: 'Unexpected endpoint or method. (POST /chat/completions)' } },
      finds: 'error',
      says: 'should be /v1/chat/completions.',
    },
    'A base URL with /v1, for a client that adds it': {
      api: 'anthropic',
      url: '/v1/v1/messages',
      request,
      reply: NOT_FOUND,
      finds: 'error',
      says: 'should be /v1/messages.',
    },
    'A base URL with another version, for a client that adds /v1': {
      url: '/v1beta/openai/v1/chat/completions',
      request,
      reply: NOT_FOUND,
      finds: 'error',
      says: 'should be /v1beta/openai/chat/completions.',
    },
    'A whole address given as the base URL': {
      url: '/v1/chat/completions/chat/completions',
      request,
      reply: NOT_FOUND,
      finds: 'error',
      says: 'should be /v1/chat/completions.',
    },
    'A field that no provider of a gateway takes': {
      url: '/chat/completions',
      request: { ...request, tool_choice: 'none' },
      reply: refusing("No endpoints found that support the provided 'tool_choice' value.", 404),
    },
    'A model that the server lacks': {
      url: '/chat/completions',
      request,
      reply: refusing('The model `m` does not exist', 404),
    },
  },
});
