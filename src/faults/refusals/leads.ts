// Turns the words of any server into changes to try, with no entry for that server.
import type { Subject } from '../../model/decoded';
import type { RuleChoice } from '../../model/finding';
import { formatPath, isObject, type JsonObject, type JsonPath, valueAt } from '../../model/json';
import { allParts, type ToolSpec } from '../../model/prompt';
import { breachesOf, choiceOf, type Repair, type Seen } from '../define';
import { seenOf } from '../define/request-check';
import { isLossy } from '../rules';
import { correctToolSchemas } from '../schemas/correct-tool-schemas';
import { dropSchemaKeywords } from '../schemas/drop-schema-keywords';
import { fillArrayItems } from '../schemas/fill-array-items';
import { foldSchemaAlternatives } from '../schemas/fold-schema-alternatives';
import { inlineSchemaRefs } from '../schemas/inline-schema-refs';
import { objectToolSchemas } from '../schemas/object-tool-schemas';
import { plainParameterNames } from '../schemas/plain-parameter-names';
import { simplifyToolSchemas } from '../schemas/simplify-tool-schemas';
import { isOptional, keywordsOf } from '../schemas/support/schemas';
import { quoted } from '../support/answer';
import { patternOf } from '../support/fields';
import { dropHostedTools } from '../tools/drop-hosted-tools';
import { dropTools } from '../tools/drop-tools';
import { shortenToolNames } from '../tools/shorten-tool-names';
import { unknownPartsToText, unusualTypes } from '../turns/unknown-parts-to-text';
import { dropRequestHeaders, optionalHeaders } from './drop-request-headers';
import { isEssential, isInUsersData } from './essential';
import { fieldHunches, fillingHunches, type Hunch, textListHunches } from './field-leads';
import { fieldsOf, type Mention, mentionsIn, squeezed } from './mentions';
import { isUnder } from './paths';
import { type Refusal, refusalOf } from './refusal';
import { fieldDemanded, refusesList, wordsAtFault } from './wishes';

/** A change that the server's words point at, and that would alter this request. */
export type Lead = Omit<Hunch, 'repair'> & { step: RuleChoice };

const MOST_MENTIONS = 6;
/** These are words of any sentence, so they name a keyword only in a complaint about a schema. */
const ABOUT_SCHEMAS = /schema|keyword|grammar|\btools?\b|function|parameters/i;
const QUOTED_KEY = /["'](?!format|pattern)[\w$-]+["']: ?(?=["'[{\d]|true|false)/gi;

/** Each place that a repair would change, in the repair's own words. */
const flawsIn = (seen: Seen, repair: Repair): Required<Hunch>[] =>
  breachesOf(seen, repair).map(({ path, what }) => ({ path, repair, fault: `${formatPath(path)} ${what}` }));

/** The keywords that the words name, leaving out a schema that they only quote. */
function schemaHunches(seen: Seen, words: string): Hunch[] {
  const named = new Set([...wordsAtFault(words.replace(QUOTED_KEY, ''))].map(squeezed));
  const keywords = keywordsOf(seen.prompt.tools).filter((keyword) => named.has(squeezed(keyword)));
  return [
    ...flawsIn(seen, [dropSchemaKeywords.rule, { keywords: keywords.filter(isOptional) }]),
    ...(keywords.some((keyword) => keyword.endsWith('Of')) ? flawsIn(seen, simplifyToolSchemas.rule) : []),
  ];
}

/** Templates and llama.cpp say that a block is wrong, and not which. */
const ANY_BLOCK =
  /unsupported content\[\]\.type|Only text.{0,40}(chunks|blocks) are supported|Unexpected (item type in )?content( type)?\./i;
/** `file` is a word of any sentence too. */
const ABOUT_TYPES = /type|block|unknown|support|unrecogni|invalid|\btag\b|unexpected/i;
/** A server's own call and its result go together. */
const OF_HOSTED_CALL = /_tool_(use|result)$/;

function blockHunches(seen: Seen, words: string, pointedAt: (path: JsonPath) => boolean): Hunch[] {
  const [parts, said] = [allParts(seen.prompt), wordsAtFault(words)];
  const all = unusualTypes(parts);
  const pointed = unusualTypes(parts.filter((part) => part.kind !== 'tool_result' && pointedAt(part.path)));
  const isNamed = (type: string): boolean =>
    type !== 'unknown' && said.has(type) && (type.includes('_') || ABOUT_TYPES.test(words));
  const named = ANY_BLOCK.test(words) ? all : all.filter((type) => isNamed(type) || pointed.includes(type));
  const kin = named.some((type) => OF_HOSTED_CALL.test(type)) ? all.filter((type) => OF_HOSTED_CALL.test(type)) : [];
  return flawsIn(seen, [unknownPartsToText.rule, { types: [...new Set([...named, ...kin])] }]);
}

const headerHunch = (name: string): Hunch => ({
  fault: `This server does not take the header ${name}`,
  repair: [dropRequestHeaders.rule, { headers: [name] }],
});

/** Each of these writes a schema in another way, and allows the same arguments. */
const RESPELLINGS = [correctToolSchemas, objectToolSchemas, fillArrayItems, plainParameterNames, inlineSchemaRefs];

/** A tool that is named by its name or by its number. Removing it is the last thing to try. */
function toolHunches(seen: Seen, { name, type, path }: ToolSpec, words: string): Hunch[] {
  const fault = `${formatPath(path)} is the tool ${quoted(name)}, which this server does not take as it is`;
  if (type !== 'function' && type !== 'custom')
    return [{ path, fault, repair: [dropHostedTools.rule, { only: [type] }] }];
  const flawsOf = (repair: Repair): Hunch[] => flawsIn(seen, repair).filter((flaw) => isUnder(flaw.path, path));
  const renaming: Repair[] = /\bnames\b|reserved/i.test(words) ? [[shortenToolNames.rule, { reserved: [name] }]] : [];
  const exact = [...renaming, ...[...RESPELLINGS, foldSchemaAlternatives].map(({ rule }) => rule)];
  const blunt: Repair[] = [simplifyToolSchemas.rule, [dropTools.rule, { names: [name] }]];
  return [...exact.flatMap(flawsOf), ...blunt.flatMap(flawsOf).map((flaw) => ({ ...flaw, fault }))];
}

/** A field that the words demand, of the object that they point at or else of the request. */
function demandsIn(words: string, mentions: Mention[], body: JsonObject): Mention[] {
  const lacking = fieldDemanded(words);
  const path = mentions.find((mention) => !mention.isLoose && isObject(valueAt(body, mention.path)))?.path ?? [];
  // A name that the request has further down is not missing from its top.
  const holders = path.length > 0 ? [[...path, lacking ?? '']] : fieldsOf(body).map((field) => field.path);
  const isThere = holders.some((place) => place.at(-1) === lacking && valueAt(body, place) !== undefined);
  return lacking && !isThere ? [{ path, lacking, words }] : [];
}

function hunchesFrom(seen: Seen, { ownWords: allWords, violations }: Refusal): Hunch[] {
  // A template that fails quotes its own source, whose names are not the request's.
  const ownWords = allWords.replace(/^.*(\{%|%\}|\{\{).*$/gm, '');
  const { body, prompt, headers } = seen;
  const said = wordsAtFault(ownWords);
  const named = new Set([...said].map(squeezed));
  const mentions = mentionsIn(ownWords, body, violations).slice(0, MOST_MENTIONS);
  const pointedAt = (path: JsonPath): boolean =>
    mentions.some((mention) => !mention.isLoose && !mention.isMoved && isUnder(mention.path, path));
  const isNamed = (name: string): boolean =>
    said.has(name) &&
    (/[_-]|[a-z][A-Z]/.test(name) ||
      new RegExp(`["'\`[.]${name}["'\`\\]]|(tool|function|type) ${name}\\b`).test(ownWords));
  const tools = prompt.tools.filter(
    (tool) => pointedAt(tool.path) || isNamed(tool.name) || (tool.type !== 'function' && isNamed(tool.type)),
  );
  const isOfText =
    refusesList(ownWords) && mentions.every(({ path }) => isEssential(body, path) && path[0] !== 'tools');
  const isOfSchemas = ABOUT_SCHEMAS.test(ownWords) || [...said].some((token) => /^\$|[a-z][A-Z]/.test(token));
  const names = optionalHeaders(headers).filter(
    (name) => named.has(squeezed(name)) && (name.includes('-') || /header/i.test(ownWords)),
  );
  const ofFields = [...mentions, ...demandsIn(ownWords, mentions, body)].flatMap((each) =>
    each.lacking ? fillingHunches(each) : fieldHunches(body, each),
  );
  return [
    // A schema is mended before it loses a keyword.
    ...ofFields.filter(({ path = [], repair }) => isInUsersData(path) && !isLossy([choiceOf(repair)])),
    ...blockHunches(seen, ownWords, pointedAt),
    ...(isOfSchemas ? schemaHunches(seen, ownWords) : []),
    ...ofFields,
    ...(isOfText ? textListHunches(body) : []),
    ...names.map(headerHunch),
    ...tools.slice(0, MOST_MENTIONS).flatMap((tool) => toolHunches(seen, tool, ownWords)),
  ];
}

/** The changes that a refusal's words point at, the smallest and likeliest first. */
export function leadsOf(subject: Subject): Lead[] {
  const refusal = refusalOf(subject);
  const seen = refusal && seenOf(subject, refusal.ownWords);
  if (!seen) return [];
  const leads = new Map<string, Lead>();
  for (const { path, fault, repair } of hunchesFrom(seen, refusal)) {
    const step = choiceOf(repair);
    const key = JSON.stringify(step);
    if (leads.has(key)) continue;
    const breaches = breachesOf(seen, repair);
    if (breaches.length === 0 && !step.options?.headers) continue;
    // A name without indexes leads to the first field of that name, which may be a sound one.
    const alike = breaches.filter((breach) => !path || patternOf(breach.path) === patternOf(path));
    const isThere = path && alike.some((breach) => isUnder(breach.path, path));
    const place = (isThere ? path : (alike[0]?.path ?? path)) ?? [];
    const said = path ? fault.replace(formatPath(path), () => formatPath(place)) : fault;
    leads.set(key, { path: place.length ? place : undefined, fault: said, step });
  }
  return [...leads.values()];
}
