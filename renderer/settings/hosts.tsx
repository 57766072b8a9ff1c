import type { ReactNode } from 'react';
import type { ConnectionRow, EngineState } from '../../src/service/engine';
import { ActionButton } from '../ui/action-button';
import { Badge, type Tone } from '../ui/badge';
import { Items, Section } from '../ui/form';
import { formatClock, plural } from '../ui/format';
import { byHost, intercept, nameOf, stopIntercepting } from './connections';
import { PathLine } from './path-line';
import { WordList } from './word-list';

const KINDS: Record<ConnectionRow['kind'], { word: string; tone: Tone }> = {
  tunnelled: { word: 'tunnelled', tone: 'neutral' },
  'handshake-failed': { word: 'handshake failed', tone: 'warning' },
  refused: { word: 'refused', tone: 'error' },
  unrecorded: { word: 'not recorded', tone: 'warning' },
};

/** People paste a whole URL where its host is meant. */
const hostIn = (text: string): string => text.trim().replace(/^\w+:\/\/(?:[^/]*@)?|\/.*$/g, '');

function Connection({ row, listed }: { row: ConnectionRow; listed: boolean }): ReactNode {
  const { kind, host, detail, count, at } = row;
  return (
    <li className="row">
      <div className="grow">
        <div className="row wrap">
          <code>{host}</code>
          <Badge tone={KINDS[kind].tone}>{KINDS[kind].word}</Badge>
          <span className="faint small">
            {plural(count, 'time')}, last at {formatClock(at)}
          </span>
        </div>
        <p className="soft small">{detail}</p>
      </div>
      {listed && <ActionButton action={() => stopIntercepting(host)}>Stop intercepting</ActionButton>}
      {!listed && kind === 'tunnelled' && (
        <ActionButton aria-label={`Intercept ${host}`} action={() => intercept(host)}>
          Intercept
        </ActionButton>
      )}
    </li>
  );
}

export function Hosts({ state: { settings, connections, ca } }: { state: EngineState }): ReactNode {
  return (
    <>
      <Section title="Connections that were not read">
        <Items empty="None since Midstream started.">
          {byHost(connections).map((row) => (
            <Connection key={nameOf(row)} row={row} listed={settings.intercept.includes(row.host)} />
          ))}
        </Items>
      </Section>
      <Section
        title="Hosts to decrypt"
        about="Known model hosts, this machine and your upstreams always are. Any other is tunnelled unread unless it is here."
      >
        <WordList
          noun="host"
          example="llm.example.com or *.example.com"
          words={settings.intercept}
          onAdd={(text) => intercept(hostIn(text))}
          onRemove={stopIntercepting}
        />
      </Section>
      {ca && (
        <Section
          title="Midstream’s certificate"
          about={
            <>
              A client has to trust it to be decrypted. <code>midstream run</code> sees to that.
            </>
          }
        >
          <PathLine path={ca} of="the certificate" />
        </Section>
      )}
    </>
  );
}
