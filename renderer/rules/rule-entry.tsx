import { Eye, TriangleAlert } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useState } from 'react';
import type { JsonObject } from '../../src/model/json';
import type { RuleInfo } from '../../src/service/rules';
import { API_TITLES } from '../exchange/marks';
import { setFilter } from '../state/list';
import { Badge, Callout } from '../ui/badge';
import { Button } from '../ui/button';
import { openDialog } from '../ui/dialog';
import { formatCompact, plural } from '../ui/format';
import { Sentence } from '../ui/sentence';
import { attempt } from '../ui/toast';
import { toggleRule } from './actions';
import { Entry } from './entry';
import { OptionsForm } from './options-form';
import { PreviewDialog } from './preview-dialog';
import { LossyBadge } from './rule-link';
import { ScopeSelect } from './scope';

/** The options of a rule in one place, and the buttons that put them to work there. */
function PlaceForm({
  rule,
  upstream,
  saved,
}: {
  rule: RuleInfo;
  upstream: string | null;
  saved: JsonObject | null;
}): ReactNode {
  const [options, setOptions] = useState(saved ?? {});
  const isSaved = JSON.stringify(options) === JSON.stringify(saved);
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    void attempt(() =>
      toggleRule({ rule: rule.id, upstream, ...(isSaved ? { enabled: false } : { enabled: true, options }) }),
    );
  };
  return (
    <form className="stack" onSubmit={submit}>
      <OptionsForm schema={rule.optionsSchema} options={options} onChange={setOptions} />
      <div className="row wrap option-buttons">
        <Button type="submit" variant={isSaved ? 'default' : 'primary'}>
          {isSaved ? 'Switch off' : saved ? 'Save options' : 'Switch on'}
        </Button>
        <Button
          icon={Eye}
          onClick={() => openDialog(<PreviewDialog rule={rule} options={options} upstream={upstream} />)}
        >
          Preview
        </Button>
      </div>
    </form>
  );
}

function Details({ rule }: { rule: RuleInfo }): ReactNode {
  const [upstream, setUpstream] = useState(rule.settings[0]?.upstream ?? null);
  const setting = rule.settings.find((each) => each.upstream === upstream);
  const saved = setting ? (setting.options ?? {}) : null;
  const legs = rule.legs.map((leg) => (leg === 'request' ? 'requests' : 'replies')).join(' and ');
  return (
    <>
      <p className="soft">
        <Sentence text={rule.description} />
      </p>
      <p className="faint small">
        {rule.safety === 'safe' ? 'Safe' : 'Lossy'}. Acts on {legs} of{' '}
        {rule.apis.map((api) => API_TITLES[api]).join(', ')}.{' '}
        {rule.hits > 0 && (
          <button type="button" className="link" onClick={() => setFilter({ rule: rule.id })}>
            It changed {plural(rule.hits, 'exchange')}
          </button>
        )}
      </p>
      {rule.failure && <Callout tone="error">It failed, and its edits were dropped: {rule.failure}</Callout>}
      <ScopeSelect upstream={upstream} onChange={setUpstream} />
      <PlaceForm key={JSON.stringify([upstream, saved])} rule={rule} upstream={upstream} saved={saved} />
    </>
  );
}

export function RuleEntry({ rule }: { rule: RuleInfo }): ReactNode {
  const { id, title, enabled, safety, hits, failure, settings } = rule;
  const places = settings.flatMap(({ upstream }) => upstream ?? []);
  const marks = (
    <>
      <span className="mono truncate">{id}</span>
      {safety === 'lossy' && <LossyBadge />}
      {failure && (
        <Badge tone="error" icon={TriangleAlert}>
          failed
        </Badge>
      )}
      {enabled && places.length === settings.length && (
        <Badge title={places.join(', ')}>{plural(places.length, 'server')}</Badge>
      )}
      {hits > 0 && (
        <Badge tone="accent" title={`It changed ${plural(hits, 'exchange')}`}>
          {formatCompact(hits)} {hits === 1 ? 'hit' : 'hits'}
        </Badge>
      )}
    </>
  );
  return (
    <Entry
      id={id}
      title={title}
      on={enabled}
      marks={marks}
      onToggle={(next) => toggleRule({ rule: id, enabled: next })}
    >
      <Details rule={rule} />
    </Entry>
  );
}
