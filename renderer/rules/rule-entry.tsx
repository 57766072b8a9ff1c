import { Pencil, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { API_TITLES } from '../../src/model/apis';
import { sameServer } from '../../src/model/server';
import { announced } from '../servers/changes';
import { showServer, useShown } from '../servers/shown';
import { explainWhy, WhyBadge } from '../servers/why';
import { setFilter } from '../state/list';
import { service } from '../state/service';
import { ActionButton } from '../ui/action-button';
import { Badge, Callout } from '../ui/badge';
import { Button } from '../ui/button';
import { Switch } from '../ui/fields';
import { formatCompact, plural } from '../ui/format';
import { Menu } from '../ui/menu';
import { Sentence } from '../ui/sentence';
import { attempt } from '../ui/toast';
import { LossyBadge } from './rule-link';
import { draftKey, RuleOptions, type RuleProps, switchRule } from './rule-options';
import { toggleExpanded, useOptionDrafts, useRulesView } from './view';

/** Where else the rule is on, and the ways to change where. */
function Places({ rule, view, state }: RuleProps): ReactNode {
  const servers = useShown((shown) => shown.servers);
  const { id, settings } = rule;
  const elsewhere = settings.flatMap(({ upstream }) =>
    upstream && !sameServer(upstream, view.upstream) ? [upstream] : [],
  );
  const isEverywhere = state?.on && settings.some(({ upstream }) => upstream === null);
  const tie = async (upstream: string): Promise<void> => {
    await announced(service.tieRule({ rule: id, upstream }));
    await showServer(upstream);
  };
  const here = view.upstream;
  return (
    <>
      {elsewhere.length > 0 && (
        <p className="row wrap faint small">
          {state?.on ? 'Also on for' : 'On for'}
          {elsewhere.map((upstream) => (
            <button key={upstream} type="button" className="link" onClick={() => showServer(upstream)}>
              {servers.find((server) => server.upstream === upstream)?.name ?? upstream}
            </button>
          ))}
        </p>
      )}
      {(isEverywhere || state?.own) && (
        <div className="row wrap">
          {isEverywhere && here !== null && <ActionButton action={() => tie(here)}>Only for this server</ActionButton>}
          {isEverywhere && here === null && servers.length > 0 && (
            <Menu items={servers.map(({ upstream, name }) => ({ title: name, run: () => tie(upstream) }))}>
              <Button>Only for one server…</Button>
            </Menu>
          )}
          {state?.own && (
            <ActionButton
              title="Forget your choice and options here, so that the layers below decide"
              action={() => announced(service.resetRule({ rule: id, upstream: here }))}
            >
              Reset
            </ActionButton>
          )}
        </div>
      )}
    </>
  );
}

function Details(props: RuleProps): ReactNode {
  const { rule, view, state } = props;
  const legs = rule.legs.map((leg) => (leg === 'request' ? 'requests' : 'replies')).join(' and ');
  const reasons = [...new Set(state?.why.slice(state.on ? 0 : -1).map(explainWhy))];
  const apis = rule.apis.filter((api) => state?.scope?.apis?.includes(api) ?? true);
  const host = view.via ?? view.upstream ?? undefined;
  return (
    <div className="entry-details stack">
      <p className="soft">
        <Sentence text={rule.description} />
      </p>
      <p className="faint small">
        Acts on {legs} of {apis.map((api) => API_TITLES[api]).join(', ')}.{' '}
        {reasons.length > 0 && `${state?.on ? 'On' : 'Off'} because of ${reasons.join(', and ')}. `}
        {state && state.hits > 0 && (
          <button type="button" className="link" onClick={() => setFilter({ rule: rule.id, host })}>
            It changed {plural(state.hits, 'exchange')}
          </button>
        )}
      </p>
      {state?.reasons.map((reason) => (
        <p key={reason} className="profile-reason soft small">
          <Sentence text={reason} />
        </p>
      ))}
      {state?.problem && <Callout tone="error">The proxy skips it. {state.problem}</Callout>}
      {rule.failure && <Callout tone="error">It failed, and its edits were dropped: {rule.failure}</Callout>}
      <RuleOptions {...props} />
      <Places {...props} />
    </div>
  );
}

function Marks(props: RuleProps): ReactNode {
  const { rule, view, state } = props;
  const isEdited = useOptionDrafts((drafts) => drafts[draftKey(props)] !== undefined);
  const why = state?.why.at(-1);
  const trouble = state?.on && state.problem ? 'skipped' : rule.failure && 'failed';
  return (
    <span className="row wrap faint small">
      <span className="mono truncate">{rule.id}</span>
      {why && <WhyBadge why={why} here={view.upstream} />}
      {(state ? state.lossy : rule.safety === 'lossy') && <LossyBadge />}
      {trouble && (
        <Badge tone="error" icon={TriangleAlert}>
          {trouble}
        </Badge>
      )}
      {isEdited && (
        <Badge tone="info" icon={Pencil}>
          not saved
        </Badge>
      )}
      {state && state.hits > 0 && (
        <Badge tone="accent" title={`It changed ${plural(state.hits, 'exchange')}`}>
          {formatCompact(state.hits)} {state.hits === 1 ? 'hit' : 'hits'}
        </Badge>
      )}
    </span>
  );
}

/** A rule for the pane's server: a switch, and details that open. */
export function RuleEntry(props: RuleProps): ReactNode {
  const { rule, state } = props;
  const { id, title } = rule;
  const expanded = useRulesView((view) => view.expanded === id);
  return (
    <li className="entry" data-rule={id} data-expanded={expanded}>
      <div className="entry-head">
        <button
          type="button"
          id={`entry-${id}`}
          className="grow"
          aria-expanded={expanded}
          onClick={() => toggleExpanded(id)}
        >
          <span className="entry-title">{title}</span>
          <Marks {...props} />
        </button>
        <Switch
          label={id}
          value={state?.on ?? false}
          disabled={state?.why.at(-1)?.layer === 'run'}
          onChange={(next) => attempt(() => switchRule(props, next))}
        />
      </div>
      {expanded && <Details {...props} />}
    </li>
  );
}
