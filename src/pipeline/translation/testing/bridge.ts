import { decodeResponse } from '../../../apis';
import { DIALECTS } from '../../../apis/dialects';
import { responseOf } from '../../../apis/testing/replies';
import { exampleUrl } from '../../../faults/examples/exchange';
import { eventsOfBlock } from '../../../model/block-event';
import { NO_RECALL } from '../../../model/decoded';
import { headerValue } from '../../../model/headers';
import { parseJson } from '../../../model/json';
import { Recent } from '../../../model/recent';
import { startPassage } from '../../passage';
import { planOf } from '../../plan';

export const HOST = new URL(exampleUrl('chat')).host;
export const SCHEMA = { type: 'object', properties: { path: { type: 'string' } } };

/** A first turn in each API. */
export const ASK = {
  chat: { model: 'm', stream: true, messages: [{ role: 'user', content: 'Go.' }] },
  responses: { model: 'm', stream: true, input: [{ role: 'user', content: 'Go.' }] },
  anthropic: { model: 'm', stream: true, max_tokens: 100, messages: [{ role: 'user', content: 'Go.' }] },
  gemini: { contents: [{ role: 'user', parts: [{ text: 'Go.' }] }] },
  ollama: { model: 'm', stream: true, messages: [{ role: 'user', content: 'Go.' }] },
};

export const wholeAsk = (api) =>
  api === 'gemini'
    ? { url: '/v1beta/models/m:generateContent', body: ASK.gemini }
    : { body: { ...ASK[api], stream: false } };

export const thought = (text, more = {}) => ({ kind: 'reasoning', form: 'text', text, sources: [], ...more });
export const said = (text, more = {}) => ({ kind: 'text', text, sources: [], ...more });
export const called = (name, args = '{}', more = {}) => ({
  kind: 'tool_call',
  name,
  arguments: args,
  callId: `id_${name}`,
  sources: [],
  ...more,
});

/** A server's stream of these blocks. */
export function streamOf(api, blocks, end = {}) {
  const writer = DIALECTS[api].replies.stream({ unique: 'server', now: 0, url: '?alt=sse', body: {}, model: 'm' });
  const events = [
    { type: 'start', id: null, model: null, usage: {} },
    ...blocks.flatMap(eventsOfBlock),
    { type: 'end', reason: 'stop', usage: { input: 10, output: 5 }, ...end },
  ];
  return events.map((event) => writer.write(event)).join('');
}

let count = 0;

/** A client's request on its way to a server of the API `to`. `reply` takes the server's answer back. */
export function bridge(from, to, options = {}) {
  const { body = ASK[from], url, headers = [], method = 'POST', recall = NO_RECALL, plan, ...more } = options;
  const head = { method, url: exampleUrl(from, url), headers };
  const setup = {
    planFor: () => ({ ...planOf([]), api: to, ...plan }),
    baseUrl: null,
    environment: {},
    unwraps: true,
    memory: new Recent(1e6),
    unique: `u${++count}x`,
    now: 0,
    ...more,
  };
  const passage = startPassage(setup, head);
  const text = method === 'POST' && (typeof body === 'string' ? body : JSON.stringify(body));
  const out = passage?.request(Buffer.from(text || ''), recall);

  function seenByClient({ status, headers }, bytes) {
    const type = headerValue(headers, 'content-type');
    const { reply } = decodeResponse(from, responseOf(bytes, { status, type }), 'http/1.1');
    const text = String(bytes);
    return { status, headers, text, json: parseJson(text), ...reply, ...reply.choices[0] };
  }

  return {
    passage,
    out,
    path: out?.url?.slice(out.url.indexOf('/', 'https://'.length)),
    text: String(out?.body),
    sent: out?.body && parseJson(String(out.body)),
    answer: out?.answer && seenByClient(out.answer, out.answer.body),
    reply(served, { status = 200, type, headers = [], clean = true, sizes = [37] } = {}) {
      const response = responseOf(served, { status, type, sizes });
      const pipe = passage.reply({ status, headers: [...response.headers, ...headers] });
      let offset = 0;
      const pieces = response.body.chunks.flatMap(({ size }) => {
        offset += size;
        return pipe.push(response.body.bytes.subarray(offset - size, offset));
      });
      pieces.push(...pipe.end(clean));
      return seenByClient(pipe.head, Buffer.concat(pieces));
    },
  };
}
