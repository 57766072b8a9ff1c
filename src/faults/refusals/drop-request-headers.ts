import { z } from 'zod';
import { isCredentialHeader } from '../../model/credential-names';
import type { HeaderList } from '../../model/headers';
import { defineRequestRule, MODEL_APIS } from '../define';

const OF_HTTP = /^(host|connection|keep-alive|te|expect|(content|transfer|proxy)-.*|accept(-.*)?|user-agent)$/;
/** These choose the account that pays, the model or the API's version. */
const CHOOSES = /organi[sz]ation|project|account|workspace|tenant|model|provider|deployment|version$/;
/** These only describe the client. */
const DESCRIBES_CLIENT = /^(x-stainless-.*|x-app|x-title|http-referer|originator|sec-fetch-.*|traceparent|tracestate)$/;

/** The names of the headers that a request could do without. */
export const optionalHeaders = (headers: HeaderList): string[] => [
  ...new Set(
    headers
      .map(([name]) => name.toLowerCase())
      .filter(
        (name) =>
          DESCRIBES_CLIENT.test(name) || !(OF_HTTP.test(name) || CHOOSES.test(name) || isCredentialHeader(name)),
      ),
  ),
];

export const dropRequestHeaders = defineRequestRule({
  id: 'drop-request-headers',
  title: 'Drop headers that the server refuses',
  description: 'Removes the named headers. It is safe while they only describe the client, as `x-stainless-os` does.',
  group: 'Request fields',
  apis: MODEL_APIS,
  options: z.object({ headers: z.array(z.string()).default([]).describe('Their names, in any case.') }),
  safety: ({ headers }) => (headers.every((name) => DESCRIBES_CLIENT.test(name.toLowerCase())) ? 'safe' : 'lossy'),
  request: (_, { headers }) => ({
    body: [],
    headers: Object.fromEntries(headers.map((name) => [name.toLowerCase(), null])),
  }),
  examples: {
    'A header for a feature that the server lacks': {
      api: 'responses',
      options: { headers: ['OpenAI-Beta'] },
      headers: [['OpenAI-Beta', 'responses=experimental']],
      headersBecome: { 'openai-beta': null },
    },
  },
});
