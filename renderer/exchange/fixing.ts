import type { Finding, Fix } from '../../src/model/finding';
import { type RuleSetting, upstreamOf } from '../../src/model/settings';
import type { ExchangeSummary } from '../../src/service/captures';
import { acceptsRisks } from '../rules/actions';
import { refresh } from '../state/engine';
import { service } from '../state/service';
import { plural } from '../ui/format';
import { toast } from '../ui/toast';
import { resend } from './resending';

/** The findings that one Fix acts on. Remarks on legal traffic count only when there is nothing graver. */
export function fixable(findings: Finding[]): Finding[] {
  const all = findings.filter((finding) => finding.fix?.length);
  const problems = all.filter(({ severity }) => severity !== 'info');
  return problems.length > 0 ? problems : all;
}

export const isLossy = (fixes: Fix[] | null): boolean => fixes?.some(({ lossy }) => lossy) ?? false;

/** Switches on the rules that these findings name, for this exchange's server. False when the user backs out. */
export async function fix(exchange: ExchangeSummary, findings: Finding[]): Promise<boolean> {
  const upstream = upstreamOf(exchange.url);
  const fixes = findings.flatMap((finding) => finding.fix ?? []);
  const toggles = fixes.map(({ rule, options }) => ({ rule, options, upstream, enabled: true }));
  const lossy = fixes.filter((each) => each.lossy).map(({ rule }) => rule);
  if (!(await acceptsRisks(toggles, lossy))) return false;
  const enabled: RuleSetting[] = [];
  for (const finding of new Set(findings.map(({ id }) => id)))
    enabled.push(...(await service.fix({ id: exchange.id, finding, lossy: true })).enabled);
  await refresh.rules();
  const where = enabled.some((setting) => setting.upstream) ? upstream : 'every server';
  toast(`${plural(new Set(enabled.map(({ rule }) => rule)).size, 'rule')} on for ${where}, from the next request`);
  return true;
}

export async function fixAndResend(exchange: ExchangeSummary, findings: Finding[]): Promise<void> {
  if (await fix(exchange, findings)) await resend(exchange);
}
