import { NAME_LIMIT, plainName } from '../../apis/common/requests/plain-tools';
import { asArray, asObject, isObject, type Json, parseJson } from '../../model/json';
import { parseExactly, printExactly } from '../../wire/exact-integers';
import { declaring, defineToolConstraint, objectOf } from '../define';
import { editArguments } from '../streams/support/edit-arguments';

const fitted = (name: string): string => (/^[\w.-]{1,64}$/.test(name) ? name : plainName(name, NAME_LIMIT));

const misfitsOf = (schema: Json | undefined): string[] =>
  Object.keys(asObject(asObject(schema).properties)).filter((name) => fitted(name) !== name);

const withKeys = (value: Json | undefined, rename: (key: string) => string): Json =>
  Object.fromEntries(Object.entries(asObject(value)).map(([key, member]) => [rename(key), member]));

const taking = (name: string) => declaring(objectOf({ [name]: { type: 'string' } }, { required: [name] }));

export const plainParameterNames = defineToolConstraint({
  id: 'plain-parameter-names',
  title: 'Give the parameters of tools plain names',
  description:
    'A parameter such as `$filter` or `ids[]` gets a name of up to 64 letters, digits, `_`, `.` and `-`. Calls in the reply get the real name back.',
  fit(schema) {
    if (misfitsOf(schema).length === 0) return {};
    const required = schema.required && asArray(schema.required).map((name) => fitted(String(name)));
    return { schema: { ...schema, properties: withKeys(schema.properties, fitted), required } };
  },
  what: ({ schema }) => `has the parameter \`${misfitsOf(schema)[0]}\``,
  reply(reply) {
    const real = new Map(
      reply.prompt.tools.flatMap(({ schema }) => misfitsOf(schema)).map((key) => [fitted(key), key]),
    );
    const isRenamed = (value: unknown): boolean => isObject(value) && Object.keys(value).some((key) => real.has(key));
    const inValue = (value: Json): Json => (isRenamed(value) ? withKeys(value, (key) => real.get(key) ?? key) : value);
    const inText = (text: string): string =>
      isRenamed(parseJson(text)) ? printExactly(inValue(asObject(parseExactly(text)))) : text;
    return real.size > 0 ? editArguments(reply, () => ({ inText, inValue })) : null;
  },
  finding: {
    id: 'parameter-name-refused',
    title: 'A parameter of a tool has a name that the server refuses',
    description: 'Tools made from a web API often have parameters such as `$filter` or `ids[]`.',
    wording: /(propert(y|ies)|parameter)\W{1,3}(key|name)/i,
    because: 'and this server takes only plain names',
  },
  examples: {
    'A parameter of a web API': {
      prompt: taking('$filter'),
      becomes: taking(fitted('$filter')),
      refusal: "tools.0.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'",
    },
  },
});
