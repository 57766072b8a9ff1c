import { SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { RuleCatalogue } from '../../src/service/rules';
import type { ServerRule, ServerView } from '../../src/service/servers';
import { announced } from '../servers/changes';
import { service } from '../state/service';
import { ActionButton } from '../ui/action-button';
import { Callout } from '../ui/badge';
import { Button } from '../ui/button';
import { plural } from '../ui/format';
import { EmptyState } from '../ui/states';
import { RuleEntry } from './rule-entry';
import { openRules } from './view';

type Props = { view: ServerView; catalogue: RuleCatalogue };

const stateOf = (view: ServerView, id: string): ServerRule | undefined => view.rules.find(({ rule }) => rule === id);

/** A profile has dozens of rules, of which few ever act. */
const isQuiet = ({ why, hits, problem }: ServerRule): boolean =>
  hits === 0 && !problem && why.every(({ layer }) => layer === 'profile');

/** The rules that some layer names for this server. */
export function ServerRules({ view, catalogue }: Props): ReactNode {
  const [showsQuiet, setShowsQuiet] = useState(false);
  // A row that the user has touched stays, so that switching it off does not take it from under their hand.
  const [touched, setTouched] = useState<string[]>([]);
  const isShown = (id: string): boolean => {
    const state = stateOf(view, id);
    return touched.includes(id) || (state !== undefined && state.why.length > 0 && (showsQuiet || !isQuiet(state)));
  };
  const touch = ({ target }: { target: EventTarget }): void => {
    const id = target instanceof Element ? target.closest('li')?.dataset.rule : undefined;
    if (id && !touched.includes(id)) setTouched([...touched, id]);
  };
  const on = view.rules.filter((rule) => rule.on).length;
  const hidden = view.rules.filter((state) => state.why.length > 0 && !isShown(state.rule)).length;
  const missing = view.rules.filter((state) => state.on && !catalogue.rules.some(({ id }) => id === state.rule));
  return (
    <section aria-label="Rules that are on">
      <h3 className="eyebrow rule-group">{on ? `${plural(on, 'rule')} on` : 'No rule is on'}</h3>
      {missing.map(({ rule, own }) => {
        const reset = (): Promise<unknown> => announced(service.resetRule({ rule, upstream: view.upstream }));
        return (
          <Callout key={rule} tone="warning" actions={own && <ActionButton action={reset}>Remove</ActionButton>}>
            There is no rule <code>{rule}</code>, so it is skipped.
          </Callout>
        );
      })}
      <ul onFocus={touch} onPointerDown={touch}>
        {catalogue.rules.map(
          (rule) =>
            isShown(rule.id) && <RuleEntry key={rule.id} rule={rule} view={view} state={stateOf(view, rule.id)} />,
        )}
      </ul>
      <div className="stack rule-more">
        {on === 0 && <p className="faint">A finding’s Fix button switches on what this server needs.</p>}
        {(hidden > 0 || showsQuiet) && (
          <button type="button" className="link" onClick={() => setShowsQuiet(!showsQuiet)}>
            {showsQuiet
              ? 'Hide the profile’s rules without hits'
              : `Show the profile’s ${plural(hidden, 'rule')} without hits`}
          </button>
        )}
        <Button onClick={() => openRules({ browsing: true })}>Browse all {catalogue.rules.length} rules</Button>
      </div>
    </section>
  );
}

/** Every rule that has these words, with its switch for this server. */
export function Catalogue({ view, catalogue, text }: Props & { text: string }): ReactNode {
  const words = text.toLowerCase().trim().split(/\s+/);
  const rules = catalogue.rules.filter(({ id, title, description, group, safety }) =>
    words.every((word) => [id, title, description, group, safety].join(' ').toLowerCase().includes(word)),
  );
  if (rules.length === 0) return <EmptyState icon={SearchX} title="No rule matches" />;
  return [...new Set(rules.map(({ group }) => group))].map((group) => (
    <div key={group}>
      <h3 className="eyebrow rule-group">{group}</h3>
      <ul>
        {rules.map(
          (rule) =>
            rule.group === group && <RuleEntry key={rule.id} rule={rule} view={view} state={stateOf(view, rule.id)} />,
        )}
      </ul>
    </div>
  ));
}
