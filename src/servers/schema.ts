import { z } from 'zod';
import {
  AUTO_MODES,
  type Learned,
  type ProfileSetting,
  type RuleSetting,
  SERVER_APIS,
  type ServerSetting,
} from '../model/server';
import { upstreamOf } from '../model/settings';
import { refusingMisspellings } from './misspellings';

const name = z.string().trim().min(1, 'It is empty');
/** In a file, people also write `@route` or a server's URL. */
const server = z
  .string()
  .transform((typed) => (typed.includes('://') && upstreamOf(typed)) || typed.trim().replace(/^\/?@/, ''));
const upstream = server.nullable().default(null);
const api = z.enum(SERVER_APIS);
const choice = z.object({ rule: z.string(), options: z.record(z.string(), z.json()).optional() });

/** `v1`, `/v1` and `/v1/` are the same prefix. */
const prefix = z
  .string()
  .trim()
  .regex(/^[!-~]*$/, 'A path has no spaces or letters outside ASCII')
  .regex(/^[^?#]*$/, 'A path has no ? or #')
  .refine((path) => !path.includes('://'), 'Give only the path, such as /v1')
  .transform((path) => `/${path}`.replace(/^\/+/, '/').replace(/\/+$/, ''));

const basePath = z.object({ from: prefix, to: prefix, api: api.optional() });

export const serverSettingSchema = z.strictObject({
  upstream: server.nullable(),
  api: z.enum([...SERVER_APIS, 'client']).optional(),
  modelApis: z.array(z.object({ model: name, api })).optional(),
  models: z.array(z.object({ from: name, to: name })).optional(),
  auto: z.enum(AUTO_MODES).optional(),
  // Capitals only, since many keys would pass for a name in mixed case, and would then be saved.
  keyVariable: name
    .transform((variable) => variable.replace(/^\$\{?|\}$/g, ''))
    .pipe(z.string().regex(/^[A-Z_][A-Z\d_]*$/, 'Give the name of a variable, such as OPENAI_API_KEY, and not the key'))
    .optional(),
  keyHost: server.optional(),
  basePath: basePath.optional(),
}) satisfies z.ZodType<ServerSetting>;

export const profileSettingSchema: z.ZodType<ProfileSetting> = refusingMisspellings(
  z.object({ profile: name, upstream }),
);

export const ruleSettingSchema: z.ZodType<RuleSetting> = refusingMisspellings(
  choice.extend({
    upstream,
    enabled: z.boolean().optional(),
    dormant: z.literal(true).optional(),
    inherit: z.literal(false).optional(),
    finding: z.string().optional(),
  }),
).transform(({ enabled, dormant, ...setting }) =>
  enabled === false ? { ...setting, enabled, ...(dormant && { dormant }) } : setting,
);

export const learnedSchema: z.ZodType<Learned> = z.object({
  id: name,
  upstream: name,
  model: z.string().nullable().default(null),
  askedIn: api.optional(),
  rules: z.array(choice).default([]),
  api: api.optional(),
  lossless: z.literal(true).optional(),
  lacks: api.optional(),
  basePath: basePath.optional(),
  refusal: z.object({
    exchange: z.int().nullable(),
    status: z.int().nullable(),
    words: z.string(),
    at: z.number(),
  }),
});
