import { Check, Crosshair, RotateCw, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding, Place } from '../../src/model/finding';
import { formatPath } from '../../src/model/json';
import type { ExchangeDetail } from '../../src/service/captures';
import { isInForce } from '../rules/in-force';
import { RuleLink } from '../rules/rule-link';
import { useEngine } from '../state/engine';
import { revealPlace } from '../state/selection';
import { readOnly } from '../state/service';
import { ActionButton } from '../ui/action-button';
import { Badge, Callout, TONE_ICONS } from '../ui/badge';
import { Disclosure } from '../ui/disclosure';
import { plural } from '../ui/format';
import { Sentence } from '../ui/sentence';
import { fix, fixAndResend, fixable, isLossy, resend } from './fixing';
import { ENDINGS } from './marks';
import { ResendOutcome } from './resend-outcome';
import type { TabProps } from './tab';

const placeName = (place: Place): string =>
  place.leg === 'request' ? formatPath(place.path) : `event ${place.frame + 1}`;

interface FixButtonsProps {
  exchange: ExchangeDetail;
  findings: Finding[];
  /** Only one Fix button on the page stands out. */
  primary: boolean;
}

function FixButtons({ exchange, findings, primary }: FixButtonsProps): ReactNode {
  const fixes = findings.flatMap((finding) => finding.fix ?? []);
  const isOn = useEngine(({ rules }) => fixes.every((each) => isInForce(rules?.rules ?? [], each, exchange)));
  if (readOnly || fixes.length === 0) return null;
  const all = findings.length > 1 ? ' all' : '';
  if (isOn) {
    return (
      <span className="row fix-buttons">
        <Badge tone="ok" icon={Check}>
          Fix is on
        </Badge>
        <ActionButton icon={RotateCw} action={() => resend(exchange)}>
          Resend
        </ActionButton>
      </span>
    );
  }
  return (
    <span className="row fix-buttons">
      <ActionButton variant={primary ? 'primary' : 'default'} icon={Wrench} action={() => fix(exchange, findings)}>
        Fix{all}
        {isLossy(fixes) && ' (lossy)'}
      </ActionButton>
      <ActionButton action={() => fixAndResend(exchange, findings)}>Fix{all} and resend</ActionButton>
    </span>
  );
}

function FindingRow({
  exchange,
  finding,
  primary,
}: Omit<FixButtonsProps, 'findings'> & { finding: Finding }): ReactNode {
  const { id, severity, message, affects, place } = finding;
  const Icon = TONE_ICONS[severity];
  return (
    <li className="finding" data-tone={severity}>
      <Icon role="img" aria-label={severity} />
      <p title={id}>
        <Sentence text={message} />{' '}
        {affects && (
          <span className="soft">
            Affects: <Sentence text={affects} />
          </span>
        )}
      </p>
      <div className="row wrap finding-foot">
        <span className="row wrap grow">
          {place && (
            <button type="button" className="row link mono" title="Go to this place" onClick={() => revealPlace(place)}>
              <Crosshair />
              <span className="truncate">{placeName(place)}</span>
            </button>
          )}
          {finding.fix?.map(({ rule, lossy }, at) => (
            <RuleLink key={at} id={rule} lossy={lossy} />
          ))}
        </span>
        <FixButtons exchange={exchange} findings={[finding]} primary={primary} />
      </div>
    </li>
  );
}

/** Everything that the user should know before reading the exchange. */
export function Findings({ exchange }: TabProps): ReactNode {
  const { findings, notes, error, outcome, resendOf } = exchange;
  const [errors = [], warnings = [], remarks = []] = ['error', 'warning', 'info'].map((wanted) =>
    findings.filter(({ severity }) => severity === wanted),
  );
  const problems = [...errors, ...warnings];
  const repairable = fixable(problems);
  const list = (shown: Finding[]): ReactNode => (
    <ul>
      {shown.map((finding, at) => (
        <FindingRow
          key={at}
          exchange={exchange}
          finding={finding}
          primary={repairable.length === 1 && repairable[0] === finding}
        />
      ))}
    </ul>
  );
  const ending = ENDINGS[outcome];
  return (
    <section className="findings" aria-label="Findings">
      {resendOf !== null && <ResendOutcome earlier={resendOf} exchange={exchange} />}
      {repairable.length > 1 && (
        <div className="row">
          <strong className="grow">{plural(problems.length, 'problem')}</strong>
          <FixButtons exchange={exchange} findings={repairable} primary />
        </div>
      )}
      {problems.length > 0 && list(problems)}
      {error && errors.length === 0 && <Callout tone="error">{error.message.slice(0, 600)}</Callout>}
      {ending && !error && problems.length === 0 && (
        <Callout tone="warning">
          {ending.sentence} {exchange.failure}
        </Callout>
      )}
      {notes.map(({ kind, message }, at) => (
        <Callout key={at} tone={kind === 'rule-failed' ? 'warning' : 'neutral'}>
          {message}
        </Callout>
      ))}
      {remarks.length > 0 && (
        <Disclosure
          className="remarks"
          summary={
            <span className="truncate soft">
              <strong>{plural(remarks.length, 'remark')}</strong> · <Sentence text={remarks[0]?.message ?? ''} />
            </span>
          }
        >
          {list(remarks)}
        </Disclosure>
      )}
    </section>
  );
}
