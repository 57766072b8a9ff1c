import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../model/settings';
import { Answers } from './answer';

const answers = () => new Answers(DEFAULT_SETTINGS.redaction);
const SHAPELESS = '7d1f04c9b2aa58e3c6f0';

test.each(['api_key', 'authorization_token', 'private_token', 'password'])(
  'a secret that only its field %s gives away is redacted',
  (field) => {
    const answer = answers().format({ parameters: { servers: [{ url: 'https://tools.test', [field]: SHAPELESS }] } });
    expect(JSON.parse(answer).parameters.servers).toEqual([
      { url: 'https://tools.test', [field]: expect.stringMatching(/^REDACTED_/) },
    ]);
  },
);
