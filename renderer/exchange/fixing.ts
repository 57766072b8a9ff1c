import type { Finding } from '../../src/model/finding';
import type { ExchangeSummary } from '../../src/service/captures';
import { acceptsFix } from '../rules/actions';
import { announced } from '../servers/changes';
import { serverQueryOf } from '../servers/shown';
import { service } from '../state/service';
import { resend } from './resending';

/** The findings that one Fix acts on. Remarks on legal traffic count only when there is nothing graver. */
export function fixable(findings: Finding[]): Finding[] {
  const all = findings.filter((finding) => finding.fix?.length);
  const problems = all.filter(({ severity }) => severity !== 'info');
  return problems.length > 0 ? problems : all;
}

/** Makes the changes that these findings name, for this exchange's server. False when the user backs out. */
export async function fix(exchange: ExchangeSummary, findings: Finding[]): Promise<boolean> {
  const steps = findings.flatMap((finding) => finding.fix ?? []);
  if (!(await acceptsFix(steps, serverQueryOf(exchange).upstream))) return false;
  await announced(service.fix({ id: exchange.id, finding: findings.map(({ id }) => id), lossy: true }));
  return true;
}

export async function fixAndResend(exchange: ExchangeSummary, findings: Finding[]): Promise<void> {
  if (await fix(exchange, findings)) await resend(exchange);
}
