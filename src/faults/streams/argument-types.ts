import { type OutputUnit, Validator } from '@cfworker/json-schema';
import { mapChildren } from '../../apis/common/requests/schemas';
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
import { applyEdits } from '../../wire/splice';
import { utf8 } from '../../wire/text';
import type { Report } from '../check';
import { defineReplyCheck, mends, whole } from '../define/reply-check';
import { callChunk, chatTool, MESSAGE } from '../examples/replies';
import type { Fault } from '../fault';
import { defineRule, type ExampleReply, MODEL_APIS } from '../rule';
import { atBlock, blocksOf, endedAnswerOf, quoted } from '../support/answer';
import { declaredTools } from './support/declared-tools';
import { type ArgumentMender, editArguments } from './support/edit-arguments';
import { tried } from './support/trial';

/** A list inside a string may hold a number inside a string, and so on. */
const MOST_ROUNDS = 4;

/** The schema in JSON Schema's own spelling, and without patterns, which could take any time to match. */
function plain(schema: JsonObject): JsonObject {
  const { pattern, format, patternProperties, nullable, type, ...rest } = mapChildren(schema, plain);
  const types = [type ?? []].flat().map((name) => String(name).toLowerCase());
  return { ...rest, ...(types.length > 0 && { type: nullable ? [...types, 'null'] : types }) };
}

const validators = new WeakMap<JsonObject, Validator>();

/** A schema that the validator cannot follow says nothing. */
function violations(schema: JsonObject, value: Json): OutputUnit[] {
  try {
    const validator = validators.get(schema) ?? new Validator(structuredClone(plain(schema)), '7', false);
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

/** The same value in a type that the violation asks for: the JSON in a string, or the text of a number or a boolean. */
function converted(value: Json | undefined, { error }: OutputUnit): Json | undefined {
  const expects = (type: string): boolean => error.includes(`"${type}"`, error.indexOf('Expected'));
  if (typeof value !== 'string')
    return expects('string') && (typeof value === 'boolean' || Number.isSafeInteger(value)) ? String(value) : undefined;
  const text = /^(True|False)$/.test(value) ? value.toLowerCase() : value;
  return typesOf(parseJson(text)).some(expects) ? parseExactly(text) : undefined;
}

/** Only conversions that leave fewer violations are kept, since one of several alternatives may have meant the type. */
function fitted(schema: JsonObject, given: Json): Json {
  let [best, value, found] = [given, given, violations(schema, given)];
  for (let round = 0, fewest = found.length; round < MOST_ROUNDS && found.length > 0; round++) {
    const before = value;
    for (const violation of found.filter(({ keyword }) => keyword === 'type')) {
      const path = pathOf(violation, before);
      const next = converted(valueAt(before, path), violation);
      if (next !== undefined) value = withValue(value, path, next);
    }
    if (value === before) break;
    found = violations(schema, parseJson(printExactly(value)) ?? null);
    if (found.length < fewest) [best, fewest] = [value, found.length];
  }
  return best;
}

const schemaOf = (tools: ToolSpec[], tool: string): Json | undefined =>
  tools.find(({ name, type }) => name === tool && type === 'function')?.schema;

function menderFor(schema: Json | undefined): ArgumentMender | undefined {
  if (!isObject(schema)) return undefined;
  return {
    inValue: (value) => fitted(schema, value),
    inText(text) {
      const value = parseJson(text);
      return value === undefined
        ? text
        : utf8(applyEdits(Buffer.from(text), value, changes(value, fitted(schema, value))));
    },
  };
}

const properties = { path: { type: 'string' }, lines: { type: 'array', items: { type: 'integer' } } };
const schema = { type: 'object', properties, required: ['path'] };
const request = { tools: [chatTool('read', schema)] };
const calling = (input: JsonObject): JsonObject[] => [callChunk(0, 'a', 'read', JSON.stringify(input))];
const using = (input: JsonObject): ExampleReply =>
  whole({ ...MESSAGE, content: [{ type: 'tool_use', id: 'a', name: 'read', input }] });

const rule = defineRule({
  id: 'fit-argument-types',
  title: "Give arguments the types of the tool's schema",
  description:
    'Where a value is a string and the schema wants the list, object, number or boolean that it spells, sends that, ' +
    'and the other way round. Streamed arguments are held until they are whole.',
  group: 'Tools',
  apis: MODEL_APIS,
  safety: 'safe',
  reply: (reply) => editArguments(reply, (tool) => menderFor(schemaOf(declaredTools(reply), tool))),
  examples: [
    mends(
      'A list in a string',
      'chat',
      calling({ path: '[1]', lines: '[1,"2"]' }),
      calling({ path: '[1]', lines: [1, 2] }),
      { request },
    ),
    mends('A number for a string', 'anthropic', using({ path: 7 }), using({ path: '7' }), {
      request: { tools: [{ name: 'read', input_schema: schema }] },
    }),
  ],
});

const check = defineReplyCheck({
  id: 'tool-arguments-mistyped',
  title: "Arguments that contradict the tool's schema",
  description:
    "A server's tool parser guesses types from text, and often wrongly. Other misfits are the model's doing.",
  affects: 'The agent rejects the call, and the model often makes the same one again.',
  run(subject) {
    const calls = endedAnswerOf(subject) ? blocksOf(subject, 'tool_call').filter(({ style }) => !style) : [];
    return calls.flatMap((call): Report[] => {
      const [declared, value] = [schemaOf(subject.request.prompt?.tools ?? [], call.name), parseJson(call.arguments)];
      const [first] = isObject(declared) && isObject(value) ? violations(declared, value) : [];
      if (!first || !isObject(value)) return [];
      const path = pathOf(first, value);
      const canFit = fitted(asObject(declared), value) !== value;
      const what = `${path.length > 0 ? `\`${formatPath(path)}\` in the` : 'The'} call of ${quoted(call.name)} does not fit the tool's schema`;
      const message = `${what}: ${first.error.replace(/^Instance type/, 'the type').replace(/^Instance/, 'it')}${canFit ? '' : " That is the model's doing, not the request's."}`;
      return [
        { severity: 'warning', message, place: atBlock(call), fix: canFit ? tried(subject, rule).fix : undefined },
      ];
    });
  },
  examples: [
    ['A list in a string', 'warning', calling({ path: 'a', lines: '[1]' }), { request, says: '`lines` in the call' }],
    ['A missing argument', 'warning', calling({}), { request, says: "the model's doing", unrepairable: true }],
    ['A string that looks like a list', null, calling({ path: '[1]' }), { request }],
  ],
});

export const argumentTypes: Fault = { checks: [check], rules: [rule] };
