import { z } from 'zod';
import { UserError } from '../model/errors';

/** A misspelt option would leave a test passing without what it asked for. */
export function checkOptions(schema: z.ZodType, options: unknown): void {
  const { error } = schema.safeParse(options);
  if (error) throw new UserError(`The options cannot be used.\n${z.prettifyError(error)}`);
}
