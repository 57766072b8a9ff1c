import { type HeaderEdits, MODEL_APIS, type Rule } from '../faults/rule';
import { editPayloads } from '../faults/streams/support/payloads';
import { maskHeaders } from '../model/credentials';
import { messageOf, UserError } from '../model/errors';
import { type HeaderList, headerValue } from '../model/headers';
import { asObject, isObject, type Json, type JsonPath, parseJson, valueAt } from '../model/json';
import type { FormRule } from '../model/settings';
import { editHeaders } from '../pipeline/edit-headers';
import { copy, type Edit, type EditValue, remove, rename, set } from '../wire/edit';
import { parseExactly } from '../wire/exact-integers';
import { replaceInStream } from './replace-in-stream';

const EVERY = Symbol('every');
type Pattern = (string | number | typeof EVERY)[];

/** Reads `messages[*].content`, `tools.0.name` or `metadata["a.b"]`. */
function parsePattern(text: string): Pattern {
  const source = text.trim().replace(/^\$(?=[.[])/, '');
  const steps = [...source.matchAll(/\[(\*|\d+|"(?:[^"\\]|\\["\\])*")\]|\.?([^.[\]]+)/gy)];
  if (!source || steps.map(([step]) => step).join('') !== source)
    throw new UserError(`${JSON.stringify(text)} is not a path. Write one like messages[*].content.`);
  return steps.map(([, bracketed, plain]) => {
    const step = bracketed ?? plain ?? '';
    if (step === '*') return EVERY;
    if (/^\d+$/.test(step)) return Number(step);
    return bracketed ? (JSON.parse(step) as string) : step;
  });
}

/** The places that a pattern names. Members of a missing or null object count, so that they can be set; missing elements do not. */
function places(value: Json | undefined, [step, ...rest]: Pattern, path: JsonPath = []): JsonPath[] {
  if (step === undefined) return [path];
  let keys: JsonPath = [];
  if (step === EVERY) keys = Array.isArray(value) ? [...value.keys()] : Object.keys(asObject(value));
  else if (Array.isArray(value)) keys = typeof step === 'number' && step < value.length ? [step] : [];
  else if (isObject(value) || ((value ?? null) === null && typeof step === 'string')) keys = [String(step)];
  return keys.flatMap((key) => places(valueAt(value, [key]), rest, [...path, key]));
}

const replaced = (form: FormRule, text: string): string =>
  text.replaceAll(form.find ?? '', () => String(form.value ?? ''));

/** Clients write null for a setting that they leave out, and the value then takes that null's place. */
function setThrough(body: Json, path: JsonPath, value: EditValue): Edit {
  const end = path.findIndex((_, at) => at > 0 && valueAt(body, path.slice(0, at)) === null);
  return end < 0 ? set(path, value) : set(path.slice(0, end), nested(path.slice(end), value));
}

const nested = (steps: JsonPath, value: EditValue): EditValue =>
  steps.reduceRight<EditValue>((inner, step) => ({ [step]: inner }), value);

/** The typed text stands only while it is still the value, which may have been edited in a file. */
function valueToSet({ value = null, exact = '' }: FormRule): Json {
  return JSON.stringify(parseJson(exact)) === JSON.stringify(value) ? (parseExactly(exact) ?? value) : value;
}

/** Moves a member. The new name is a path from the object that holds it, or after `$.` from the root. */
function moving(form: FormRule): (body: Json, path: JsonPath) => Edit[] {
  const name = String(form.value).trim();
  const steps = parsePattern(name).map((step) => {
    if (step === EVERY) throw new UserError(`The rule ${form.id} needs one new name, without a *.`);
    return String(step);
  });
  return (body, path) => {
    const owner = /^\$[.[]/.test(name) ? [] : path.slice(0, -1);
    const target = [...owner, ...steps];
    const isInside = (inner: JsonPath, outer: JsonPath): boolean => outer.every((step, at) => inner[at] === step);
    if (isInside(target, path)) return [set(path, nested(target.slice(path.length), copy(path)))];
    if (valueAt(body, path) === null && valueAt(body, target) !== undefined) return [remove(path)];
    if (steps.length === 1 && owner.length === path.length - 1) return [rename(path, String(steps[0]))];
    return [remove(path), setThrough(body, target, copy(path))];
  };
}

/** The edits that a form makes at one place. */
function editing(form: FormRule): (body: Json, path: JsonPath) => Edit[] {
  const value = valueToSet(form);
  const move = form.action === 'rename' ? moving(form) : undefined;
  return (body, path) => {
    const old = valueAt(body, path);
    if (form.action === 'set')
      return JSON.stringify(old) === JSON.stringify(value) ? [] : [setThrough(body, path, value)];
    if (old === undefined) return [];
    if (form.action !== 'replace') return move?.(body, path) ?? [remove(path)];
    return typeof old === 'string' && replaced(form, old) !== old ? [set(path, replaced(form, old))] : [];
  };
}

function headerEdits(form: FormRule, headers: HeaderList): HeaderEdits {
  const name = form.at.trim().toLowerCase();
  const old = headerValue(headers, name);
  if (form.action === 'set') return { [name]: String(form.value) };
  if (old === undefined) return {};
  if (form.action === 'rename') return { [name]: null, [String(form.value).trim().toLowerCase()]: old };
  return { [name]: form.action === 'remove' ? null : replaced(form, old) };
}

function validate(form: FormRule): void {
  const fail = (problem: string): never => {
    throw new UserError(`The rule ${form.id} ${problem}.`);
  };
  if (form.action === 'set' && form.value === undefined) fail('needs a value to set');
  if (form.action === 'rename' && !(typeof form.value === 'string' && form.value.trim())) fail('needs a new name');
  if (form.action === 'replace' && !form.find) fail('needs a text to find');
  if (form.target !== 'header') return;
  const name = form.at.trim();
  const isSecret = (text: string): boolean => maskHeaders([[name, text]])[0]?.[1] !== text;
  const storesSecret = form.action !== 'rename' && [String(form.value ?? ''), form.find ?? ''].some(isSecret);
  if (storesSecret)
    fail(`would save a credential to disk. Set ${name} in the agent, or from the environment in a rule module`);
  const sample: HeaderList = [[name, form.find ?? 'sample']];
  try {
    editHeaders(sample, headerEdits(form, sample));
  } catch (error) {
    fail(`cannot work. ${messageOf(error)}`);
  }
}

/** Throws a UserError for a form that cannot work. */
export function ruleFromForm(form: FormRule): Rule {
  validate(form);
  const description = `${form.action.replace(/^./, (letter) => letter.toUpperCase())} at ${form.at} in the ${form.leg}'s ${form.target}.`;
  const safety = form.action === 'rename' ? 'safe' : 'lossy';
  const about = {
    id: form.id,
    title: form.title || form.id,
    description,
    group: 'Your rules',
    apis: MODEL_APIS,
    safety,
  } as const;
  const rule: Rule = { ...about, examples: [] };
  if (form.target === 'header')
    return form.leg === 'request'
      ? { ...rule, request: ({ headers }) => ({ body: [], headers: headerEdits(form, headers) }) }
      : { ...rule, reply: ({ headers }) => ({ headers: headerEdits(form, headers) }) };

  const pattern = parsePattern(form.at);
  if (form.action === 'rename' && typeof pattern.at(-1) !== 'string')
    throw new UserError(`The rule ${form.id} can rename only one named field, so its path must end in a name.`);
  const editAt = editing(form);
  const edits = (body: Json): Edit[] => places(body, pattern).flatMap((path) => editAt(body, path));
  if (form.leg === 'request') return { ...rule, request: ({ body }) => edits(body) };
  return {
    ...rule,
    reply: (reply) => ({
      ...(form.action === 'replace'
        ? replaceInStream(reply, (event) => places(event, pattern), form.find ?? '', String(form.value ?? ''))
        : editPayloads(edits)),
      body: edits,
    }),
  };
}
