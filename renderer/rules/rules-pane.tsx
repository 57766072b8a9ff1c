import './rules.css';
import { SearchX, ToggleLeft, X } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import type { RuleCatalogue } from '../../src/service/rules';
import { CommandButton } from '../commands/command-button';
import { useCommands } from '../commands/context';
import { refresh, useEngine } from '../state/engine';
import { showRules, useLayout } from '../state/layout';
import { Callout } from '../ui/badge';
import { IconButton } from '../ui/button';
import { SearchInput, Segmented } from '../ui/fields';
import { EmptyState, Loaded } from '../ui/states';
import { Profiles, Suggestions } from './profiles';
import { RuleEntry } from './rule-entry';
import { useRulesView } from './view';

function Catalogue({ catalogue }: { catalogue: RuleCatalogue }): ReactNode {
  const { shown, text } = useRulesView();
  const words = text.toLowerCase().split(/\s+/);
  const matches = (...texts: string[]): boolean => words.every((word) => texts.join(' ').toLowerCase().includes(word));
  const nothing = <EmptyState icon={SearchX} title="Nothing matches" />;

  if (shown === 'profiles') {
    const profiles = catalogue.profiles.filter(({ id, title }) => matches(id, title));
    return profiles.length > 0 ? <Profiles profiles={profiles} catalogue={catalogue} /> : nothing;
  }
  const rules = catalogue.rules.filter(
    (rule) =>
      (shown === 'all' || rule.enabled) && matches(rule.id, rule.title, rule.description, rule.group, rule.safety),
  );
  if (rules.length === 0)
    return text ? (
      nothing
    ) : (
      <EmptyState icon={ToggleLeft} title="No rule is on">
        Traffic passes through byte for byte.
      </EmptyState>
    );
  return [...new Set(rules.map(({ group }) => group))].map((group) => (
    <div key={group}>
      <h3 className="eyebrow rule-group">{group}</h3>
      <ul>{rules.map((rule) => rule.group === group && <RuleEntry key={rule.id} rule={rule} />)}</ul>
    </div>
  ));
}

function leaveSearch(event: KeyboardEvent<HTMLInputElement>): void {
  if (event.key === 'Escape') event.currentTarget.blur();
}

export function RulesPane(): ReactNode {
  const catalogue = useEngine((engine) => engine.rules);
  const error = useEngine(({ errors }) => errors.rules);
  const isDrawer = useLayout(({ narrow }) => narrow);
  const { shown, text } = useRulesView();
  const on = catalogue?.rules.filter(({ enabled }) => enabled).length ?? 0;
  const views = [
    { value: 'all', label: 'All' },
    { value: 'on', label: on ? `On ${on}` : 'On' },
    { value: 'profiles', label: 'Profiles' },
  ] as const;
  return (
    <>
      <div className="toolbar rules-toolbar">
        <h2 className="grow">Rules</h2>
        <Segmented
          label="Show"
          value={shown}
          options={views}
          onChange={(value) => useRulesView.setState({ shown: value })}
        />
        {isDrawer && <IconButton icon={X} label="Close the rules" onClick={() => showRules(false)} />}
      </div>
      <div className="row rule-search">
        <SearchInput
          id="rule-search"
          label={shown === 'profiles' ? 'Search profiles' : 'Search rules'}
          value={text}
          onKeyDown={leaveSearch}
          onChange={(value) => useRulesView.setState({ text: value })}
        />
        {useCommands('rules').map((command) => (
          <CommandButton key={command.id} command={command} />
        ))}
      </div>
      <div className="scroll rule-list">
        <Loaded query={{ data: catalogue ?? undefined, error: error ?? null, reload: refresh.rules }}>
          {(loaded) => (
            <>
              {loaded.modules.map(
                ({ path, error: failure }) =>
                  failure && (
                    <Callout key={path} tone="error">
                      <code>{path}</code>: {failure}
                    </Callout>
                  ),
              )}
              {!text && <Suggestions catalogue={loaded} />}
              <Catalogue catalogue={loaded} />
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}
