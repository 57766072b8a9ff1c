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

/**
 * The schema in JSON Schema's own spelling, and without patterns, which could take any time to match. What they told
 * apart must then be allowed together.
 */
function plain(schema: JsonObject): JsonObject {
  const { pattern, format, patternProperties, oneOf, ...rest } = mapChildren(schema, plain);
  if (oneOf) rest.anyOf ??= oneOf;
  if (patternProperties) delete rest.additionalProperties;
  return rest;
}

const validators = new WeakMap<JsonObject, Validator>();

/** A schema that the validator cannot follow says nothing. */
function violations(schema: JsonObject, value: Json): OutputUnit[] {
  try {
    const validator = validators.get(schema) ?? new Validator(structuredClone(plain(asJsonSchema(schema))), '7', false);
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

/** Each number as it was written, since the text 3.10 is not 3.1. One that was written in two ways has undefined. */
type Spellings = Map<unknown, string | undefined>;

function spellingsIn(text: string): Spellings {
  const spellings: Spellings = new Map();
  replaceNumbers(text, (number) => {
    const isOnly = !spellings.has(Number(number)) || spellings.get(Number(number)) === number;
    spellings.set(Number(number), isOnly ? number : undefined);
    return '';
  });
  return spellings;
}

/** The same value in a type that the violation asks for: the JSON in a string, or the text of a number or a boolean. */
function converted(value: Json | undefined, { error }: OutputUnit, spellings: Spellings): Json | undefined {
  const expects = (type: string): boolean => error.includes(`"${type}"`, error.indexOf('Expected'));
  if (typeof value !== 'string') {
    if (!expects('string')) return undefined;
    if (spellings.has(value)) return spellings.get(value);
    return typeof value === 'boolean' || Number.isSafeInteger(value) ? String(value) : undefined;
  }
  const text = /^(True|False)$/.test(value) ? value.toLowerCase() : value;
  return typesOf(parseJson(text)).some(expects) ? parseExactly(text) : undefined;
}

/** Only conversions that leave fewer violations are kept, since one of several alternatives may have meant the type. */
function fitted(schema: JsonObject, given: Json, spellings: Spellings): Json {
  let [best, value, found] = [given, given, violations(schema, given)];
  for (let round = 0, fewest = found.length; round < MOST_ROUNDS && found.length > 0; round++) {
    const before = value;
    for (const violation of found.filter(({ keyword }) => keyword !== 'required')) {
      const path = pathOf(violation, before);
      const [misfit, member] = [valueAt(before, path), path.at(-1)];
      const next = violation.keyword === 'type' ? converted(misfit, violation, spellings) : undefined;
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
function mended(schema: JsonObject, given: Json, spellings: Spellings = new Map()): Json {
  const { name, ...others } = asObject(given);
  const members = 'name' in asObject(schema.properties) ? asObject(given) : others;
  const [[key, inner] = [''], another] = Object.entries(members);
  const isWrapper = WRAPPER.test(key) && !another && !(key in asObject(schema.properties));
  const unwrapped = isWrapper && fitted(schema, inner ?? null, spellings);
  const helps = isObject(unwrapped) && violations(schema, unwrapped).length < violations(schema, given).length;
  return helps ? unwrapped : fitted(schema, given, spellings);
}

const POINT_ZERO = /\.0+$/;

/** Where an integer is written as `5.0`. To JSON Schema that is one, but not to Rust's or Go's parser. */
function integerWithPoint(schema: JsonObject, text: string): OutputUnit | undefined {
  const marked = replaceNumbers(text, (number) => number.replace(POINT_ZERO, '.5'));
  if (marked === text) return undefined;
  const known = new Set(violations(schema, parseJson(text) ?? null).map((each) => each.instanceLocation));
  const found = violations(schema, parseJson(marked) ?? null);
  return found.find(({ keyword, instanceLocation }) => keyword === 'type' && !known.has(instanceLocation));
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
      return integerWithPoint(schema, text) ? replaceNumbers(text, (number) => number.replace(POINT_ZERO, '')) : text;
    },
  };
}

const properties = { path: { type: 'string' }, lines: { type: 'array', items: { type: 'integer' } } };
const schema = { type: 'object', properties, required: ['path'] };
const request = { tools: [chatTool('read', schema)] };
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
      const pointed = !first && integerWithPoint(declared, call.arguments);
      if (pointed) {
        const message = `\`${formatPath(pathOf(pointed, value))}\` in the call of ${quoted(call.name)} is an integer with a decimal point, which a strictly typed agent refuses.`;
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
    ['A null for a required one', 'warning', calling({ path: null }), { request, unrepairable: true }],
    ['A missing argument', 'warning', calling({}), { request, says: "the model's doing", unrepairable: true }],
    ['A string that looks like a list', null, calling({ path: '[1]' }), { request, becomes: null }],
  ],
});

export const argumentTypes = faultOf(check);
