import type { JsonObject, JsonPath } from '../../model/json';
import { remove } from '../../wire/edit';
import { childrenOf, type Entry, listOf } from '../../wire/entries';
import { defineRequestRule } from '../define';

const MOST = 4;

const withBlocks = (entry: Entry): Entry[] => [...childrenOf(entry, 'content').flatMap(withBlocks), entry];

/** In the order in which the server reads them. One on the request itself stands for the end. */
function markers(body: JsonObject): JsonPath[] {
  const entries = ['tools', 'system', 'messages'].flatMap((field) => listOf(body, field).flatMap(withBlocks));
  return [...entries, { path: [], value: body }]
    .filter(({ value }) => value.cache_control)
    .map(({ path }) => [...path, 'cache_control']);
}

const block = (text: string, marked = true) => ({
  type: 'text',
  text,
  ...(marked && { cache_control: { type: 'ephemeral' } }),
});
const request = (all: boolean) => ({
  system: [block('You write code.')],
  messages: [{ role: 'user', content: [block('One', all), block('Two'), block('Three'), block('Four')] }],
});

export const limitCacheMarkers = defineRequestRule({
  id: 'limit-cache-markers',
  title: 'Keep at most four cache markers',
  description:
    'Claude allows four `cache_control` markers. This keeps the first and the last three, which cache the same prompt.',
  group: 'Request fields',
  apis: ['anthropic', 'chat'],
  request: ({ body }) =>
    markers(body)
      .slice(1, 1 - MOST)
      .map(remove),
  what: 'is a cache_control marker too many',
  finding: {
    id: 'too-many-cache-markers',
    title: 'The request has more than four cache markers',
    description: 'A plugin or a gateway adds its own markers to those of the agent.',
    affects: 'Anthropic, also through gateways',
    wording: /maximum of \d+ blocks with cache_control|too many cache.?(control|points)/i,
    because: 'and this server takes four',
  },
  examples: {
    'Five markers': {
      api: 'anthropic',
      request: request(true),
      refusal: 'A maximum of 4 blocks with cache_control may be provided. Found 5.',
      becomes: request(false),
    },
  },
});
