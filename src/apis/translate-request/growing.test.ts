import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SERVER_APIS } from '../../model/server';
import { readPrompt } from '..';
import { translateRequest } from '.';

const IMAGE = [{ type: 'input_image', image_url: 'data:image/png;base64,iVBORw0KGgo=' }];
const user = (content) => ({ role: 'user', content });
const call = (call_id) => ({ type: 'function_call', call_id, name: 'f', arguments: '{}' });
const output = (call_id, output) => ({ type: 'function_call_output', call_id, output });

/** Ids repeat, and one is the first that Midstream would make up. */
const id = fc.constantFrom('a', 'b', 'call_0001', undefined);
const notices = fc.subarray([{ role: 'developer', content: 'Note' }, user('Also'), user('')]);

/** What a client adds between two requests: the model's turn, and the answer to it. */
const round = fc.oneof(
  fc.constantFrom('On', '', ' ', IMAGE).map((content) => [{ role: 'assistant', content: 'Yes' }, user(content)]),
  id.map((each) => [call(each), user('Stop')]),
  fc
    .tuple(fc.array(id, { minLength: 1, maxLength: 3 }), notices, fc.constantFrom('Done', IMAGE))
    .map(([ids, between, result]) => [...ids.map(call), ...between, ...ids.map((each) => output(each, result))]),
);

/** Each part that the server reads, with its role. Cache markers move, and are no part of a prompt. */
function partsFor(to, input) {
  const { body, path } = translateRequest({ api: 'responses', url: '/', body: { model: 'm', input } }, to);
  const { messages } = readPrompt(to, body, path);
  return messages.flatMap(({ role, parts }) => parts.map(({ wire, ...part }) => ({ role, ...part })));
}

it.each(SERVER_APIS.filter((api) => api !== 'responses'))(
  'a history that grows keeps what came before as its start, toward %s',
  (to) => {
    fc.assert(
      fc.property(fc.array(round, { maxLength: 4 }), round, (earlier, next) => {
        const input = [user('Go'), ...earlier.flat()];
        const before = partsFor(to, input);
        expect(partsFor(to, [...input, ...next]).slice(0, before.length)).toEqual(before);
      }),
      { seed: 1, numRuns: 150 },
    );
  },
);
