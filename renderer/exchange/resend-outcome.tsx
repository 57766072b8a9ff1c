import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ExchangeSummary } from '../../src/service/captures';
import { selectExchange } from '../state/selection';
import { service } from '../state/service';
import { Sentence } from '../ui/sentence';
import { useQuery } from '../ui/use-query';
import { FindingCounts, StatusBadge } from './marks';

function Outcome({ title, exchange }: { title: ReactNode; exchange: ExchangeSummary }): ReactNode {
  const problem = exchange.findings.find(({ severity }) => severity !== 'info')?.message ?? exchange.error?.message;
  return (
    <div className="outcome">
      <div className="row">
        <StatusBadge exchange={exchange} />
        {title}
        <FindingCounts findings={exchange.findings} />
      </div>
      <p className="soft" title={problem}>
        <Sentence text={problem ?? (exchange.outcome === 'open' ? 'Under way' : 'No problem found')} />
      </p>
    </div>
  );
}

/** How a request fared the first time, beside how it fared when it was sent again. */
export function ResendOutcome({ earlier, exchange }: { earlier: number; exchange: ExchangeSummary }): ReactNode {
  const { data: original } = useQuery(() => service.getExchange({ id: earlier }), [earlier]);
  if (!original) return null;
  const link = (
    <button type="button" className="link" onClick={() => selectExchange(earlier)}>
      Before, #{earlier}
    </button>
  );
  return (
    <section className="resend-outcome" aria-label="Before and after the resend">
      <Outcome title={link} exchange={original} />
      <ArrowRight className="faint" />
      <Outcome title={<strong>Resent</strong>} exchange={exchange} />
    </section>
  );
}
