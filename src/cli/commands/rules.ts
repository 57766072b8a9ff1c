import { dirname, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../../model/errors';
import { escapeControls } from '../../model/escape-controls';
import { asObject, asString, type JsonObject } from '../../model/json';
import { unknownName } from '../../model/suggest';
import type { RuleCatalogue, RuleInfo, RuleToggle } from '../../service/rules';
import { writeUserFile } from '../../store/user-file';
import { type CommonOptions, jsonObject, subcommand, withService } from '../command';
import { note, oneLine, paint, plural, print, printJson, printTable } from '../output';
import { describeChoice, describeFix } from '../render';

type ToggleOptions = CommonOptions & { options?: JsonObject; upstream?: string };

const UPSTREAM = ['--upstream <route or host:port>', 'for one server only'] as const;
const OPTIONS = ['--options <json>', "the rule's options", jsonObject] as const;

function printCatalogue({ rules, suggestions, modules }: RuleCatalogue): void {
  const rows = rules.map(({ id, settings, safety, hits, title }) => [
    escapeControls(id),
    settings.map(({ upstream }) => escapeControls(upstream ?? 'on')).join(', '),
    safety,
    hits ? String(hits) : '',
    oneLine(title, 70),
  ]);
  printTable([['RULE', 'ON', 'SAFETY', 'HITS', 'WHAT IT DOES'], ...rows]);
  for (const { profile, upstream, reason } of suggestions)
    note(escapeControls(`Suggested: midstream rules profile ${profile} --upstream ${upstream} (${reason})`));
  for (const { path, error } of modules) if (error) note(escapeControls(`${path} did not load: ${error}`));
}

function printRule({ id, title, description, safety, apis, settings, optionsSchema }: RuleInfo): void {
  print(paint('bold', escapeControls(`${id}: ${title}`)));
  print(paint('dim', [safety, ...apis].join(' · ')));
  print(escapeControls(description));
  for (const [name, property] of Object.entries(asObject(optionsSchema.properties))) {
    const { description: meaning, default: fallback, enum: values } = asObject(property);
    const facts = [
      asString(meaning),
      Array.isArray(values) && `One of ${values.join(', ')}.`,
      fallback !== undefined && `Default: ${JSON.stringify(fallback)}`,
    ];
    print(`  ${paint('bold', escapeControls(name))}  ${escapeControls(facts.filter(Boolean).join(' '))}`);
  }
  for (const setting of settings)
    print(`On${setting.upstream ? ` for ${escapeControls(setting.upstream)}` : ''}: ${describeChoice(setting)}`);
}

function ruleJson(rule: RuleInfo): object {
  const settings = rule.settings.map((setting) => ({ ...setting, options: setting.options ?? {} }));
  return { ...rule, settings, options: settings[0]?.options ?? {} };
}

function toggle(change: RuleToggle, options: CommonOptions): Promise<void> {
  return withService(options, async (service) => {
    const warnings = await service.toggleWarnings({ toggles: [change] });
    await service.setRule(change);
    for (const warning of warnings) note(`Warning: ${escapeControls(warning)}`);
    const where = change.upstream && change.upstream !== 'everywhere' ? ` for ${change.upstream}` : '';
    if (options.json) printJson({ id: change.rule, ...change });
    else print(`${change.enabled ? 'On' : 'Off'}${where}: ${describeChoice(change)}`);
  });
}

function registerToggles(rules: Command): void {
  subcommand(rules, 'enable <id>', 'switch a rule on')
    .option(...OPTIONS)
    .option(...UPSTREAM)
    .action((rule: string, { options, upstream, ...common }: ToggleOptions) =>
      toggle({ rule, enabled: true, options, upstream }, common),
    );
  subcommand(rules, 'disable <id>', 'switch a rule off')
    .option(...UPSTREAM)
    .action((rule: string, { upstream, ...common }: ToggleOptions) =>
      toggle({ rule, enabled: false, upstream }, common),
    );
  subcommand(rules, 'profile <name>', 'switch on the rules for one kind of server')
    .option(...UPSTREAM)
    .option('--off', 'switch them off instead')
    .action((profile: string, { upstream, off, ...common }: ToggleOptions & { off?: boolean }) =>
      withService(common, async (service) => {
        await service.setProfile({ profile, enabled: !off, upstream });
        for (const rule of (await service.listRules()).profiles.find(({ id }) => id === profile)?.rules ?? []) {
          if (common.json) printJson({ id: rule.rule, ...rule, enabled: !off });
          else print(`${off ? 'Off' : 'On'}: ${describeFix(rule)}`);
        }
      }),
    );
  subcommand(rules, 'preview <id>', 'list the recent exchanges that a rule would change')
    .option(...OPTIONS)
    .option(...UPSTREAM)
    .action((rule: string, { options, upstream, ...common }: ToggleOptions) =>
      withService(common, async (service) => {
        const { examined, changed } = await service.previewRule({ rule, options, upstream });
        for (const { id, changes } of changed) {
          if (common.json) printJson({ id, changes });
          else
            print(
              escapeControls(`#${id} ${changes.map(({ leg, places }) => `${leg}: ${places.join(', ')}`).join('; ')}`),
            );
        }
        note(`${rule} would change ${changed.length} of the last ${plural(examined, 'exchange')}.`);
      }),
    );
}

function registerFiles(rules: Command): void {
  subcommand(rules, 'module <file>', 'load your own JavaScript rules, and reload them on save')
    .option('--off', 'stop loading it')
    .action((file: string, { off, ...common }: CommonOptions & { off?: boolean }) =>
      withService(common, async (service) => {
        const ids = await service.setRuleModule({ path: resolve(file), enabled: !off });
        if (common.json) printJson({ path: resolve(file), rules: ids });
        else
          print(
            off ? `Removed ${file}.` : `Loaded ${ids.join(', ')}. Switch one on with \`midstream rules enable ID\`.`,
          );
      }),
    );
  subcommand(rules, 'export <file>', 'save the rules that are on, and your own, as a rule set').action(
    (file: string, common: CommonOptions) =>
      withService(common, async (service) => {
        const { formatRuleSet, parseRuleSet } = await import('../../user-rules/rule-set');
        const { countRules } = await import('../../servers/layers');
        const set = parseRuleSet((await service.exportRuleSet()).text);
        const ruleModules = set.ruleModules.map((module) =>
          relative(dirname(resolve(file)), module).replaceAll('\\', '/'),
        );
        await writeUserFile(file, formatRuleSet({ ...set, ruleModules }));
        if (common.json) printJson({ path: resolve(file), rules: countRules(set) });
        else print(`Saved ${plural(countRules(set), 'rule')}. Load them with \`midstream serve --rules ${file}\`.`);
      }),
  );
}

export function register(program: Command): void {
  const rules = subcommand(program, 'rules', 'list rules, or switch them on and off', [
    'midstream rules show split-think-tags',
    'midstream rules enable split-think-tags',
    `midstream rules enable rename-reply-reasoning --options '{"to":"reasoning"}'`,
    'midstream rules profile llama.cpp --upstream 127.0.0.1:8080',
  ]);
  const list = subcommand(rules, 'list', 'list rules (the default)').action((options: CommonOptions) =>
    withService(options, async (service) => {
      const catalogue = await service.listRules();
      if (!options.json) printCatalogue(catalogue);
      else for (const rule of catalogue.rules) printJson(ruleJson(rule));
    }),
  );
  subcommand(rules, 'show <id>', 'print what a rule does, and its options').action(
    (id: string, options: CommonOptions) =>
      withService(options, async (service) => {
        const known = (await service.listRules()).rules;
        const rule = known.find((each) => each.id === id);
        const ids = known.map((each) => each.id);
        if (!rule) throw new UsageError(unknownName('rule', id, ids, '`midstream rules` lists them.'));
        if (options.json) printJson(ruleJson(rule));
        else printRule(rule);
      }),
  );
  registerToggles(rules);
  registerFiles(rules);
  rules.allowExcessArguments().action(async () => {
    const [typed] = rules.args;
    const names = rules.commands.map((command) => command.name());
    if (typed) rules.error(`error: ${unknownName('rules command', typed, names, `There are ${names.join(', ')}.`)}`);
    await list.parseAsync([], { from: 'user' });
  });
}
