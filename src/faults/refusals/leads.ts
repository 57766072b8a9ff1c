// Turns the words of any server into changes to try, with no entry for that server.
import type { Subject } from '../../model/decoded';
import type { RuleChoice } from '../../model/finding';
import { formatPath, isObject, type JsonObject, type JsonPath, valueAt } from '../../model/json';
import { allParts, type Part, type ToolSpec } from '../../model/prompt';
import { breachesOf, choiceOf, type Repair, type Seen } from '../define';
import { seenOf } from '../define/request-check';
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
import { betaFlags } from '../support/fields';
import { dropHostedTools } from '../tools/drop-hosted-tools';
import { dropTools } from '../tools/drop-tools';
import { shortenToolNames } from '../tools/shorten-tool-names';
import { unknownPartsToText } from '../turns/unknown-parts-to-text';
import { dropRequestFields } from './drop-request-fields';
import { dropRequestHeaders, optionalHeaders } from './drop-request-headers';
import { isEssential } from './essential';
import { fieldHunches, fillingHunches, type Hunch, textListHunches } from './field-leads';
import { complaintOf, fieldsOf, type Mention, mentionsIn, squeezed } from './mentions';
import { isUnder } from './paths';
import { type Refusal, refusalOf } from './refusal';
import { fieldDemanded, refusesList } from './wishes';

/** A change that the server's words point at, and that would alter this request. */
type Lead = Omit<Hunch, 'repair'> & { step: RuleChoice };

const MOST_MENTIONS = 6;
/** These are words of any sentence, so they name a keyword only in a complaint about a schema. */
const ABOUT_SCHEMAS = /schema|keyword|grammar|\btools?\b|function|parameters/i;

/** The wire types of the blocks that only some servers know, in these parts or in their results. */
export function unusualTypes(parts: Part[]): string[] {
  const blocks = parts.flatMap((part) => [part, ...((part.kind === 'tool_result' && part.content) || [])]);
  const types = blocks.flatMap((block) => {
    if (block.kind === 'tool_call') return block.style === 'server' ? block.sources.slice(0, 1) : [];
    if (block.kind === 'tool_result') return block.wire ? block.type : [];
    return block.kind === 'other' && !/image/i.test(block.media?.type ?? block.type) ? block.type : [];
  });
  return [...new Set(types)];
}

function schemaHunches(tools: ToolSpec[], named: Set<string>): Hunch[] {
  return keywordsOf(tools)
    .filter((keyword) => named.has(squeezed(keyword)))
    .flatMap((keyword) => {
      const fault = `A tool's schema has \`${keyword}\`, which this server does not take`;
      const repairs: Repair[] = isOptional(keyword) ? [[dropSchemaKeywords.rule, { keywords: [keyword] }]] : [];
      if (/^(\$ref|\$defs|definitions)$/.test(keyword)) repairs.push(inlineSchemaRefs.rule);
      if (/Of$/.test(keyword)) repairs.push(foldSchemaAlternatives.rule, simplifyToolSchemas.rule);
      return repairs.map((repair) => ({ fault, repair }));
    });
}

/** Each of these writes a schema in another way, and allows the same arguments. */
const RESPELLINGS = [correctToolSchemas, objectToolSchemas, fillArrayItems, plainParameterNames, inlineSchemaRefs];

/** A tool that is named by its name or by its number. Removing it is the last thing to try. */
function toolHunches(seen: Seen, { name, type, path }: ToolSpec, words: string): Hunch[] {
  const fault = `${formatPath(path)} is the tool ${quoted(name)}, which this server does not take as it is`;
  if (type !== 'function' && type !== 'custom')
    return [{ path, fault, repair: [dropHostedTools.rule, { only: [type] }] }];
  const flawOf = (repair: Repair): string | undefined =>
    breachesOf(seen, repair).find((breach) => isUnder(breach.path, path))?.what;
  const renaming: Repair[] = /\bnames\b|reserved/i.test(words) ? [[shortenToolNames.rule, { reserved: [name] }]] : [];
  const exact = [...renaming, ...[...RESPELLINGS, foldSchemaAlternatives].map(({ rule }) => rule)].filter(flawOf);
  const blunt: Repair[] = [simplifyToolSchemas.rule, [dropTools.rule, { names: [name] }]];
  return [
    ...exact.map((repair) => ({ path, fault: `${formatPath(path)} ${flawOf(repair)}`, repair })),
    ...blunt.filter(flawOf).map((repair) => ({ path, fault, repair })),
  ];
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

function hunchesFrom(seen: Seen, { ownWords: allWords, text }: Refusal): Hunch[] {
  // A template that fails quotes its own source, whose names are not the request's.
  const ownWords = allWords.replace(/^.*(\{%|%\}|\{\{).*$/gm, '');
  const { body, prompt, headers } = seen;
  const tokens = complaintOf(ownWords).match(/[\w$-]+/g) ?? [];
  const [said, named] = [new Set(tokens), new Set(tokens.map(squeezed))];
  const mentions = mentionsIn(ownWords, body, text).slice(0, MOST_MENTIONS);
  const pointedAt = (path: JsonPath): boolean =>
    mentions.some((mention) => !mention.isLoose && !mention.isMoved && isUnder(mention.path, path));
  const isNamed = (name: string): boolean =>
    said.has(name) &&
    (/[_-]|[a-z][A-Z]/.test(name) ||
      new RegExp(`["'\`[.]${name}["'\`\\]]|(tool|function|type) ${name}\\b`).test(ownWords));
  const tools = prompt.tools.filter(
    (tool) => pointedAt(tool.path) || isNamed(tool.name) || (tool.type !== 'function' && isNamed(tool.type)),
  );
  const parts = allParts(prompt);
  const pointedTypes = unusualTypes(parts.filter((part) => part.kind !== 'tool_result' && pointedAt(part.path)));
  const types = unusualTypes(parts).filter((type) => isNamed(type) || pointedTypes.includes(type));
  const isOfText =
    refusesList(ownWords) && mentions.every(({ path }) => isEssential(body, path) && path[0] !== 'tools');
  const isOfSchemas = ABOUT_SCHEMAS.test(ownWords) || tokens.some((token) => /^\$|[a-z][A-Z]/.test(token));
  const flags = betaFlags(headers).filter((flag) => said.has(flag));
  const names = optionalHeaders(headers).filter(
    (name) => named.has(squeezed(name)) && (name.includes('-') || /header/i.test(ownWords)),
  );
  const untaken = (what: string, repair: Repair): Hunch => ({ fault: `This server does not take ${what}`, repair });
  return [
    ...types.map((type) => untaken(`blocks of type ${type}`, [unknownPartsToText.rule, { types: [type] }])),
    ...(isOfSchemas ? schemaHunches(prompt.tools, named) : []),
    ...flags.map((flag) => untaken(`the beta flag ${flag}`, [dropRequestFields.rule, { betas: [flag] }])),
    ...[...mentions, ...demandsIn(ownWords, mentions, body)].flatMap((each) =>
      each.lacking ? fillingHunches(each) : fieldHunches(body, each),
    ),
    ...(isOfText ? textListHunches(body) : []),
    ...names.map((name) => untaken(`the header ${name}`, [dropRequestHeaders.rule, { headers: [name] }])),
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
    const [breach] = breachesOf(seen, repair);
    const editsHeaders = step.options?.headers ?? step.options?.betas;
    const place = path ?? breach?.path;
    if (breach || editsHeaders) leads.set(key, { path: place?.length ? place : undefined, fault, step });
  }
  return [...leads.values()];
}
