import { type OutputUnit, Validator } from '@cfworker/json-schema';
import { asJsonSchema, mapChildren } from '../../apis/common/requests/schemas';
import {
  asObject,
  formatPath,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  parseJson,
  valueAt,
  withValue,
} from '../../model/json';
import type { ToolSpec } from '../../model/prompt';
import { changes } from '../../wire/changes';
import { parseExactly, printExactly } from '../../wire/exact-integers';
import { replaceNumbers } from '../../wire/json-scanner';
import { applyEdits } from '../../wire/splice';
import { utf8 } from '../../wire/text';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { callChunk, chatTool, MESSAGE } from '../examples/replies';
import type { ExampleReply } from '../rule';
import { atBlock, quoted } from '../support/answer';
import { asJsonObject } from './argument-json';
import { MODELS_DOING } from './model-failed';
import { finishedCalls } from './support/argument-text';
import { declaredTools } from './support/declared-tools';
import { type ArgumentMender, editArguments } from './support/edit-arguments';

/** A list inside a string may hold a number inside a string, and so on. */
const MOST_ROUNDS = 4;
/** What models write for an argument that they mean to leave out. */
const meansNothing = (value: Json | undefined, { keyword, error }: OutputUnit): boolean =>
  value === null || ((value === 'null' || value === 'None') && !(keyword === 'enum' && /"(none|null)"/i.test(error)));
const WRAPPER = /^(arguments|args|parameters|params|input|properties)$/;

/** Takes out patterns, which could take any time to match. What they told apart must then be allowed together. */
function dropPatterns(schema: JsonObject): JsonObject {
  mapChildren(schema, dropPatterns);
  if (schema.oneOf) schema.anyOf ??= schema.oneOf;
  if (schema.patternProperties) delete schema.additionalProperties;
  for (const keyword of ['pattern', 'format', 'patternProperties', 'oneOf']) delete schema[keyword];
  return schema;
}

function validatorOf(schema: JsonObject): Validator {
  const copy = structuredClone(asJsonSchema(schema));
  // The validator notes where each `$ref` leads before anything moves.
  const validator = new Validator(copy, '7', false);
  dropPatterns(copy);
  return validator;
}

const validators = new WeakMap<JsonObject, Validator>();

/** A schema that the validator cannot follow says nothing. */
function violations(schema: JsonObject, value: Json): OutputUnit[] {
  try {
    const validator = validators.get(schema) ?? validatorOf(schema);
    validators.set(schema, validator);
    return validator.validate(value).errors.filter(({ keyword }) => /^(type|required|enum)$/.test(keyword));
  } catch {
    return [];
  }
}

function pathOf({ instanceLocation }: OutputUnit, root: Json): JsonPath {
  const path: (string | number)[] = [];
  for (const step of instanceLocation.split('/').slice(1)) {
    const name = decodeURI(step).replaceAll('~1', '/').replaceAll('~0', '~');
    path.push(Array.isArray(valueAt(root, path)) ? Number(name) : name);
  }
  return path;
}

function typesOf(value: Json | undefined): string[] {
  if (value === null || Array.isArray(value)) return [value ? 'array' : 'null'];
  return Number.isInteger(value) ? ['integer', 'number'] : [typeof value];
}

/** The value of a text, with each number as the string that it was written as, since the text 3.10 is not 3.1. */
const spellingsIn = (text: string): Json | undefined => parseJson(replaceNumbers(text, (number) => `"${number}"`));

const expects = ({ error }: OutputUnit, type: string): boolean =>
  error.includes(`"${type}"`, error.indexOf('Expected'));

/** The same value in a type that the violation asks for: the JSON in a string, or the text of a number or a boolean. */
function converted(value: Json | undefined, violation: OutputUnit, spelling: Json | undefined): Json | undefined {
  if (typeof value !== 'string') {
    if (!expects(violation, 'string')) return undefined;
    if (typeof value === 'number' && typeof spelling === 'string') return spelling;
    return typeof value === 'boolean' || Number.isSafeInteger(value) ? String(value) : undefined;
  }
  const text = /^(True|False)$/.test(value) ? value.toLowerCase() : value;
  return typesOf(parseJson(text)).some((type) => expects(violation, type)) ? parseExactly(text) : undefined;
}

/** Only conversions that leave fewer violations are kept, since one of several alternatives may have meant the type. */
function fitted(schema: JsonObject, given: Json, spellings?: Json): Json {
  let [best, value, found] = [given, given, violations(schema, given)];
  for (let round = 0, fewest = found.length; round < MOST_ROUNDS && found.length > 0; round++) {
    const before = value;
    for (const violation of found.filter(({ keyword }) => keyword !== 'required')) {
      const path = pathOf(violation, before);
      const [misfit, member] = [valueAt(before, path), path.at(-1)];
      const next = violation.keyword === 'type' ? converted(misfit, violation, valueAt(spellings, path)) : undefined;
      if (next !== undefined) value = withValue(value, path, next);
      else if (meansNothing(misfit, violation) && typeof member === 'string' && valueAt(value, path) === misfit) {
        const { [member]: _omitted, ...others } = asObject(valueAt(value, path.slice(0, -1)));
        value = withValue(value, path.slice(0, -1), others);
      }
    }
    if (value === before) break;
    found = violations(schema, parseJson(printExactly(value)) ?? null);
    if (found.length < fewest) [best, fewest] = [value, found.length];
  }
  return best;
}

const schemaOf = (tools: ToolSpec[], tool: string): Json | undefined =>
  tools.find(({ name, type }) => name === tool && type === 'function')?.schema;

/** Arguments that stand inside a member which the schema lacks, as in a model's own markup, are taken out of it. */
function mended(schema: JsonObject, given: Json, spellings?: Json): Json {
  const { name, ...others } = asObject(given);
  const members = 'name' in asObject(schema.properties) ? asObject(given) : others;
  const [[key, inner] = [''], another] = Object.entries(members);
  const isWrapper = WRAPPER.test(key) && !another && !(key in asObject(schema.properties));
  const unwrapped = isWrapper && fitted(schema, inner ?? null, valueAt(spellings, [key]));
  const helps = isObject(unwrapped) && violations(schema, unwrapped).length < violations(schema, given).length;
  return helps ? unwrapped : fitted(schema, given, spellings);
}

const POINT_ZERO = /\.0+$/;

/** Each costs a validation of the whole call. */
const MOST_TRIED_ALONE = 64;

function withoutBounds(schema: JsonObject): JsonObject {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, ...rest } = mapChildren(
    schema,
    withoutBounds,
  );
  return rest;
}

/** Where an integer is wanted and written as `5.0`. To JSON Schema that is one, but not to Rust's or Go's parser. */
function integersWithPoint(schema: JsonObject, text: string): JsonPath[] {
  const withHalves = replaceNumbers(text, (number) => number.replace(POINT_ZERO, '.5'));
  if (withHalves === text) return [];
  const [value, marked, unbounded] = [parseJson(text) ?? null, parseJson(withHalves) ?? null, withoutBounds(schema)];
  const fractionsIn = (json: Json): Map<string, JsonPath> => {
    const found = violations(unbounded, json).filter((each) => each.keyword === 'type' && expects(each, 'integer'));
    return new Map(found.map((each) => [each.instanceLocation, pathOf(each, json)]));
  };
  const known = fractionsIn(value);
  // One fraction fails a whole alternative, and the other alternatives then object to its neighbours.
  return [...fractionsIn(marked)]
    .filter(([place, path]) => !known.has(place) && Number.isInteger(valueAt(value, path)))
    .filter(([place, path], at) => at >= MOST_TRIED_ALONE || fractionsIn(withValue(value, path, 0.5)).has(place))
    .map(([, path]) => path);
}

function withoutPoints(text: string, paths: JsonPath[]): string {
  if (paths.length === 0) return text;
  let [counted, at] = [0, 0];
  const ordinals = parseJson(replaceNumbers(text, () => String(counted++)));
  const chosen = new Set(paths.map((path) => valueAt(ordinals, path)));
  return replaceNumbers(text, (number) => (chosen.has(at++) ? number.replace(POINT_ZERO, '') : number));
}

function menderFor(schema: Json | undefined): ArgumentMender | undefined {
  if (!isObject(schema)) return undefined;
  return {
    inValue: (value) => mended(schema, value),
    inText(given) {
      const value = parseJson(given);
      if (value === undefined) return given;
      const edits = changes(value, mended(schema, value, spellingsIn(given)));
      const text = utf8(applyEdits(Buffer.from(given), value, edits));
      return withoutPoints(text, integersWithPoint(schema, text));
    },
  };
}

const properties = { path: { type: 'string' }, lines: { type: 'array', items: { type: 'integer' } } };
const schema = { type: 'object', properties, required: ['path'] };
const request = { tools: [chatTool('read', schema)] };
const share: JsonObject = { anyOf: [{ type: 'number', maximum: 1 }, { type: 'null' }] };
const onMessages = { api: 'anthropic' as const, request: { tools: [{ name: 'read', input_schema: schema }] } };
const calling = (input: JsonObject): JsonObject[] => [callChunk(0, 'a', 'read', JSON.stringify(input))];
const using = (input: JsonObject): ExampleReply =>
  whole({ ...MESSAGE, content: [{ type: 'tool_use', id: 'a', name: 'read', input }] });

const rule = defineReplyRule({
  id: 'fit-argument-types',
  title: "Give arguments the types of the tool's schema",
  description:
    'Where a value is a string and the schema wants the list, object, number or boolean that it spells, sends that, ' +
    'and the other way round. Writes the integer 5.0 as 5. Takes arguments out of a needless "arguments" member, and leaves out a null that the schema does not allow. Streamed arguments are held until they are whole.',
  group: 'Tools',
  reply: (reply) => editArguments(reply, (tool) => menderFor(schemaOf(declaredTools(reply), tool))),
});

const check = defineReplyCheck({
  id: 'tool-arguments-mistyped',
  title: "Arguments that contradict the tool's schema",
  description:
    "A server's tool parser guesses types from text, and often wrongly. Other misfits are the model's doing.",
  affects: 'The agent rejects the call, and the model often makes the same one again.',
  rule,
  run: (subject) =>
    finishedCalls(subject).flatMap((call): Report[] => {
      const [declared, value] = [schemaOf(subject.request.prompt?.tools ?? [], call.name), parseJson(call.arguments)];
      if (!isObject(declared) || !isObject(value)) return [];
      const [first] = violations(declared, value);
      const pointed = !first && integersWithPoint(declared, call.arguments)[0];
      if (pointed) {
        const message = `\`${formatPath(pointed)}\` in the call of ${quoted(call.name)} is an integer with a decimal point, which a strictly typed agent refuses.`;
        return [{ severity: 'warning', message, place: atBlock(call), fix: tried(subject, rule).fix }];
      }
      // Markup in the arguments has a finding of its own.
      if (!first || asJsonObject(call.arguments) !== call.arguments) return [];
      const [path, canFit] = [pathOf(first, value), mended(declared, value, spellingsIn(call.arguments)) !== value];
      const where = `${path.length > 0 ? `\`${formatPath(path)}\` in the` : 'The'} call of ${quoted(call.name)}`;
      const what = first.error.replace(/^Instance type/, 'the type').replace(/^Instance/, 'it');
      const message = `${where} does not fit the tool's schema: ${what}${canFit ? '' : ` ${MODELS_DOING}`}`;
      const fix = canFit ? tried(subject, rule).fix : undefined;
      return [{ severity: 'warning', message, place: atBlock(call), fix }];
    }),
  examples: [
    [
      'A list in a string',
      'warning',
      calling({ path: 'a', lines: '[1,"2"]' }),
      { request, says: '`lines` in the call', becomes: calling({ path: 'a', lines: [1, 2] }) },
    ],
    ['A number for a string', 'warning', using({ path: 7 }), { ...onMessages, becomes: using({ path: '7' }) }],
    [
      'One level too deep',
      'warning',
      calling({ arguments: { path: 'a' } }),
      { request, becomes: calling({ path: 'a' }) },
    ],
    [
      'A null for an optional one',
      'warning',
      calling({ path: 'a', lines: null }),
      { request, becomes: calling({ path: 'a' }) },
    ],
    [
      'An integer with a point',
      'warning',
      [callChunk(0, 'a', 'read', '{"path":"1.0","lines":[2.0]}')],
      { request, says: '`lines[0]`', becomes: calling({ path: '1.0', lines: [2] }) },
    ],
    [
      'A point where a fraction is allowed',
      null,
      [callChunk(0, 'a', 'rate', '{"share":1.0}')],
      { request: { tools: [chatTool('rate', { properties: { share } })] }, becomes: null },
    ],
    ['A null for a required one', 'warning', calling({ path: null }), { request, unrepairable: true }],
    ['A missing argument', 'warning', calling({}), { request, says: "the model's doing", unrepairable: true }],
    ['A string that looks like a list', null, calling({ path: '[1]' }), { request, becomes: null }],
  ],
});

export const argumentTypes = faultOf(check);
