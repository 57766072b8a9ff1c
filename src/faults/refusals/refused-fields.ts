// The fields that a server says it does not know. Of all that its words mention, these are beyond doubt.
import { REASONING_MEMBERS } from '../../apis/chat/thoughts';
import { featuresOf } from '../../apis/features';
import type { Api } from '../../model/capture';
import type { JsonObject, JsonPath } from '../../model/json';
import { distinctBy } from '../../model/lists';
import { isEssential, isInUsersData } from './essential';
import { mentionsIn, nameOf } from './mentions';
import { isUnder } from './paths';
import { complaintOf } from './wishes';

export const REFUSES_FIELD =
  /(not|n't) (be )?(yet |currently )?(permit|support|allow|recogni|accept)|un(known|supported|recogni[sz]ed|expected)|不支持|extraneous|remove the/i;
/** A value out of range is no reason to remove its field. */
const OUT_OF_RANGE =
  /too (large|long|many|high|small|low)|exceed|(greater|less|more) than|at (most|least)|between|range|maximum/i;
/** A condition or a piece of advice names fields that are not the refused one. */
const ASIDE = /\b(when|while|if|unless|because|use|with(?! this model)|alongside)\b[^,:]*/gi;

/** Its keys are the user's, even where the API has a field of that name. */
const QUOTED_SCHEMA = /(?<=schema:? )\{.*\}/gi;

export function refusedFields(ownWords: string, body: JsonObject): JsonPath[] {
  const clauses = ownWords
    .replace(QUOTED_SCHEMA, '')
    .split(/[.;] |\n/)
    .map(complaintOf);
  const refuses = clauses.some((clause) => OUT_OF_RANGE.test(clause)) ? /unknown|unrecogni|extra/i : REFUSES_FIELD;
  const complaints = clauses.filter((clause) => refuses.test(clause)).map((clause) => clause.replace(ASIDE, ''));
  if (complaints.length === 0) return [];
  // A validator repeats its complaint for each element of a list, and one of them is enough.
  const distinct = distinctBy(complaints, (clause) => clause.replace(/\d+/g, ''));
  const params = clauses.filter((clause) => clause.startsWith('param: '));
  const mentions = mentionsIn([...distinct, ...params].join('\n'), body);
  const named = mentions.filter(
    ({ isNamed, path }) => isNamed && !isInUsersData(path) && !isUnder(path.slice(0, -1), ['metadata']),
  );
  // A name that the request has at its top means that field, and a field beside its holder means the field.
  const isMeant = (path: JsonPath, isLoose?: true): boolean =>
    !(isLoose && path.length > 1 && nameOf(path) in body) &&
    !named.some(
      (other) => other.path.length > path.length && isUnder(other.path, path) && !isEssential(body, other.path),
    );
  const meant = named.filter(({ path, isLoose }) => isMeant(path, isLoose));
  return distinctBy(meant, ({ path }) => path.join('.')).map(({ path }) => path);
}

/** Each kind of refused field has its own repair, and so its own check. */
type FieldKind = 'limit' | 'control' | 'reasoning' | 'essential' | 'other';

export const SAMPLING = ['temperature', 'top_p', 'top_k', 'presence_penalty', 'frequency_penalty'];
const CONTROLS = [...SAMPLING, 'reasoning', 'reasoning_effort', 'think', 'thinking'];

function kindOf(api: Api, body: JsonObject, path: JsonPath): FieldKind {
  const first = String(path[0]);
  // Where the system prompt has a field of its own, so has the limit one name.
  if (!featuresOf(api).systemField && /^max_(completion_)?tokens$/.test(first)) return 'limit';
  if (CONTROLS.includes(first)) return 'control';
  if (first === 'messages' && path.length === 3 && REASONING_MEMBERS.includes(nameOf(path))) return 'reasoning';
  return isEssential(body, path) ? 'essential' : 'other';
}

export const refusedOfKind = (
  { api, said, body }: { api: Api; said: string; body: JsonObject },
  kind: FieldKind,
): JsonPath[] => refusedFields(said, body).filter((path) => kindOf(api, body, path) === kind);
