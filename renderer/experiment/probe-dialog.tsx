import { Check, Stethoscope } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { API_TITLES } from '../../src/model/apis';
import type { Fix } from '../../src/model/finding';
import { describeServerFix, isServerFix } from '../../src/model/server-fix';
import { type AgentResult, type ShapeResult, VERDICT_TITLES } from '../../src/service/probe';
import { acceptsFix } from '../rules/actions';
import { announced } from '../servers/changes';
import { useFixHolds } from '../servers/use-fix-holds';
import { useEngine } from '../state/engine';
import { service } from '../state/service';
import { ActionButton } from '../ui/action-button';
import { Badge, Callout } from '../ui/badge';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field, Input } from '../ui/fields';
import { download } from '../ui/files';
import { Failure, Items, StopButton, TaskButton, useTask } from '../ui/form';
import { formatCount, plural } from '../ui/format';
import { Sentence } from '../ui/sentence';
import { Loaded } from '../ui/states';
import { TaskProgress } from '../ui/task-progress';
import { useQuery } from '../ui/use-query';
import { KeyField } from './key-field';
import { ServerField } from './server-field';

type Outcome = Awaited<ReturnType<typeof service.probe>>;

async function switchOn({ needed, upstream }: Outcome): Promise<void> {
  if (!(await acceptsFix(needed, upstream))) return;
  await announced(service.applySteps({ upstream, steps: needed, finding: 'the probe' }));
}

const namesOf = (fixes: Fix[]): string =>
  fixes.map((fix) => (isServerFix(fix) ? describeServerFix(fix) : fix.rule)).join(', ');

function Repairs({ label, fixes }: { label: string; fixes: Fix[] | null }): ReactNode {
  if (!fixes?.length) return null;
  return (
    <p className="soft small">
      {label}: <code>{namesOf(fixes)}</code>
    </p>
  );
}

function Result({ result: { title, api, accepted, detail, fix } }: { result: ShapeResult }): ReactNode {
  return (
    <li>
      <div className="row wrap">
        <Badge tone={accepted ? 'warning' : 'error'}>{accepted ? 'lost' : 'refused'}</Badge>
        <span className="grow">{title}</span>
        <span className="faint small">{API_TITLES[api]}</span>
      </div>
      <p className="soft small">
        <Sentence text={detail} />
      </p>
      <Repairs label="Repaired by" fixes={fix} />
    </li>
  );
}

const VERDICT_TONES = { works: 'ok', repaired: 'warning', fails: 'error', inconclusive: 'info' } as const;

function Agent({ agent: { title, api, verdict, problems, repairs, warnings } }: { agent: AgentResult }): ReactNode {
  return (
    <li>
      <div className="row wrap">
        <Badge tone={VERDICT_TONES[verdict]}>{VERDICT_TITLES[verdict]}</Badge>
        <strong className="grow">{title}</strong>
        <span className="faint small">{API_TITLES[api]}</span>
      </div>
      {[...problems.map(({ message }) => message), ...warnings].map((message, at) => (
        <p key={at} className="soft small">
          <Sentence text={message} />
        </p>
      ))}
      <Repairs label={verdict === 'repaired' ? 'Works with' : 'Tried with'} fixes={repairs} />
    </li>
  );
}

function Report({ outcome }: { outcome: Outcome }): ReactNode {
  const { agents, results, model, profile, version, needed, upstream, stopped, markdown } = outcome;
  const areOn = useFixHolds({ upstream }, needed) || needed.length === 0;
  const problems = results.filter(({ accepted, fix }) => !accepted || fix);
  const working = agents.filter(({ verdict }) => verdict === 'works' || verdict === 'repaired');
  const kind = useEngine(({ rules }) => rules?.profiles.find(({ id }) => id === profile)?.title ?? profile);
  return (
    <>
      <div className="row" role="status">
        <div className="grow">
          <p>
            {agents.length > 0 && (
              <strong>
                {working.length} of {plural(agents.length, 'tool loop')} passed.{' '}
              </strong>
            )}
            The model was <code>{model}</code>. {kind && `It looks like ${version ? `${kind} ${version}` : kind}.`}{' '}
            {stopped && 'It was stopped, so the rest was not tried.'}
          </p>
          <Repairs label="It needs" fixes={needed} />
        </div>
        <Button onClick={() => download('conformance.md', markdown)}>Save as Markdown</Button>
        {needed.length > 0 && areOn && (
          <Badge tone="ok" icon={Check}>
            The rules are on
          </Badge>
        )}
        {!areOn && (
          <ActionButton action={() => switchOn(outcome)}>Switch on {plural(needed.length, 'rule')}</ActionButton>
        )}
      </div>
      {agents.length > 0 && <h3 className="eyebrow">A tool loop for each agent</h3>}
      <Items>
        {agents.map((agent) => (
          <Agent key={agent.id} agent={agent} />
        ))}
      </Items>
      <h3 className="eyebrow">
        Single requests: {results.length - problems.length} of {plural(results.length, 'shape')} passed
      </h3>
      <Items>
        {problems.map((result) => (
          <Result key={`${result.api} ${result.id}`} result={result} />
        ))}
      </Items>
    </>
  );
}

export function ProbeDialog(): ReactNode {
  const [server, setServer] = useState(useEngine.getState().state?.settings.upstream ?? '');
  const [model, setModel] = useState('');
  const [key, setKey] = useState('');
  const [outcome, setOutcome] = useState<Outcome | null>(null);
  const cost = useQuery(() => service.probeCost(), []);
  const probed = useRef('');
  const task = useTask(async (signal) => {
    setOutcome(null);
    const order = { server: server.trim(), model: model.trim() || undefined, key: key.trim() || undefined };
    probed.current = order.server;
    setOutcome(await service.probe(order, signal));
  });
  // Unlike hanging up, this leaves the dialog to show what was found so far.
  const stop = (): void => void service.stopProbe({ server: probed.current }).catch(task.stop);
  const footer = (
    <>
      <StopButton task={{ ...task, stop }} />
      <TaskButton task={task} type="submit" form="probe" variant="primary" icon={Stethoscope} disabled={!cost.data}>
        Probe
      </TaskButton>
    </>
  );
  return (
    <Dialog
      title="Probe a server"
      description="Tells which agents work with it, and the rules that it needs."
      size="wide"
      footer={footer}
    >
      <form id="probe" className="fields" onSubmit={task.start}>
        <ServerField required label="Server" placeholder="A route or base URL" value={server} onChange={setServer} />
        <Field label="Model">
          <Input placeholder="The first that it lists" value={model} onChange={setModel} />
        </Field>
        <KeyField placeholder="None" value={key} onChange={setKey} />
      </form>
      <Loaded query={cost}>
        {({ requests, outputTokens, turnTokens }) => (
          <Callout tone="warning">
            This spends tokens: up to {requests} tiny requests for {outputTokens} output tokens each, or{' '}
            {formatCount(turnTokens)} in a tool loop.
          </Callout>
        )}
      </Loaded>
      {task.busy && <TaskProgress task="probe" label="Checks done" />}
      <Failure message={task.error ?? outcome?.failure ?? null} />
      {outcome && outcome.results.length > 0 && <Report outcome={outcome} />}
    </Dialog>
  );
}
