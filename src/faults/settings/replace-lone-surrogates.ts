import type { Json, JsonPath } from '../../model/json';
import { type Edit, set } from '../../wire/edit';
import { defineRequestRule, MODEL_APIS } from '../define';

/** Under the `u` flag, a whole pair is one character and does not match. */
const HALF = /\p{Surrogate}/gu;

const isBroken = (value: Json | undefined): boolean =>
  typeof value === 'string'
    ? value.search(HALF) >= 0
    : typeof value === 'object' && Object.values(value ?? {}).some(isBroken);

function mend(value: Json | undefined, path: JsonPath): Edit[] {
  if (!isBroken(value)) return [];
  if (typeof value === 'string') return [set(path, value.replace(HALF, '\ufffd'))];
  return Object.entries(value ?? {}).flatMap(([key, member]) =>
    mend(member, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

const saying = (content: string) => ({ messages: [{ role: 'user', content }] });

export const replaceLoneSurrogates = defineRequestRule({
  id: 'replace-lone-surrogates',
  title: 'Replace half characters',
  description: 'Text that was cut in the middle of an emoji ends in half a character. This puts U+FFFD in its place.',
  group: 'Request fields',
  apis: MODEL_APIS,
  request: ({ body }) => mend(body, []),
  what: 'holds a lone surrogate, half of a Unicode character',
  finding: {
    id: 'lone-surrogate',
    title: 'A text holds half a character',
    description:
      "The client cut a tool's output inside an emoji. It stays in the history, so every later turn fails too.",
    affects: 'Anthropic, Cerebras, llama.cpp and other strict JSON parsers',
    wording: /surrogate|unexpected end of hex escape|TextEncodeInput must be/i,
    because: 'which this server cannot parse',
  },
  examples: {
    'Output that was cut inside an emoji': {
      api: 'anthropic',
      request: saying('Passed \u{1f389} \ud83c'),
      refusal: 'The request body is not valid JSON: no low surrogate in string: line 1 column 58 (char 57)',
      becomes: saying('Passed \u{1f389} \ufffd'),
    },
  },
});
