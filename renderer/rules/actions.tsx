import type { ProfileInfo, RuleToggle } from '../../src/service/rules';
import { refresh, useEngine } from '../state/engine';
import { service } from '../state/service';
import { Callout } from '../ui/badge';
import { confirm } from '../ui/dialog';
import { Sentence } from '../ui/sentence';

function describeLoss(id: string): string {
  const description = useEngine.getState().rules?.rules.find((rule) => rule.id === id)?.description ?? '';
  return `\`${id}\` is lossy. ${description}`;
}

/** Asks first when these toggles would disturb a conversation under way, or bring in the `lossy` rules. */
export async function acceptsRisks(toggles: RuleToggle[], lossy: string[] = []): Promise<boolean> {
  const warnings = await service.toggleWarnings({ toggles });
  const risks = [...warnings, ...[...new Set(lossy)].map(describeLoss)];
  if (risks.length === 0) return true;
  return confirm({
    title: warnings.length > 0 ? 'A conversation is under way' : 'This loses information',
    body: risks.map((risk) => (
      <Callout key={risk} tone="warning">
        <Sentence text={risk} />
      </Callout>
    )),
    action: toggles.some(({ enabled }) => enabled) ? 'Switch on' : 'Switch off',
  });
}

export async function toggleRule(toggle: RuleToggle): Promise<void> {
  if (!(await acceptsRisks([toggle]))) return;
  await service.setRule(toggle);
  await refresh.rules();
}

export async function toggleProfile(
  { id, rules }: ProfileInfo,
  enabled: boolean,
  upstream: string | null,
): Promise<void> {
  const toggles = rules.map(({ rule, options }) => ({ rule, options, enabled, upstream }));
  const lossy = rules.filter((each) => enabled && each.lossy).map(({ rule }) => rule);
  if (!(await acceptsRisks(toggles, lossy))) return;
  await service.setProfile({ profile: id, enabled, upstream });
  await refresh.rules();
}
