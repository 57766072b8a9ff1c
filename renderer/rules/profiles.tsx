import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ProfileInfo, RuleCatalogue } from '../../src/service/rules';
import { ActionButton } from '../ui/action-button';
import { Badge } from '../ui/badge';
import { IconButton } from '../ui/button';
import { plural } from '../ui/format';
import { Sentence } from '../ui/sentence';
import { toggleProfile } from './actions';
import { Entry } from './entry';
import { isOnIn } from './in-force';
import { RuleLink } from './rule-link';
import { ScopeSelect } from './scope';

export function Profiles({ profiles, catalogue }: { profiles: ProfileInfo[]; catalogue: RuleCatalogue }): ReactNode {
  const [upstream, setUpstream] = useState<string | null>(null);
  return (
    <>
      <div className="stack profile-scope">
        <p className="faint">A profile switches on the rules that one kind of server needs.</p>
        <ScopeSelect upstream={upstream} onChange={setUpstream} />
      </div>
      <ul>
        {profiles.map((profile) => {
          const { id, title, rules, verified } = profile;
          const lossy = rules.filter((rule) => rule.lossy).length;
          const marks = (
            <>
              {plural(rules.length, 'rule')}
              {lossy > 0 && <Badge tone="warning">{lossy} lossy</Badge>}
              {verified && (
                <Badge tone="ok" title="It was run against the real server">
                  tested
                </Badge>
              )}
            </>
          );
          const on = rules.length > 0 && rules.every((rule) => isOnIn(catalogue.rules, rule, [upstream]));
          return (
            <Entry
              key={id}
              id={id}
              title={title}
              marks={marks}
              on={on}
              onToggle={(next) => toggleProfile(profile, next, upstream)}
            >
              <div>
                {rules.map((rule) => (
                  <RuleLink key={rule.rule} id={rule.rule} lossy={rule.lossy} />
                ))}
              </div>
            </Entry>
          );
        })}
      </ul>
    </>
  );
}

/** Profiles that fit the servers seen so far. */
export function Suggestions({ catalogue: { suggestions, profiles } }: { catalogue: RuleCatalogue }): ReactNode {
  const [dismissed, setDismissed] = useState<string[]>([]);
  const suggestion = suggestions.findLast(({ upstream }) => !dismissed.includes(upstream));
  const profile = profiles.find(({ id }) => id === suggestion?.profile);
  if (!suggestion || !profile) return null;
  const { upstream, reason } = suggestion;
  return (
    <section className="suggestion stack" aria-label="Suggested profile">
      <p>
        <strong>
          {upstream} looks like {profile.title}:
        </strong>{' '}
        <span className="soft">
          <Sentence text={`${reason}.`} />
        </span>
      </p>
      <div className="row">
        <ActionButton variant="primary" action={() => toggleProfile(profile, true, upstream)}>
          Use its {plural(profile.rules.length, 'rule')}
        </ActionButton>
        <span className="grow" />
        <IconButton icon={X} label="Dismiss the suggestion" onClick={() => setDismissed([...dismissed, upstream])} />
      </div>
    </section>
  );
}
