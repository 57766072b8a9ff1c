import { asArray } from '../../model/json';
import { set } from '../../wire/edit';
import { defineRule } from '../rule';

const ENCRYPTED = 'reasoning.encrypted_content';

export const includeEncryptedReasoning = defineRule({
  id: 'include-encrypted-reasoning',
  title: 'Ask for encrypted reasoning',
  description:
    'With `store: false`, OpenAI keeps nothing, so reasoning can be passed back only in encrypted form. This asks for it. It never switches `store` on.',
  group: 'Reasoning',
  apis: ['responses'],
  safety: 'safe',
  request({ body }) {
    const included = asArray(body.include);
    // These models refuse to be asked.
    const neverReasons = /^(gpt-[34]|chatgpt-)/.test(String(body.model));
    if (body.store !== false || neverReasons || included.includes(ENCRYPTED)) return [];
    return [set(['include'], [...included, ENCRYPTED])];
  },
  examples: [
    {
      title: 'A request that stores nothing',
      api: 'responses',
      request: { store: false },
      becomes: { request: { store: false, include: [ENCRYPTED] } },
    },
    { title: 'A model without reasoning', api: 'responses', request: { model: 'gpt-4.1', store: false }, becomes: {} },
  ],
});
