import './experiment.css';
import { Copy } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { transportOf } from '../../src/model/capture';
import type { ExchangeDetail } from '../../src/service/captures';
import type { TabProps } from '../exchange/tab';
import { Callout } from '../ui/badge';
import { Button } from '../ui/button';
import { CodeView } from '../ui/code-view';
import { copyText } from '../ui/copy';
import { Dialog } from '../ui/dialog';
import { Segmented } from '../ui/fields';
import { Toggle } from '../ui/form';
import { plural } from '../ui/format';
import { Sentence } from '../ui/sentence';
import { Loaded } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { requestBody } from './request-body';
import { LANGUAGES, type Language } from './snippets/languages';
import { type SnippetRequest, snippetRequest, socketCallAsPost } from './snippets/request';

const CHOICES = Object.entries(LANGUAGES).map(([value, { title }]) => ({ value: value as Language, label: title }));

async function load(exchange: ExchangeDetail, side: 'request' | 'forwarded'): Promise<SnippetRequest> {
  const head = exchange[side] ?? exchange.request;
  const body = await requestBody(exchange, side);
  const transport = side === 'forwarded' ? transportOf(exchange.transport, head.headers) : exchange.transport;
  return transport === 'websocket' ? socketCallAsPost(head, body.content) : snippetRequest(head, body);
}

/** It was translated, or its path was corrected, so the server never had the client's request. */
const wentElsewhere = ({ request, forwarded }: ExchangeDetail): boolean =>
  Boolean(forwarded) && forwarded?.url.split('?')[0] !== request.url.split('?')[0];

function needs({ variables }: SnippetRequest): string {
  return variables.length > 0
    ? `Set ${variables.map((name) => `\`${name}\``).join(' and ')} in the environment first.`
    : '';
}

export function CopyDialog({ exchange }: TabProps): ReactNode {
  const [language, setLanguage] = useState<Language>('curl');
  const [repaired, setRepaired] = useState(wentElsewhere(exchange));
  const query = useQuery(() => load(exchange, repaired ? 'forwarded' : 'request'), [repaired]);
  const { write, runs } = LANGUAGES[language];
  const snippet = useMemo(() => (query.data ? write(query.data) : ''), [query.data, write]);
  const footer = (
    <>
      <span className="grow faint">The body is copied as it is, with no redaction.</span>
      <Button variant="primary" icon={Copy} disabled={!snippet} onClick={() => copyText(snippet)}>
        Copy
      </Button>
    </>
  );
  return (
    <Dialog title={`Copy #${exchange.id} as code`} size="wide" footer={footer}>
      <div className="row wrap">
        <Segmented label="Language" value={language} options={CHOICES} onChange={setLanguage} />
        <span className="grow" />
        {exchange.forwarded && <Toggle label="As the server got it" value={repaired} onChange={setRepaired} />}
      </div>
      {!repaired && wentElsewhere(exchange) && (
        <Callout tone="warning">
          Midstream sent this request to another path. The server may not answer this one.
        </Callout>
      )}
      <Loaded query={query}>
        {(request) => (
          <>
            {request.invalid > 0 && (
              <Callout tone="warning">
                Left out: {plural(request.invalid, 'header')} with characters that HTTP clients refuse.
              </Callout>
            )}
            <div className="framed fill code-box">
              <CodeView label="Code" text={snippet} />
            </div>
            <p className="soft">
              <Sentence text={`${runs} ${needs(request)}`} />
            </p>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
