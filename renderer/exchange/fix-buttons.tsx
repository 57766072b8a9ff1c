import { Check, RotateCw, TriangleAlert, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding } from '../../src/model/finding';
import type { ExchangeDetail } from '../../src/service/captures';
import { serverQueryOf } from '../servers/shown';
import { useFixHolds } from '../servers/use-fix-holds';
import { readOnly } from '../state/service';
import { ActionButton } from '../ui/action-button';
import { Badge } from '../ui/badge';
import { fix, fixAndResend } from './fixing';
import { resend } from './resending';

interface FixButtonsProps {
  exchange: ExchangeDetail;
  findings: Finding[];
  /** Only one Fix button on the page stands out. */
  primary: boolean;
  /** Leaves out the resend. */
  brief?: boolean;
}

/** The fixes that this window has seen hold. */
const seenOn = new Set<string>();

export function FixButtons({ exchange, findings, primary, brief }: FixButtonsProps): ReactNode {
  const fixes = findings.flatMap((finding) => finding.fix ?? []);
  const isOn = useFixHolds(serverQueryOf(exchange), fixes);
  const name = `${exchange.id} ${findings.map(({ id }) => id)}`;
  if (isOn) seenOn.add(name);
  if (readOnly || fixes.length === 0) return null;
  const all = findings.length > 1 ? ' all' : '';
  if (isOn) {
    return (
      <span className="row fix-buttons">
        <Badge tone="ok" icon={Check}>
          Fix is on
        </Badge>
        {!brief && (
          <ActionButton icon={RotateCw} action={() => resend(exchange)}>
            Resend
          </ActionButton>
        )}
      </span>
    );
  }
  return (
    <span className="row fix-buttons">
      {isOn === false && seenOn.has(name) && (
        <Badge tone="warning" icon={TriangleAlert} title="A rule or setting that it needs has been changed since">
          Fix no longer holds
        </Badge>
      )}
      <ActionButton variant={primary ? 'primary' : 'default'} icon={Wrench} action={() => fix(exchange, findings)}>
        Fix{all}
        {fixes.some(({ lossy }) => lossy) && ' (lossy)'}
      </ActionButton>
      {!brief && <ActionButton action={() => fixAndResend(exchange, findings)}>Fix{all} and resend</ActionButton>}
    </span>
  );
}
