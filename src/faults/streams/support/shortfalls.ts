import { type Surroundings, type Template, wholeNumber } from '../../../apis/common/replies/template';
import { formatPath, isObject, type Json, type JsonObject, type JsonPath } from '../../../model/json';
import { type Edit, remove, set } from '../../../wire/edit';
import type { RuleRequest } from '../../rule';
import { idMaker } from './ids';

/** One place where a payload falls short of its template, and the edit that mends it. */
export interface Shortfall {
  /** Follows "The reply" in a sentence. */
  what: string;
  edit: Edit;
}

function madeUp(template: Template, around: Surroundings): Json {
  if (typeof template === 'function') return madeUp(template(around), around);
  if (typeof template !== 'object') return template;
  if (Array.isArray(template)) return [];
  const members = Object.entries(template).filter(([name]) => !name.endsWith('?'));
  return Object.fromEntries(members.map(([name, member]) => [name, madeUp(member, { ...around, owner: {} })]));
}

/** The value in the type of its template. One that is something else altogether is carried. */
function fitted(given: Json, template: string | number): Json {
  if (typeof template === 'number') return wholeNumber(given) ?? given;
  return Number.isSafeInteger(given) ? String(given) : given;
}

export function shortfalls(payload: JsonObject, whole: Template, request: RuleRequest): Shortfall[] {
  const found: Shortfall[] = [];
  const [model, makeId] = [String(request.body.model ?? ''), idMaker(request)];

  function visit(
    given: Json | undefined,
    template: Template,
    path: JsonPath,
    owner: JsonObject,
    isOptional = false,
  ): void {
    const isMissing = given === undefined || given === null;
    if (isMissing && isOptional) return;
    const around = { given, owner, at: Number(path.at(-2)) || 0, model, makeId };
    const wanted = typeof template === 'function' ? template(around) : template;
    if (isMissing) {
      found.push({ what: `lacks \`${formatPath(path)}\``, edit: set(path, madeUp(wanted, around)) });
    } else if (typeof wanted === 'string' || typeof wanted === 'number') {
      const value = fitted(given, wanted);
      if (value === given) return;
      const type = typeof wanted === 'number' ? 'integer' : 'string';
      found.push({
        what: `has ${JSON.stringify(given)} for the ${type} \`${formatPath(path)}\``,
        edit: set(path, value),
      });
    } else if (Array.isArray(wanted)) {
      for (const [at, element] of Array.isArray(given) ? given.entries() : []) {
        if (isObject(element)) visit(element, wanted[0] ?? {}, [...path, at], owner);
      }
    } else if (isObject(given)) {
      const earlier = found.length;
      for (const [key, member] of Object.entries(wanted)) {
        const name = key.endsWith('?') ? key.slice(0, -1) : key;
        visit(given[name], member, [...path, name], given, name !== key);
      }
      if (!isOptional || found.length === earlier || Object.keys(given).length > 0) return;
      // Zeros in its place would overwrite the real values of another event.
      found.splice(earlier, Infinity, { what: `has an empty \`${formatPath(path)}\``, edit: remove(path) });
    }
  }

  visit(payload, whole, [], payload);
  return found;
}
