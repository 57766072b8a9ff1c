// Asks rules what they would change in a recorded request. That is how a check and its rule share one search.
import { isDeepStrictEqual } from 'node:util';
import type { Subject } from '../../model/decoded';
import type { RuleChoice } from '../../model/finding';
import { formatPath, type JsonObject, type JsonPath } from '../../model/json';
import type { Prompt } from '../../model/prompt';
import { resolvePath } from '../refusals';
import type { Breach, Rule, RuleRequest } from '../rule';

/** The request as the server received it. */
export interface Seen extends RuleRequest {
  prompt: Prompt;
  subject: Subject;
  /** The server's error when it has this fault's wording, and otherwise empty. */
  said: string;
}

export interface Found {
  message: string;
  path?: JsonPath;
  fix?: RuleChoice[];
  /** The server took the request, and something was lost. */
  lost?: boolean;
}

/** A rule, alone or with the options that differ from its defaults. */
export type Repair = Rule | [rule: Rule, options: JsonObject];

export function choiceOf(repair: Repair): RuleChoice {
  const [{ id }, options = {}] = Array.isArray(repair) ? repair : [repair];
  return Object.keys(options).length ? { rule: id, options } : { rule: id };
}

/** Many checks ask on every exchange, and parsing is slow. */
const defaults = new WeakMap<Rule, JsonObject>();

function optionsOf(rule: Rule, chosen: JsonObject): JsonObject {
  if (Object.keys(chosen).length > 0) return rule.options?.parse(chosen) ?? {};
  const options = defaults.get(rule) ?? rule.options?.parse({}) ?? {};
  defaults.set(rule, options);
  return options;
}

/** The places in this request that a rule would change. */
export function breachesOf(seen: Seen, repair: Repair): Breach[] {
  const [rule, chosen = {}] = Array.isArray(repair) ? repair : [repair];
  if (!rule.apis.includes(seen.api) || !rule.apis.includes(seen.subject.api)) return [];
  const options = optionsOf(rule, chosen);
  if (rule.constraint) return rule.constraint.find(seen.prompt, { ...seen, options });
  const edits = rule.request?.(seen, options) ?? [];
  const what = rule.what ?? `is what ${rule.id} repairs`;
  return (Array.isArray(edits) ? edits : edits.body).map(({ path }) => ({ path: resolvePath(seen.body, path), what }));
}

/** The repairs that would change this request. */
export const needed = (seen: Seen, ...repairs: Repair[]): RuleChoice[] =>
  repairs.filter((repair) => breachesOf(seen, repair).length > 0).map(choiceOf);

/** How many more there are of what a message names. */
export const andMore = (all: unknown[]): string => (all.length > 1 ? ` (and ${all.length - 1} more)` : '');

export interface Verdict {
  /** Ends the message, after a comma: `and this server takes only one`. */
  because?: string;
  /** What goes ahead of the repairs in the fix, whether or not this request shows a need for it. */
  ahead?: RuleChoice[];
  /** What else such a server tends to insist on. Each joins the fix if this request needs it. */
  alongside?: Repair[];
}

/** Names the first place that one of the repairs would change. Those that have work to do are the fix. */
export function blame(seen: Seen, repairs: Repair[], verdict: Verdict = {}): Found | null {
  const { because, ahead = [], alongside = [] } = verdict;
  const breaches = repairs.map((repair) => breachesOf(seen, repair));
  const [first] = breaches.flat();
  if (!first) return null;
  const places = [...new Set(breaches.flat().map(({ path }) => formatPath(path)))];
  const working = repairs.filter((_, at) => breaches[at]?.length).map(choiceOf);
  const isNew = (choice: RuleChoice): boolean => !ahead.some((each) => isDeepStrictEqual(each, choice));
  return {
    path: first.path,
    message: `${places[0]} ${first.what}${andMore(places)}${because ? `, ${because}` : ''}.`,
    fix: [...ahead, ...working.filter(isNew), ...needed(seen, ...alongside)],
  };
}
