import { z } from 'zod';
import { isObject } from '../model/json';
import { nearestName } from '../model/suggest';

/** The window and the manual use these words for an `upstream`. */
const FOR_UPSTREAM = /^(?:server|host|route|url)$/i;

/**
 * A file may have members of the user's own, such as a comment. One that is nearly the name of a missing member is
 * refused, since that member's default would apply unseen: a rule meant for one server would be on everywhere.
 */
export function refusingMisspellings<Schema extends z.ZodObject>(schema: Schema): z.ZodType<z.output<Schema>> {
  const names = Object.keys(schema.shape);
  return z.preprocess((value, context) => {
    if (!isObject(value)) return value;
    const missing = names.filter((name) => !(name in value));
    for (const name of Object.keys(value).filter((each) => !names.includes(each))) {
      const meant = FOR_UPSTREAM.test(name) && missing.includes('upstream') ? 'upstream' : nearestName(name, missing);
      const message = `There is no ${JSON.stringify(name)} here. Did you mean ${meant}?`;
      if (meant) context.addIssue({ code: 'custom', path: [name], message });
    }
    return value;
  }, schema);
}
