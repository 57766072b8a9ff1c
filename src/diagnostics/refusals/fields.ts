import { asArray, type JsonObject, type JsonPath, valueAt } from '../../model/json';
import { parsePath } from './paths';
import { resolvePath, violationsIn } from './violations';

const NAME = String.raw`[\w$.[\]-]{1,200}`;
const QUOTED = String.raw`\\?["'\x60](?<names>${NAME})\\?["'\x60]`;

/** The ways in which servers say that they do not know a field. `at` is its parent, where that is given apart. */
const WORDINGS = [
  `(?<names>${NAME}): Extra inputs are not permitted`,
  `Extra inputs are not permitted, field: ${QUOTED}`,
  `Unknown name ${QUOTED}(?: at '(?<at>[^']*)')?: Cannot find field`,
  `(?:'(?<at>${NAME})' ?: )?property ${QUOTED} is unsupported`,
  `(?:(?<at>${NAME}): )?(?:unknown|unsupported|unrecognized|unexpected) (?:field|parameter|param|argument|keyword argument|property|key):? ${QUOTED}`,
  `(?:unknown|unsupported|unrecognized) (?:field|parameter|param|request argument)s?(?: supplied)?: (?<names>${NAME}(?:, ${NAME})*)`,
  String.raw`(?:does not support parameters|Unrecognized key\(s\) in object|Additional properties are not allowed):? [([]?(?<names>'${NAME}'(?:, '${NAME}')*)`,
  `(?:parameter |field )?${QUOTED} is not (?:supported|allowed|permitted)`,
  `does not support (?:the )?(?:parameter )?${QUOTED}`,
  String.raw`extraneous key \[(?<names>\w+)\]`,
  `Argument not supported(?: on this model)?: (?<names>${NAME})`,
].map((source) => new RegExp(String.raw`(?<![\w$.\]-])${source}`, 'gi'));

/** Any of them, cheaply. */
export const REFUSES_FIELD = /not (permitted|support|allowed)|un(known|supported|recognized|expected)|extra/i;

function locate(body: JsonObject, named: JsonPath): JsonPath | undefined {
  const last = named.at(-1);
  const path = resolvePath(body, named);
  if (typeof last !== 'string') return undefined;
  if (path.at(-1) === last) return path;
  // Some servers give only the name of a field that stands in a message or a tool.
  const lists = path.length === 0 ? ['messages', 'input', 'tools'] : [];
  const nested = lists.flatMap((list) => asArray(body[list]).map((_, at) => [list, at, last]));
  return nested.find((candidate) => valueAt(body, candidate) !== undefined);
}

/** The fields of the request that an error calls unknown or unsupported. */
export function refusedFields(text: string, body: JsonObject): JsonPath[] {
  const worded = WORDINGS.flatMap((wording) => [...text.matchAll(wording)]).flatMap(({ groups }) => {
    const { names = '', at = '' } = groups ?? {};
    const parent = parsePath(at);
    return names.split(', ').map((name) => [...parent, ...parsePath(name.replace(/'/g, ''))]);
  });
  const validated = violationsIn(text).filter(({ message }) => /^extra (inputs|fields)/i.test(message));
  const paths = [...worded, ...validated.map(({ path }) => path)].flatMap((named) => {
    const path = locate(body, named);
    return path ? [path] : [];
  });
  return [...new Map(paths.map((path) => [path.join('.'), path])).values()];
}
