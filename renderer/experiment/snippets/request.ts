import type { RequestHead } from '../../../src/model/capture';
import { MASK } from '../../../src/model/credentials';
import { asObject, parseJson } from '../../../src/model/json';
import type { BodySlice } from '../../../src/service/captures';

/** Text, and the environment variables that stand where credentials were. */
export type Template = (string | { variable: string })[];

/** A request as a snippet sends it. */
export interface SnippetRequest {
  method: string;
  url: Template;
  headers: [name: string, value: Template][];
  body: Pick<BodySlice, 'content' | 'binary'>;
  variables: string[];
  /** Headers that HTTP does not allow, which only an imported capture can have. */
  invalid: number;
}

const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key'];
const KEY_VARIABLES = new Map([
  ['https://api.openai.com', 'OPENAI_API_KEY'],
  ['https://api.anthropic.com', 'ANTHROPIC_API_KEY'],
  ['https://generativelanguage.googleapis.com', 'GEMINI_API_KEY'],
  ['https://openrouter.ai', 'OPENROUTER_API_KEY'],
]);

/** The mask, or the placeholder that an import left for it. */
const SECRET = new RegExp(`${MASK}\\w*`);
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const PRINTABLE = /^[\t -~]*$/;
/** Each client writes these for its own connection. */
const OF_THE_CONNECTION =
  /^(:.*|host|content-(length|encoding)|transfer-encoding|accept-encoding|connection|keep-alive|te|expect|upgrade|proxy-.*|sec-websocket-.*)$/;

function joinedByName(headers: RequestHead['headers']): Map<string, string> {
  const joined = new Map<string, string>();
  for (const [written, value] of headers) {
    const name = written.toLowerCase();
    const earlier = joined.has(name) ? `${joined.get(name)}${name === 'cookie' ? ';' : ','} ` : '';
    if (!OF_THE_CONNECTION.test(name)) joined.set(name, earlier + value.trim());
  }
  return joined;
}

/** `head` has its credentials masked. Throws for a request that is not HTTP. */
export function snippetRequest(head: RequestHead, body: SnippetRequest['body']): SnippetRequest {
  if (!/^https?:\/\//i.test(head.url) || !TOKEN.test(head.method)) throw new Error('This is not an HTTP request.');
  const { origin, pathname, search } = new URL(head.url);
  const variables = new Set<string>();

  // A capture may come from anyone, so it never chooses a variable that could hold the user's key for another host.
  const withVariable = (name: string, text: string): Template => {
    const isKey = name === 'key' || KEY_HEADERS.includes(name);
    const own = `MIDSTREAM_${isKey ? 'API_KEY' : `SECRET_${name.toUpperCase().replace(/\W/g, '_')}`}`;
    const variable = (isKey && KEY_VARIABLES.get(origin)) || own;
    const [start = '', ...rest] = text.split(SECRET);
    if (rest.length > 0) variables.add(variable);
    return [start, ...rest.flatMap((after) => [{ variable }, after])].filter(Boolean);
  };

  const all = [...joinedByName(head.headers)];
  const valid = all.filter(([name, value]) => TOKEN.test(name) && PRINTABLE.test(value));
  const query = search.split(/(?=&)/).flatMap((pair) => withVariable(/^.([^=]*)/.exec(pair)?.[1] ?? '', pair));
  const headers = valid.map(([name, value]): [string, Template] => [name, withVariable(name, value)]);
  const url = joined([origin + pathname, ...query]);
  return { method: head.method, url, headers, body, variables: [...variables], invalid: all.length - valid.length };
}

/** The same, with neighbouring texts made one. */
export function joined(template: Template): Template {
  const parts: Template = [];
  for (const part of template) {
    const follows = typeof part === 'string' && typeof parts.at(-1) === 'string';
    parts.push(follows ? `${parts.pop()}${part}` : part);
  }
  return parts;
}

/** A call that was made on a WebSocket, as the equivalent streamed POST. */
export function socketCallAsPost({ url, headers }: RequestHead, message: string): SnippetRequest {
  const { type: _type, stream_id: _stream, generate: _generate, ...call } = asObject(parseJson(message));
  const kept = headers.filter(([name]) => !/^(openai-beta|content-type)$/i.test(name));
  return snippetRequest(
    { method: 'POST', url, headers: [...kept, ['content-type', 'application/json']] },
    { content: JSON.stringify({ ...call, stream: true }), binary: false },
  );
}
