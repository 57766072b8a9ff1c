import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CORPUS } from '../../apis/testing/corpus';
import { expectedOf } from '../../fixtures/format/expected';
import { captureWith } from '../../fixtures/testing/captures';
import { takesOf } from '../takes';
import { variationsFor, varierFor } from './variations';

const APIS = ['chat', 'responses', 'anthropic', 'gemini', 'ollama', 'bedrock'];

/** Longer replies only make it slow. */
const LARGEST_REPLY = 20_000;

function captureIn(folder) {
  const { url, status, request, contentType } = JSON.parse(readFileSync(join(folder, 'exchange.json'), 'utf8'));
  const reply = readFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => name.startsWith('response')),
    ),
  );
  return captureWith({
    url,
    status,
    request: request ?? {},
    reply: [reply],
    replyHeaders: [['content-type', contentType]],
  });
}

test.skipIf(!existsSync(CORPUS)).each(APIS)('no legal variation changes what a real reply in %s says', (api) => {
  const changed = readdirSync(join(CORPUS, api)).flatMap((name) => {
    const capture = captureIn(join(CORPUS, api, name));
    if (capture.response.body.bytes.length > LARGEST_REPLY) return [];
    const [take] = takesOf({ capture, number: 1 });
    const said = (response) => JSON.stringify(expectedOf({ ...capture, response }));
    return variationsFor([{ capture, number: 1 }]).flatMap((variation) => {
      // Faults are made too, since none may throw.
      const varied = varierFor(variation.name, 1).vary(take, capture.request);
      return varied && variation.kind === 'legal' && said(varied.reply) !== said(capture.response)
        ? `${name} ${variation.name}`
        : [];
    });
  });
  expect(changed).toEqual([]);
});
