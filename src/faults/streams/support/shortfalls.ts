import { isDeepStrictEqual } from 'node:util';
import { type Surroundings, type Template, wholeNumber } from '../../../apis/common/replies/template';
import { asArray, formatPath, isObject, type Json, type JsonObject } from '../../../model/json';
import { type Edit, remove, set } from '../../../wire/edit';
import type { RuleRequest } from '../../rule';
import { idMaker } from './ids';

/** One place where a payload falls short of its template, and the edit that mends it. */
interface Shortfall {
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

export function shortfalls(
  payload: JsonObject,
  whole: Template,
  request: RuleRequest,
  opening: JsonObject = {},
): Shortfall[] {
  const found: Shortfall[] = [];
  const [model, makeId] = [String(request.body.model ?? ''), idMaker(request)];
  /** One list serves the whole walk, since it is made for every event and seldom finds anything. */
  const path: (string | number)[] = [];
  const report = (what: string, edit: Edit): number => found.push({ what: `${what} \`${formatPath(path)}\``, edit });

  function visit(given: Json | undefined, template: Template, owner: JsonObject): void {
    const around = { given, owner, at: Number(path[path.length - 2]) || 0, opening, model, makeId };
    let wanted = template;
    while (typeof wanted === 'function') wanted = wanted(around);
    if (given === undefined || given === null) report('lacks', set([...path], madeUp(wanted, around)));
    else if (typeof wanted === 'string' || typeof wanted === 'number') {
      const [value, type] = [fitted(given, wanted), typeof wanted === 'number' ? 'integer' : 'string'];
      if (value !== given) report(`has ${JSON.stringify(given)} for the ${type}`, set([...path], value));
    } else if (Array.isArray(wanted)) visitElements(asArray(given), wanted[0] ?? {}, owner);
    else if (isObject(given) && typeof wanted === 'object') visitMembers(given, wanted);
  }

  function visitElements(list: Json[], template: Template, owner: JsonObject): void {
    for (const [at, element] of list.entries()) {
      path.push(at);
      if (isObject(element)) visit(element, template, owner);
      path.pop();
    }
  }

  function visitMembers(owner: JsonObject, members: Record<string, Template>): void {
    for (const key in members) {
      const name = key.endsWith('?') ? key.slice(0, -1) : key;
      const [given, earlier] = [owner[name], found.length];
      if (name !== key && (given === undefined || given === null)) continue;
      path.push(name);
      visit(given, members[key] as Template, owner);
      // Zeros in the place of an optional object would overwrite the real values of another event.
      if (name !== key && found.length > earlier && isDeepStrictEqual(given, {})) {
        found.length = earlier;
        report('has an empty', remove([...path]));
      }
      path.pop();
    }
  }

  visit(payload, whole, payload);
  return found;
}
