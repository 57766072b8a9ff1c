import { isAbsolute } from 'node:path';
import type { ActiveRule } from '../../faults/rule';
import { activate, mergeChoices } from '../../faults/rules';
import { UserError } from '../../model/errors';
import { serverOf } from '../../model/server';
import { describeSteps } from '../../model/server-words';
import { destinationNamed, destinationOf, forWhom, type Settings } from '../../model/settings';
import { withoutRule } from '../../servers/edits';
import { countRules, inForce } from '../../servers/layers';
import { findProfile } from '../../servers/profiles';
import type { Previewed, RuleService } from '../../service/rules';
import { loadRules, type RuleBook } from '../../user-rules';
import { ruleFromForm } from '../../user-rules/form-rule';
import { formatRuleSet, parseRuleSet } from '../../user-rules/rule-set';
import type { ServiceContext } from '../context';
import { redactorFor } from '../fixtures/redacted';
import { shareable } from '../servers/server-file';
import { createCatalogue } from './catalogue';
import { importedFrom, planFix, profileToggled, scopeOf, toggled, withRuleSet } from './toggles';
import { type Recaller, WhatIf } from './what-if';

export function createRuleService(context: ServiceContext, recall: Recaller): RuleService {
  const catalogue = createCatalogue(context);
  const whatIf = new WhatIf(context, recall);
  const ruleBook = (): Promise<RuleBook> => loadRules(context.settings());

  async function previewed({ draft, upstream, ...choice }: Previewed): Promise<ActiveRule[]> {
    if (draft) return activate([choice], [ruleFromForm(draft)]);
    const settings = context.settings();
    const scope = scopeOf(upstream, settings);
    const below = inForce(withoutRule(settings, choice.rule, scope), destinationNamed(scope, settings)).rules;
    const inherited = upstream === undefined ? [] : below.filter(({ rule }) => rule === choice.rule);
    const choices = mergeChoices([...inherited, choice]).map((merged) => ({ ...merged, scope: inherited[0]?.scope }));
    return activate(choices, (await ruleBook()).rules);
  }

  const where = (typed?: string | null): string => forWhom(scopeOf(typed, context.settings()), context.settings());

  return {
    listRules: async () => catalogue(await ruleBook()),

    async setRule(toggle) {
      const undo = await context.changeSettings(
        async (settings) => toggled(settings, toggle, (await loadRules(settings)).rules),
        { rules: [{ rule: toggle.rule, upstream: scopeOf(toggle.upstream, context.settings()) }] },
      );
      const options = Object.keys(toggle.options ?? {}).length ? `, with ${JSON.stringify(toggle.options)}` : '';
      return {
        undo,
        said: `\`${toggle.rule}\` is ${toggle.enabled ? 'on' : 'off'} ${where(toggle.upstream)}${options}`,
      };
    },

    async setProfile(toggle) {
      const undo = await context.changeSettings((settings) => profileToggled(settings, toggle), {
        profiles: [{ profile: toggle.profile, upstream: scopeOf(toggle.upstream, context.settings()) }],
      });
      const { title } = findProfile(toggle.profile);
      return { undo, said: `The ${title} profile is ${toggle.enabled ? 'on' : 'off'} ${where(toggle.upstream)}` };
    },

    async toggleWarnings({ toggles }) {
      const [book, now] = [await ruleBook(), context.settings()];
      const next = toggles.reduce(
        (settings, toggle) =>
          'profile' in toggle ? profileToggled(settings, toggle) : toggled(settings, toggle, book.rules),
        now,
      );
      return whatIf.warnings(book, now, next);
    },

    previewRule: async (choice) =>
      whatIf.preview(await previewed(choice), scopeOf(choice.upstream, context.settings())),

    previewDiff: async ({ id, ...choice }) => whatIf.diff(id, await previewed(choice)),

    async fix({ id, finding, lossy = false, everywhere }) {
      const { findings, url, route, api, model, session } = await context.captures.getExchange({ id });
      const chosen = findings.filter((found) => finding === undefined || [finding].flat().includes(found.id));
      if (finding !== undefined && chosen.length === 0)
        throw new UserError(`Exchange ${id} has no finding ${finding}.`);
      // The host in someone else's recording says nothing of where this user's traffic goes.
      const imported = context.kindOfSession(session) === 'import';
      // A route that has gone must not get rules that a later one of its name would find.
      const routed = context.settings().routes.some(({ name }) => name === route) ? route : null;
      const server = imported ? null : { ...destinationOf({ url, route: routed }), api };
      const rules = (!everywhere && server) || { host: null, route: null };
      const plan = (settings: Settings): ReturnType<typeof planFix> =>
        planFix(chosen, settings, { rules, server, model }, lossy);
      const undo = await context.changeSettings((settings) => plan(settings).settings);
      const { enabled, skipped } = plan(context.settings());
      const said = `On ${where(serverOf(rules))}, from the next request: ${describeSteps(enabled)}`;
      return { enabled, skipped, undo, said: enabled.length ? said : 'Nothing was switched on' };
    },

    async setRuleModule({ path, enabled }) {
      if (!isAbsolute(path)) throw new UserError(`Give the module's full path, not ${path}.`);
      let ids: string[] = [];
      await context.changeSettings(async (settings) => {
        const others = settings.ruleModules.filter((known) => known !== path);
        const book = await loadRules(enabled ? { ...settings, ruleModules: [...others, path] } : settings);
        const module = book.modules.find((loaded) => loaded.path === path);
        if (enabled && module?.error) throw new UserError(`${path} did not load. ${module.error}`);
        ids = module?.rules.map(({ id }) => id) ?? [];
        const rules = settings.rules.filter(({ rule }) => enabled || !ids.includes(rule));
        return { ruleModules: enabled ? [...others, path] : others, rules };
      });
      return ids;
    },

    async exportRuleSet() {
      const settings = context.settings();
      return {
        text: formatRuleSet(settings.learned.length ? shareable(settings, redactorFor(context)) : settings),
      };
    },

    async importRuleSet({ text }) {
      const set = parseRuleSet(text);
      const undo = await context.changeSettings((settings) => withRuleSet(settings, set), importedFrom(set));
      return { undo, said: 'Imported the rule set', rules: countRules(set) };
    },
  };
}
