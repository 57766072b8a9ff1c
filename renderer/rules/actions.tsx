import type { Fix } from '../../src/model/finding';
import { isServerFix } from '../../src/model/server-fix';
import type { ProfileToggle, RuleToggle } from '../../src/service/rules';
import { announced } from '../servers/changes';
import { useEngine } from '../state/engine';
import { service } from '../state/service';
import { Callout } from '../ui/badge';
import { confirm } from '../ui/dialog';
import { Sentence } from '../ui/sentence';

function describeLoss(id: string): string {
  const description = useEngine.getState().rules?.rules.find((rule) => rule.id === id)?.description ?? '';
  return `\`${id}\` is lossy. ${description}`;
}

/** Asks first when these toggles would disturb a conversation under way, or bring in the `lossy` rules. */
async function acceptsRisks(toggles: (RuleToggle | ProfileToggle)[], lossy: string[] = []): Promise<boolean> {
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

/** The same question, for the steps of a fix. A change to the server's settings is no rule, and needs none. */
export function acceptsFix(steps: Fix[], upstream: string | null): Promise<boolean> {
  const rules = steps.filter((step) => !isServerFix(step));
  const toggles = rules.map(({ rule, options }) => ({ rule, options, upstream, enabled: true }));
  const lossy = rules.filter((each) => each.lossy).map(({ rule }) => rule);
  return acceptsRisks(toggles, lossy);
}

/** False when the user backs out. */
export async function toggleRule(toggle: RuleToggle): Promise<boolean> {
  if (!(await acceptsRisks([toggle]))) return false;
  await announced(service.setRule(toggle));
  return true;
}

export async function toggleProfile(profile: string, enabled: boolean, upstream: string | null): Promise<void> {
  const rules = useEngine.getState().rules?.profiles.find(({ id }) => id === profile)?.rules ?? [];
  const lossy = rules.filter((each) => enabled && each.lossy).map(({ rule }) => rule);
  const toggle = { profile, enabled, upstream };
  if (await acceptsRisks([toggle], lossy)) await announced(service.setProfile(toggle));
}
