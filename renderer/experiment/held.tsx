import { Pencil, Play } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { HeldRequest, Release } from '../../src/model/proxy-control';
import { upstreamOf } from '../../src/model/settings';
import type { EngineState } from '../../src/service/engine';
import { refresh, useEngine } from '../state/engine';
import { selectExchange } from '../state/selection';
import { service } from '../state/service';
import { ActionButton } from '../ui/action-button';
import { Callout } from '../ui/badge';
import { Button } from '../ui/button';
import { closeDialog, Dialog, openDialog } from '../ui/dialog';
import { Failure, TaskButton, useTask } from '../ui/form';
import { formatClock, pathOf } from '../ui/format';
import { prettyJson } from '../ui/json-text';
import { useQuery } from '../ui/use-query';
import { BodyEditor } from './body-editor';
import { useDraft } from './use-draft';

async function release({ key }: HeldRequest, how: Release): Promise<void> {
  await service.releaseRequest({ key, how });
  void refresh.state();
}

const useEdits = ({ key, since }: HeldRequest): ReturnType<typeof useDraft> => useDraft(`held ${key} ${since}`);

function HeldDialog({ request }: { request: HeldRequest }): ReactNode {
  const original = useMemo(() => prettyJson(request.body), [request]);
  const [body, setBody] = useEdits(request);
  const edit = (edited: string | undefined): void => {
    // It fails only for a request that is no longer held, which the dialog shows.
    if (body === undefined) service.releaseRequest({ key: request.key, how: { action: 'keep' } }).catch(() => {});
    setBody(edited);
  };
  const isHeld = useEngine(({ state }) => state?.held.some(({ key }) => key === request.key));
  const proceed = useTask(() => release(request, { action: 'continue', body }).then(closeDialog));
  const abort = useTask(() => release(request, { action: 'abort' }).then(closeDialog));
  const footer = (
    <>
      <span className="grow faint">It stays held if you close this.</span>
      <TaskButton task={abort} disabled={!isHeld}>
        Abort
      </TaskButton>
      <TaskButton task={proceed} variant="primary" icon={Play} disabled={!isHeld}>
        {body === undefined ? 'Continue' : 'Continue with edits'}
      </TaskButton>
    </>
  );
  return (
    <Dialog title="A request is held" description={`${request.method} ${request.url}`} size="full" footer={footer}>
      {!isHeld && <Callout tone="warning">It is no longer held. Its client may have given up.</Callout>}
      <Failure message={proceed.error ?? abort.error} />
      <BodyEditor original={original} edited={body} onChange={edit} onSend={proceed.start} />
    </Dialog>
  );
}

export const editHeld = (request: HeldRequest): void => openDialog(<HeldDialog request={request} />);

function HeldLine({ request }: { request: EngineState['held'][number] }): ReactNode {
  const [body] = useEdits(request);
  const { exchange: id, url, since } = request;
  const { data: summary } = useQuery(async () => (id === null ? null : service.getExchange({ id })), [id]);
  const actions = (
    <>
      <Button icon={Pencil} onClick={() => editHeld(request)}>
        Edit
      </Button>
      <ActionButton action={() => release(request, { action: 'abort' })}>Abort</ActionButton>
      <ActionButton variant="primary" icon={Play} action={() => release(request, { action: 'continue', body })}>
        {body === undefined ? 'Continue' : 'Continue with edits'}
      </ActionButton>
    </>
  );
  return (
    <Callout banner tone="warning" actions={actions}>
      <p className="row">
        <strong className="number">A request is held:</strong>
        {id !== null && (
          <button type="button" className="link number" onClick={() => selectExchange(id)}>
            #{id}
          </button>
        )}
        <span className="truncate">{summary?.asked ? `“${summary.asked}”` : pathOf(url)}</span>
      </p>
      <p className="soft small truncate">
        {summary?.model && `${summary.model} on `}
        {upstreamOf(url)}. Its agent has waited at a breakpoint since {formatClock(since)}.
      </p>
    </Callout>
  );
}

/** It cannot be dismissed: a held request looks like a hung server to its agent. */
export function HeldBanner(): ReactNode {
  return useEngine(({ state }) => state?.held)?.map((request) => <HeldLine key={request.key} request={request} />);
}
