import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../support/midstream';
import { modelServer, post } from '../support/model-server';

const SHAPELESS = 'Q7zp2W9lm4R8vt1Bn6Hc3Jd5';

test('a credential with no shape is redacted where a server echoes it', async () => {
  const server = await modelServer((_, { headers }) => {
    const given = headers['api-key'];
    return { status: 401, json: { error: { message: `Q7z${given} is unknown`, seen: btoa(`You gave ${given}`) } } };
  });
  onTestFinished(server.close);
  const engine = await serve({ upstream: server.url });
  await post(`${engine.proxy}/v1/chat/completions`, { model: 'm', messages: [] }, { 'api-key': SHAPELESS });

  const [{ response }] = JSON.parse((await engine.run('export', '-o', '-')).stdout).exchanges;
  expect(response.body.json.error).toEqual({
    message: expect.stringMatching(/^Q7zREDACTED_KEY_\w{8} is unknown$/),
    seen: expect.stringMatching(/^WW91IGdhdmUgREDACTED_KEY_\w{8}$/),
  });
});
