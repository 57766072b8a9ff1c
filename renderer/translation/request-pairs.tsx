import { FileQuestion } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { Api } from '../../src/model/apis';
import { formatPath, type JsonPath } from '../../src/model/json';
import { shownJson } from '../../src/model/long-integers';
import type { Loss, Part, Prompt, ToolSpec } from '../../src/model/prompt';
import { Tool } from '../exchange/request-view';
import type { TabProps } from '../exchange/tab';
import { revealPlace } from '../state/selection';
import { service } from '../state/service';
import { ContentCard } from '../ui/content-card';
import { Disclosure } from '../ui/disclosure';
import { LongText } from '../ui/long-text';
import { EmptyState, Loaded } from '../ui/states';
import { useQuery } from '../ui/use-query';
import { VirtualList } from '../ui/virtual-list';
import { PairHeads, PairRow } from './pair-row';
import { type Pair, pairContents, pairTools } from './pairing';

type Spoken = Part & { role: string };
type Row =
  { type: 'settings' } | ({ type: 'tool' } & Pair<ToolSpec>) | ({ type: 'part'; repeats: boolean } & Pair<Spoken>);

const spokenIn = ({ system, messages }: Prompt): Spoken[] => [
  ...system.map((part) => ({ ...part, role: 'system' })),
  ...messages.flatMap(({ role, parts }) => parts.map((part) => ({ ...part, role }))),
];

function rowsOf(sent: Prompt, got: Prompt): Row[] {
  const parts = pairContents(spokenIn(sent), spokenIn(got));
  return [
    { type: 'settings' },
    ...pairTools(sent.tools, got.tools).map((pair): Row => ({ type: 'tool', ...pair })),
    ...parts.map((pair, at): Row => ({ type: 'part', repeats: parts[at - 1]?.to === pair.to, ...pair })),
  ];
}

function lossesAt(path: JsonPath | undefined, losses: Loss[]): Loss[] {
  const own = path ? formatPath(path) : null;
  return losses.filter(({ place }) => place === own || place.startsWith(`${own}.`) || place.startsWith(`${own}[`));
}

function Settings({ prompt: { model, parameters } }: { prompt: Prompt }): ReactNode {
  const summary = (
    <>
      <span className="eyebrow">options</span>
      <span className="mono soft truncate">{[model, ...Object.keys(parameters)].join(', ')}</span>
    </>
  );
  return (
    <Disclosure className="prompt-section" summary={summary}>
      <LongText label="Options" as="json" text={shownJson({ model, ...parameters })} />
    </Disclosure>
  );
}

function SpokenCard({ part, ofClient }: { part: Spoken; ofClient?: true }): ReactNode {
  return (
    <>
      <div className="row pair-label">
        <span className="eyebrow">{part.role}</span>
        <button
          type="button"
          className="link mono truncate"
          title="Show it in the raw request"
          onClick={() => revealPlace({ leg: 'request', path: part.path, ofClient })}
        >
          {formatPath(part.path)}
        </button>
      </div>
      <ContentCard content={part} clamp />
    </>
  );
}

const toolCard = (tool: ToolSpec | null): ReactNode =>
  tool && (
    <div className="prompt-section">
      <Tool tool={tool} />
    </div>
  );

function Rows({ sent, got, losses }: { sent: Prompt; got: Prompt; losses: Loss[] }): ReactNode {
  const rows = useMemo(() => rowsOf(sent, got), [sent, got]);
  const renderRow = (at: number): ReactNode => {
    const row = rows[at];
    if (!row) return null;
    if (row.type === 'settings') {
      const lost = losses.filter(({ place }) => !place.includes('['));
      return <PairRow link="changed" from={<Settings prompt={sent} />} to={<Settings prompt={got} />} losses={lost} />;
    }
    const common = { link: row.link, losses: lossesAt(row.from?.path, losses) };
    if (row.type === 'tool') return <PairRow {...common} from={toolCard(row.from)} to={toolCard(row.to)} />;
    const { from, to, repeats } = row;
    const result =
      to && (repeats ? <p className="pair-absent faint">Joined to the one above</p> : <SpokenCard part={to} />);
    return <PairRow {...common} from={from && <SpokenCard part={from} ofClient />} to={result} />;
  };
  return (
    <VirtualList label="Both requests" className="card-list" count={rows.length} rowHeight={90} measure>
      {renderRow}
    </VirtualList>
  );
}

/** The client's request beside the server's, part by part. */
export function RequestPairs({ exchange, serverApi }: TabProps & { serverApi: Api }): ReactNode {
  const { id, api, losses, outcome } = exchange;
  const query = useQuery(
    () => Promise.all([service.getPrompt({ id, side: 'request' }), service.getPrompt({ id, side: 'forwarded' })]),
    [outcome],
  );
  // A rule meets the request after translation, so the places of its losses are not the client's.
  const ofTranslation = losses.filter(({ leg, rule }) => leg === 'request' && !rule);
  return (
    <>
      <PairHeads from={['request', api]} to={['forwarded', serverApi]} />
      <Loaded query={query}>
        {([sent, got]) =>
          sent && got ? (
            <Rows sent={sent} got={got} losses={ofTranslation} />
          ) : (
            <EmptyState icon={FileQuestion} title="This request is not a readable conversation" />
          )
        }
      </Loaded>
    </>
  );
}
