import { type Json, parseJson } from '../model/json';
import { LIMITS } from '../model/limits';

export const TOO_DEEP = `the JSON is nested more than ${LIMITS.jsonDepth} levels deep`;

function deeperThan(value: Json | undefined, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  return (Array.isArray(value) ? value : Object.values(value)).some((child) => deeperThan(child, levels - 1));
}

/** Parses captured text. A value too deep to walk or print safely is withheld, with the reason. */
export function parseCaptured(text: string): { json: Json | undefined; problem?: string } {
  const json = parseJson(text);
  const tooDeep = text.length > 2 * LIMITS.jsonDepth && deeperThan(json, LIMITS.jsonDepth);
  return tooDeep ? { json: undefined, problem: TOO_DEEP } : { json };
}

/** Why `text` is not JSON, in the parser's words. */
export function whyNotJson(text: string): string {
  try {
    JSON.parse(text);
    return TOO_DEEP;
  } catch (error) {
    return (error as SyntaxError).message;
  }
}
