import { expect, it } from 'vitest';
import { decodeCapture } from '../../apis';
import { formatPath } from '../../model/json';
import { exampleCapture } from '../examples/exchange';
import { refusalOf, refusedFields, summarise } from '.';

const request = {
  seed: 1,
  store: false,
  generationConfig: { responseLogprobs: true },
  messages: [{ role: 'user', content: [{ type: 'text', text: 'Hi', cache_control: { scope: 'global' } }], name: 'a' }],
};
const refused = (body) => decodeCapture(exampleCapture('chat', { request, reply: { status: 400, body } }));

it.each([
  [
    'messages.0.content.0.cache_control.ephemeral.scope: Extra inputs are not permitted',
    'messages[0].content[0].cache_control.scope',
  ],
  ['1 validation error for Request\nseed\n  Extra inputs are not permitted [type=extra_forbidden]', 'seed'],
  [
    "[{'type': 'extra_forbidden', 'loc': ('body', 'seed'), 'msg': 'Extra inputs are not permitted', 'input': 1}]",
    'seed',
  ],
  [`Unknown name "responseLogprobs" at 'generation_config': Cannot find field.`, 'generationConfig.responseLogprobs'],
  ['Unrecognized request arguments supplied: seed, store', 'seed store'],
  ['Unsupported parameter: store.', 'store'],
  ['json: unknown field "name"', 'messages[0].name'],
  ["litellm.UnsupportedParamsError: it does not support parameters: ['seed', 'store']", 'seed store'],
  ['Malformed input request: #: extraneous key [store] is not permitted', 'store'],
  ["Unknown parameter: 'messages[9].name'.", 'messages[0].name'],
  ["'seed' is not supported with 'store'", 'seed'],
  ["When 'seed' is set, 'store' is not allowed", 'store'],
  ['unknown field `store`, expected one of `seed`, `messages`', 'store'],
  ["'seed' 7 is not allowed. The maximum is 3", ''],
  ['Unknown model: seed', ''],
  ["Unknown parameter: 'absent'.", ''],
])('reads the refused fields from: %s', (text, fields) => {
  const { ownWords } = refusalOf(refused({ error: { message: text } }));
  expect(refusedFields(ownWords, request).map(formatPath).join(' ')).toBe(fields);
});

it("reads the provider's error inside a gateway's", () => {
  const raw = JSON.stringify({ error: { message: 'Unknown name "store"' } });
  expect(refusalOf(refused({ error: { message: 'Provider error', metadata: { raw } } })).text).toContain(
    'name "store"',
  );
});

it('leaves out the input that a validator echoes', () => {
  const detail = [{ type: 'missing', loc: ['body', 'model'], msg: 'Field required', input: 'must be passed back' }];
  expect(refusalOf(refused({ detail })).text).not.toContain('passed back');
});

it('keeps only the complaint of a chat template', () => {
  const decoded = refused({
    error: { message: 'While executing CallExpression\n...{% if x %}\nError: Jinja Exception: No tools here.' },
  });
  expect(summarise(refusalOf(decoded), decoded).sentence).toBe('No tools here.');
});
