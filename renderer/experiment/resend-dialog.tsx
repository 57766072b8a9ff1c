import './experiment.css';
import { Send } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { upstreamOf } from '../../src/model/settings';
import type { ExchangeDetail } from '../../src/service/captures';
import { resend } from '../exchange/resending';
import type { TabProps } from '../exchange/tab';
import { useSelection } from '../state/selection';
import { Dialog } from '../ui/dialog';
import { Failure, StopButton, TaskButton, Toggle, useTask } from '../ui/form';
import { prettyJson } from '../ui/json-text';
import { EmptyState, Loaded, LoadingState } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { BodyEditor } from './body-editor';
import { KeyField, useCapturedKey } from './key-field';
import { requestBody } from './request-body';
import { ServerField } from './server-field';
import { ReplyColumn } from './side-by-side';
import { useDraft } from './use-draft';

async function editableBody(exchange: ExchangeDetail): Promise<string> {
  const { content, binary } = await requestBody(exchange, 'request');
  if (binary) throw new Error('This request’s body is not text, so it cannot be edited.');
  return prettyJson(content);
}

/** A resend becomes the open exchange, which is the one that grows live. */
function Resent({ of, sending }: { of: number; sending: boolean }): ReactNode {
  const open = useSelection(({ exchange }) => exchange);
  const isShown = open?.resendOf === of && (!sending || open.outcome === 'open');
  if (isShown) return <ReplyColumn title="Resent" exchange={open} />;
  return (
    <div className="framed fill">
      {sending ? <LoadingState text="Sending…" /> : <EmptyState icon={Send} title="The new reply appears here" />}
    </div>
  );
}

export function ResendDialog({ exchange }: TabProps): ReactNode {
  const { id, url } = exchange;
  const original = useQuery(() => editableBody(exchange), []);
  const [body, setBody] = useDraft(`exchange ${id}`);
  const [upstream, setUpstream] = useState('');
  const [key, setKey] = useState('');
  const captured = useCapturedKey(id, key);
  const [withRules, setWithRules] = useState(true);
  const send = useTask((signal) =>
    resend(
      exchange,
      {
        body,
        upstream: upstream.trim() || undefined,
        key,
        rules: withRules ? 'enabled' : [],
      },
      signal,
    ),
  );
  const footer = (
    <>
      <span className="grow faint">Each send is a real request, and spends tokens.</span>
      <StopButton task={send} />
      <TaskButton
        task={send}
        type="submit"
        form="resend"
        variant="primary"
        icon={Send}
        disabled={original.data === undefined}
      >
        Send
      </TaskButton>
    </>
  );
  return (
    <Dialog title={`Edit and resend #${id}`} size="full" footer={footer}>
      <form id="resend" className="fields" onSubmit={send.start}>
        <ServerField
          label="Send to"
          placeholder={`${upstreamOf(url)}, or a route or base URL`}
          value={upstream}
          onChange={setUpstream}
        />
        <KeyField
          placeholder={upstream.trim() ? 'The captured key goes to its own server only' : captured.placeholder}
          value={key}
          onChange={setKey}
        />
        <Toggle label="Apply the rules that are on" value={withRules} onChange={setWithRules} />
      </form>
      {!upstream.trim() && captured.warning}
      <Failure message={send.error} />
      <div className="bench">
        <Loaded query={original}>
          {(text) => <BodyEditor original={text} edited={body} onChange={setBody} onSend={send.start} />}
        </Loaded>
        <div className="replies">
          <ReplyColumn title="Before" exchange={exchange} />
          <Resent of={id} sending={send.busy} />
        </div>
      </div>
    </Dialog>
  );
}
