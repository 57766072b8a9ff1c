// A server file is a rule set that holds the layers of one server.
import { mergeChoices } from '../../faults/rules';
import { UserError } from '../../model/errors';
import { movedServer, sameServer } from '../../model/server';
import { destinationNamed, type Settings } from '../../model/settings';
import type { Redactor } from '../../redaction/redactor';
import { scopesOf } from '../../servers/edits';
import type { RuleSet } from '../../user-rules/rule-set';
import { newLessonId } from '../settings/learn';

/** A refusal may quote a prompt or a key, and its exchange's number means nothing elsewhere. */
export function shareable<Set extends RuleSet>(set: Set, redactor: Redactor): Set {
  const learned = set.learned.map(({ refusal, ...lesson }) => ({
    ...lesson,
    refusal: { ...refusal, exchange: null, words: redactor.text(refusal.words) },
  }));
  return { ...set, learned };
}

/** A route's file also has what the route gets from its host. */
export function serverFile(settings: Settings, upstream: string): RuleSet {
  const { host, route } = destinationNamed(upstream, settings);
  const of = <Item extends { upstream: string | null }>(items: Item[]): Item[] =>
    [host, route]
      .flatMap((scope) => items.filter((item) => scope !== null && sameServer(item.upstream, scope)))
      .map((item) => ({ ...item, upstream }));
  const [rules, learned] = [of(settings.rules.filter(({ dormant }) => !dormant)), of(settings.learned)];
  const used = [...rules, ...learned.flatMap((lesson) => lesson.rules)].map(({ rule }) => rule);
  return {
    servers: of(settings.servers),
    profiles: of(settings.profiles),
    learned,
    rules: joinedRules(rules),
    formRules: settings.formRules.filter(({ id }) => used.includes(id)),
    ruleModules: [],
  };
}

/** One entry a rule, where a route and its host both have one. The route's comes later. */
function joinedRules(rules: RuleSet['rules']): RuleSet['rules'] {
  return [...new Map(rules.map((setting) => [setting.rule, setting])).values()].map((last) => {
    if (last.inherit === false) return last;
    const on = rules.filter((setting) => setting === last || (setting.rule === last.rule && setting.enabled !== false));
    return { ...last, ...mergeChoices(on)[0] };
  });
}

/** The one server that a file is about. */
export function serverIn(set: RuleSet): string {
  const [first, second] = scopesOf(set).filter((scope) => scope !== null);
  const everywhere = [...set.servers, ...set.profiles, ...set.rules].some(({ upstream }) => upstream === null);
  if (first && !second && !everywhere) return first;
  throw new UserError(
    first || everywhere
      ? 'This rule set is not about one server. Load it with --rules, or under Your rules in the window.'
      : 'This file has no settings in it.',
  );
}

/** The same file may be imported for several servers, so each copy of a lesson gets an id of its own. */
export function forServer(set: RuleSet, upstream: string): RuleSet {
  const moved = movedServer(set, serverIn(set), upstream);
  return { ...moved, learned: moved.learned.map((lesson) => ({ ...lesson, id: newLessonId() })) };
}
