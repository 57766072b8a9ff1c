import { asString, type Json, type JsonObject } from '../../../model/json';

/** Where a value stands, and what a missing one can be made from. */
export interface Surroundings {
  given: Json | undefined;
  owner: JsonObject;
  /** The position of the owner in its list. */
  at: number;
  /** The first event of the stream that had an id. */
  opening: JsonObject;
  /** The model that the request names. */
  model: string;
  makeId(prefix: string, ...place: (Json | undefined)[]): string;
}

/**
 * What clients require of a value, written as the value that stands in for a missing one. A list holds the template of
 * its objects. A member whose name ends in `?` may be missing or null, and one that is not listed is not looked at.
 */
export type Template =
  string | number | boolean | Template[] | { [member: string]: Template } | ((surroundings: Surroundings) => Template);

export const ANYTHING: Template = {};

/** Servers quote numbers, and give times with a fraction. */
export function wholeNumber(value: Json | undefined): number | undefined {
  const number = typeof value === 'string' && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  return typeof number === 'number' ? Math.floor(number) : undefined;
}

export const requestedModel: Template = ({ model, opening }) => asString(opening.model) ?? model;

/** Making an id takes a hash of the request, so it waits until one is missing. */
export const madeId =
  (prefix: string): Template =>
  ({ given, owner, at, makeId }) =>
    given === undefined || given === null ? makeId(prefix, owner.name, at) : '';

/** A token count, which a bridge may have left under another name. */
export const countOr =
  (other: string): Template =>
  ({ owner }) =>
    wholeNumber(owner[other]) ?? 0;

/** Objects that are told apart by their `type`. */
export function byType(templates: Record<string, Template>): Template {
  const known = new Map<unknown, Template>(Object.entries(templates));
  return ({ given }) => known.get((given as JsonObject | undefined)?.type) ?? ANYTHING;
}
