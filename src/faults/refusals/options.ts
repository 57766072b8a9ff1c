// The fields that a request can do without.
import type { JsonObject, JsonPath } from '../../model/json';
import { patternOf } from '../support/fields';
import { isEssential } from './essential';
import { fieldsOf, nameOf } from './mentions';

/** Nested fields that the model reads, or that a server checks. They have rules of their own. */
const HAS_ITS_OWN_RULES =
  /description|signature|thinking|reasoning|summary|encrypted|^is_error$|^id$|_id$|image|media|mime|file|format|namespace|action/i;
const HOLDS_OPTIONS = /config$|^(options|request)$/i;

function isOption(body: JsonObject, path: JsonPath): boolean {
  if (isEssential(body, path)) return false;
  const outer = path.slice(0, -1);
  if (outer.every((step) => HOLDS_OPTIONS.test(String(step))))
    return path.length > 1 || !HOLDS_OPTIONS.test(nameOf(path));
  // Inside an option there is no need to look, since it goes whole.
  const isInOption = outer.some((step, at) => typeof step === 'string' && !isEssential(body, path.slice(0, at + 1)));
  return !isInOption && !HAS_ITS_OWN_RULES.test(nameOf(path));
}

/** Each as a pattern, such as `store` or `tools[*].strict`. */
export const optionalFields = (body: JsonObject): string[] => [
  ...new Set(fieldsOf(body).flatMap(({ path }) => (isOption(body, path) ? patternOf(path) : []))),
];

/** These are in the names of many fields and in most errors. */
const TELLS_NOTHING =
  /^(tool|token|call|conte|messa|option|config|request|input|output|mode|respon|function|param|stream|includ|provid|type|user|name|text)/;

/** The longer words without their endings, so that `caching` meets `cache_control`. */
function stemsOf(text: string): string[] {
  const words =
    text
      .replace(/(?<=[a-z])[A-Z]/g, ' $&')
      .toLowerCase()
      .match(/[a-z]{4,}/g) ?? [];
  return words
    .filter((word) => !TELLS_NOTHING.test(word))
    .map((word) => word.replace(/(?<=.{4})(es?|ing|s|ies|y)$/, ''));
}

/** The options that share a telling word with a server's error, which may have its own name for them. */
export function optionsSpokenOf(body: JsonObject, words: string): string[] {
  const said = new Set(stemsOf(words));
  const nameIn = (field: string): string => (field === 'n' ? 'candidates choices' : (field.split('.').at(-1) ?? ''));
  return optionalFields(body).filter((field) => stemsOf(nameIn(field)).some((stem) => said.has(stem)));
}
