import { types } from 'node:util';
import { z } from 'zod';
import { UserError } from '../model/errors';
import { FAIL_ON, MATCH_MODES, RECORD_MODES } from '../replay/modes';
import { FIXTURE_DETAILS, FIXTURE_SIDES } from '../service/fixtures';

/** A misspelt option would leave a test passing without what it asked for. */
export function checkOptions(schema: z.ZodType, options: unknown): void {
  const { error } = schema.safeParse(options);
  if (error) throw new UserError(`The options cannot be used.\n${z.prettifyError(error)}`);
}

const count = z.int().nonnegative();
const names = z.array(z.string());

/** A test runner may have made it in another realm. */
const pattern = z.custom<RegExp>(types.isRegExp, 'expected a regular expression');

export const REPLAY_OPTIONS = z
  .strictObject({
    port: count.max(65535),
    speed: z.number().nonnegative(),
    side: z.enum(FIXTURE_SIDES),
    only: z.array(z.int().positive()),
    match: z.enum(MATCH_MODES),
    ignore: z.array(z.union([z.string(), pattern])),
    matchHeaders: names,
    variation: z.string(),
    seed: z.int(),
    onMiss: z.function(),
    faults: z
      .strictObject({
        cutAfter: count,
        stallAfter: count,
        stallMs: count,
        rateLimit: count,
        chunkSize: z.int().positive(),
        splitAt: z.array(z.int().positive()),
      })
      .partial(),
  })
  .partial();

export const RECORD_OPTIONS = REPLAY_OPTIONS.extend({
  upstream: z.string(),
  record: z.enum(RECORD_MODES),
  detail: z.enum(FIXTURE_DETAILS),
  redaction: z.strictObject({ homePaths: z.boolean(), emails: z.boolean(), patterns: names }).partial(),
  failOn: z.enum(FAIL_ON),
}).partial();

export const TORTURE_OPTIONS = REPLAY_OPTIONS.omit({ variation: true })
  .extend({ serverFaults: z.boolean(), apis: names, variations: names, skip: names, timeout: z.int().positive() })
  .partial();
