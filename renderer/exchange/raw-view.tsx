import { Inbox } from 'lucide-react';
import { Fragment, type ReactNode, useEffect, useMemo, useState } from 'react';
import type { Side } from '../../src/model/capture';
import { headerValue } from '../../src/model/headers';
import type { JsonPath } from '../../src/model/json';
import { LIMITS } from '../../src/model/limits';
import type { BodySlice, ExchangeDetail } from '../../src/service/captures';
import { useSelection } from '../state/selection';
import { service } from '../state/service';
import { Callout } from '../ui/badge';
import { Button } from '../ui/button';
import { CodeView } from '../ui/code-view';
import { CopyButton } from '../ui/copy';
import { Disclosure } from '../ui/disclosure';
import { Segmented } from '../ui/fields';
import { formatBytes, plural } from '../ui/format';
import { linesOfPath, prettyJson } from '../ui/json-text';
import { EmptyState, Loaded } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { useThrottled } from '../ui/use-throttled';
import { hexDump } from './hex-dump';
import { SIDE_TITLES, startLine } from './http-heads';
import type { TabProps } from './tab';

const FIRST_SLICE = 3_000_000;
const SIDES: Side[] = ['request', 'forwarded', 'response', 'delivered'];

function BodyText({
  body,
  indented,
  path,
}: {
  body: BodySlice;
  indented: boolean;
  path: JsonPath | undefined;
}): ReactNode {
  const { content, binary } = body;
  const text = useMemo(
    () => (binary ? hexDump(content) : indented ? prettyJson(content) : content),
    [content, binary, indented],
  );
  const lit = useMemo(() => (path ? linesOfPath(text, path) : null), [text, path]);
  if (!content) return <EmptyState icon={Inbox} title="No body" />;
  return <CodeView label="Body" text={text} language={!binary && text !== content ? 'json' : 'text'} lit={lit} />;
}

function SideView({
  exchange,
  side,
  path,
}: {
  exchange: ExchangeDetail;
  side: Side;
  path: JsonPath | undefined;
}): ReactNode {
  const [indented, setIndented] = useState(true);
  const [encoded, setEncoded] = useState(false);
  const [limit, setLimit] = useState(FIRST_SLICE);
  const head = exchange[side];
  const growth = useThrottled(side === 'response' || side === 'delivered' ? exchange.frameCount : 0, 500);
  const query = useQuery(
    () => service.getBody({ id: exchange.id, side, encoded, limit }),
    [encoded, limit, growth, head?.size, exchange.outcome],
  );
  if (!head) return null;
  const encoding = headerValue(head.headers, 'content-encoding');
  const summary = (
    <>
      <span className="mono grow truncate">{startLine(head)}</span>
      <span className="faint number">{plural(head.headers.length, 'header')}</span>
    </>
  );
  return (
    <>
      <Disclosure className="raw-head" summary={summary} startOpen={!path}>
        <dl className="pairs">
          {head.headers.map(([name, value], at) => (
            <Fragment key={at}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ))}
        </dl>
      </Disclosure>
      <div className="toolbar body-bar">
        <strong>Body</strong>
        <span className="grow truncate faint">{query.data && formatBytes(query.data.size)}</span>
        {encoding && (
          <Button variant="ghost" aria-pressed={encoded} onClick={() => setEncoded(!encoded)}>
            As {encoding}
          </Button>
        )}
        <Button variant="ghost" aria-pressed={indented} onClick={() => setIndented(!indented)}>
          Indent
        </Button>
        <CopyButton
          text={query.data?.content ?? ''}
          label={query.data?.binary ? 'Copy the body as base64' : 'Copy the body'}
        />
      </div>
      {head.missing > 0 && (
        <Callout banner tone="warning">
          {formatBytes(head.missing)} passed through and were not recorded.
        </Callout>
      )}
      {query.data?.truncated && limit === FIRST_SLICE && (
        <Callout
          banner
          tone="info"
          actions={<Button onClick={() => setLimit(LIMITS.decompressedBytes)}>Show all</Button>}
        >
          This is the first {formatBytes(limit)}.
        </Callout>
      )}
      <Loaded query={query}>{(body) => <BodyText body={body} indented={indented} path={path} />}</Loaded>
    </>
  );
}

export function RawView({ exchange }: TabProps): ReactNode {
  const path = useSelection(({ place }) => (place?.leg === 'request' ? place.path : undefined));
  const ofClient = useSelection(({ place }) => place?.ofClient);
  const sideOfPath = exchange.forwarded && !ofClient ? 'forwarded' : 'request';
  const firstWithBody = exchange.request.size === 0 && exchange.response ? 'response' : 'request';
  const [side, setSide] = useState<Side>(path ? sideOfPath : firstWithBody);
  useEffect(() => {
    if (path) setSide(sideOfPath);
  }, [path, sideOfPath]);
  const options = SIDES.filter((each) => exchange[each]).map((value) => ({ value, label: SIDE_TITLES[value] }));
  return (
    <>
      <div className="toolbar">
        <Segmented label="Side" value={side} options={options} onChange={setSide} />
      </div>
      <SideView key={side} exchange={exchange} side={side} path={side === sideOfPath ? path : undefined} />
    </>
  );
}
