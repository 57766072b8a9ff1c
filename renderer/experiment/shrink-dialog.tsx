import './experiment.css';
import { Bug, Download, Minimize2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { upstreamOf } from '../../src/model/settings';
import type { ExchangeDetail } from '../../src/service/captures';
import { LEAST_SHRINK_BUDGET, type ShrinkResult } from '../../src/service/fixtures';
import type { TabProps } from '../exchange/tab';
import { selectExchange } from '../state/selection';
import { service } from '../state/service';
import { exportExchange } from '../transfer/commands';
import { ActionButton } from '../ui/action-button';
import { Callout } from '../ui/badge';
import { Button } from '../ui/button';
import { CodeView } from '../ui/code-view';
import { closeDialog, Dialog } from '../ui/dialog';
import { Field, Input } from '../ui/fields';
import { Failure, StopButton, TaskButton, useTask } from '../ui/form';
import { formatBytes, plural } from '../ui/format';
import { prettyJson } from '../ui/json-text';
import { LongText } from '../ui/long-text';
import { TaskProgress } from '../ui/task-progress';
import { KeyField, useCapturedKey } from './key-field';
import { requestBody } from './request-body';

const USUAL_BUDGET = 60;

type Shrunk = ShrinkResult & { smallest: ExchangeDetail; body: string };

async function shrink(exchange: ExchangeDetail, budget: number, key: string, signal: AbortSignal): Promise<Shrunk> {
  const result = await service.shrink({ id: exchange.id, budget, key }, signal);
  const smallest = await service.getExchange({ id: result.id });
  selectExchange(result.id);
  return { ...result, smallest, body: prettyJson((await requestBody(smallest, 'request')).content) };
}

function Outcome({ shrunk: { id, before, after, requests, exhausted, stopped, body } }: { shrunk: Shrunk }): ReactNode {
  const cutShort = (exhausted && 'The budget ran out') || (stopped && 'It was stopped');
  return (
    <>
      <Callout tone={cutShort ? 'warning' : 'ok'}>
        <strong>
          From {formatBytes(before)} to {formatBytes(after)} in {plural(requests, 'request')}.
        </strong>{' '}
        It is recorded as #{id}. {cutShort && `${cutShort}, so shrinking that one may go further.`}
      </Callout>
      <div className="framed fill code-box">
        <CodeView label="The smallest request" language="json" text={body} />
      </div>
    </>
  );
}

export function ShrinkDialog({ exchange }: TabProps): ReactNode {
  const [budget, setBudget] = useState(String(USUAL_BUDGET));
  const [key, setKey] = useState('');
  const captured = useCapturedKey(exchange.id, key);
  const [shrunk, setShrunk] = useState<Shrunk | null>(null);
  const task = useTask(async (signal) => setShrunk(await shrink(exchange, Number(budget), key, signal)));
  // Unlike hanging up, this leaves the dialog to show the smallest request so far.
  const stop = (): void => void service.stopShrink({ id: exchange.id }).catch(task.stop);
  const footer = shrunk ? (
    <>
      <ActionButton icon={Bug} action={() => exportExchange(shrunk.smallest, 'markdown')}>
        Export a bug report
      </ActionButton>
      <ActionButton variant="primary" icon={Download} action={() => exportExchange(shrunk.smallest)}>
        Export a fixture
      </ActionButton>
    </>
  ) : (
    <>
      {task.busy ? <StopButton task={{ ...task, stop }} /> : <Button onClick={closeDialog}>Cancel</Button>}
      <TaskButton task={task} type="submit" form="shrink" variant="primary" icon={Minimize2}>
        Send up to {plural(Number(budget), 'request')}
      </TaskButton>
    </>
  );
  return (
    <Dialog
      title={`Shrink #${exchange.id}`}
      description="Finds the smallest request that gets the same error:"
      size="wide"
      footer={footer}
    >
      <LongText label="Error" as="code" clamp text={exchange.error?.message ?? ''} />
      {shrunk ? (
        <Outcome shrunk={shrunk} />
      ) : (
        <form id="shrink" className="stack" onSubmit={task.start}>
          <Callout tone="warning">
            Smaller and smaller requests go to <strong>{upstreamOf(exchange.url)}</strong>. Each one that it accepts
            spends tokens.
          </Callout>
          <div className="fields">
            <Field label="Limit of requests">
              <Input required type="number" min={LEAST_SHRINK_BUDGET} value={budget} onChange={setBudget} />
            </Field>
            <KeyField placeholder={captured.placeholder} value={key} onChange={setKey} />
          </div>
          {captured.warning}
          {task.busy && <TaskProgress task="shrink" label="Requests sent" />}
          <Failure message={task.error} />
        </form>
      )}
    </Dialog>
  );
}
