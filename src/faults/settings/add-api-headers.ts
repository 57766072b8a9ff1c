import { DIALECTS } from '../../apis/dialects';
import { headerValue } from '../../model/headers';
import { isServerApi } from '../../model/server';
import { choiceOf, defineRequestRule, type RuleRequest } from '../define';
import { ASK } from '../examples/requests';

function missingIn({ api, headers }: RuleRequest): [name: string, value: string][] {
  const needed = isServerApi(api) ? DIALECTS[api].endpoints.headers(undefined) : [];
  return needed.filter(([name]) => headerValue(headers, name) === undefined);
}

export const addApiHeaders = defineRequestRule({
  id: 'add-api-headers',
  title: 'Add the headers that the API requires',
  description: 'Adds `anthropic-version` to a request that lacks it.',
  group: 'Request fields',
  apis: ['anthropic'],
  request: (request) => ({ body: [], headers: Object.fromEntries(missingIn(request)) }),
  finding: {
    id: 'api-header-missing',
    title: 'A header that the API requires is missing',
    description:
      "Many compatible servers do without the API's version header, so some clients and gateways leave it out.",
    affects: 'Anthropic, and gateways that copy its checks',
    wording: /header|required|missing/i,
    find(seen, rule) {
      const [name] = missingIn(seen).find(([header]) => seen.said.toLowerCase().includes(header)) ?? [];
      return name
        ? { message: `The request has no ${name} header, which this server requires.`, fix: [choiceOf(rule)] }
        : null;
    },
  },
  examples: {
    'A client that was written for a lenient server': {
      request: { messages: [ASK] },
      refusal: 'anthropic-version: header is required',
      headersBecome: { 'anthropic-version': '2023-06-01' },
    },
  },
});
