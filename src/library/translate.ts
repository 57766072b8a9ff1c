import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Memory } from '../apis/common/endpoints/endpoints';
import { type CapturedLoss, clientSaw, serverSaw } from '../model/capture';
import type { HeaderList } from '../model/headers';
import { LIMITS } from '../model/limits';
import { Recent } from '../model/recent';
import { SERVER_APIS, type ServerApi } from '../model/server';
import { planOf } from '../pipeline/plan';
import { translateCapture } from '../pipeline/translate-capture';
import type { BodyInput } from './decode';
import { checkOptions } from './options';
import { activeRules, captureOfInput, outputOf, type RuleInput, type RuleOutput, type RuleWish } from './rules';

export interface TranslationOptions {
  /** The server's API. */
  api: ServerApi;
  /** The server's name for the model. */
  model?: string;
  /** They meet the request after translation, and the reply before it. */
  rules?: RuleWish[];
}

export interface TranslationOutput<Body extends BodyInput = string> extends RuleOutput<Body> {
  /** Where the request goes, or null where Midstream answers by itself. `request` is then empty. */
  url: string | null;
  headers: HeaderList;
  /** Of the reply that the client gets. Null when there is none. */
  status: number | null;
  losses: CapturedLoss[];
}

const OPTIONS = z.strictObject({
  api: z.enum(SERVER_APIS),
  model: z.string().optional(),
  rules: z.array(z.unknown()).optional(),
});

/** For a later call that names a response in `previous_response_id`. */
const memory: Memory = new Recent(LIMITS.keptResponseBytes);

/**
 * What the proxy would make of an exchange with a server of another API. `request` is the client's and `reply` the
 * server's, and each comes back in the other's API. The same input gives the same output.
 */
export function applyTranslation<Body extends BodyInput = string>(
  options: TranslationOptions,
  input: RuleInput<Body>,
): TranslationOutput<Body> {
  checkOptions(OPTIONS, options);
  const { api, model = null, rules = [] } = options;
  const capture = captureOfInput(input);
  const plan = { ...planOf(activeRules(rules)), api, model };
  const hash = createHash('sha256')
    .update(capture.request.body.bytes)
    .update(capture.response?.body.bytes ?? '');
  const translated = translateCapture(capture, {
    planFor: () => plan,
    baseUrl: null,
    environment: {},
    unwraps: true,
    memory,
    unique: hash.digest('hex').slice(0, 24),
    now: capture.startedAt,
  });
  const isAnswered = translated.delivered !== null && translated.response === null;
  const { url, headers } = serverSaw(translated);
  const { origin } = new URL(url);
  return {
    ...outputOf(translated, input),
    ...(isAnswered && { request: '' }),
    url: isAnswered ? null : input.url.startsWith(origin) ? url : url.slice(origin.length),
    headers,
    status: clientSaw(translated)?.status ?? null,
    losses: translated.losses,
  };
}
