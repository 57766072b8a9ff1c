import { type ReactNode, useState } from 'react';
import type { ExchangeSummary } from '../../src/service/captures';
import type { Selection } from '../../src/service/fixtures';
import { StatusBadge } from '../exchange/marks';
import { useEngine } from '../state/engine';
import { useList } from '../state/list';
import { Button } from '../ui/button';
import { Field, Select } from '../ui/fields';
import { pathOf } from '../ui/format';
import { VirtualList } from '../ui/virtual-list';

export interface Scope {
  /** Which of the offers was taken. */
  id: string;
  selection: Selection;
}

const PICKED = 'picked';
const ROW_HEIGHT = 28;

export const exchangeScope = (id: number): Scope => ({ id: 'exchange', selection: { ids: [id] } });
export const sessionScope = (session: number): Scope => ({ id: `session ${session}`, selection: { session } });
export const conversationScope = (conversation: number): Scope => ({ id: 'conversation', selection: { conversation } });
export const EVERYTHING: Scope = { id: 'everything', selection: {} };

/** The exchanges in the list when it opened, so that the list's search and filters narrow it. */
function Picker({ ids, onChange }: { ids: number[]; onChange(ids: number[]): void }): ReactNode {
  const [listed] = useState(useList.getState().exchanges);
  const renderRow = (at: number): ReactNode => {
    const exchange = listed[at];
    if (!exchange) return null;
    const { id, asked, url } = exchange;
    const picked = ids.includes(id);
    return (
      <label className="row picker-row">
        <input
          type="checkbox"
          checked={picked}
          onChange={() => onChange(picked ? ids.filter((each) => each !== id) : [...ids, id])}
        />
        <span className="faint number">#{id}</span>
        <span className="grow truncate">{asked || pathOf(url)}</span>
        <StatusBadge exchange={exchange} />
      </label>
    );
  };
  return (
    <>
      <div className="framed fill picker">
        <VirtualList label="Exchanges to export" count={listed.length} rowHeight={ROW_HEIGHT}>
          {renderRow}
        </VirtualList>
      </div>
      <div className="row">
        <span className="grow faint">{ids.length} picked</span>
        <Button onClick={() => onChange(listed.map(({ id }) => id))}>All listed</Button>
        <Button onClick={() => onChange([])}>None</Button>
      </div>
    </>
  );
}

interface ScopeFieldProps {
  /** The one that was open. */
  exchange: ExchangeSummary | null;
  scope: Scope;
  onChange(scope: Scope): void;
}

export function ScopeField({ exchange, scope, onChange }: ScopeFieldProps): ReactNode {
  const sessions = useEngine((engine) => engine.sessions) ?? [];
  const offers = [
    exchange && { label: `This exchange, #${exchange.id}`, ...exchangeScope(exchange.id) },
    exchange?.conversation && { label: 'This conversation', ...conversationScope(exchange.conversation) },
    { label: 'Exchanges that I pick', id: PICKED, selection: { ids: exchange ? [exchange.id] : [] } },
    ...[...sessions]
      .reverse()
      .map(({ id, name, exchanges }) => exchanges && { label: `Session: ${name} (${exchanges})`, ...sessionScope(id) }),
    { label: 'Everything', ...EVERYTHING },
  ].flatMap((offer) => offer || []);
  return (
    <>
      <Field label="What">
        <Select
          label="What"
          value={scope.id}
          options={offers.map(({ id, label }) => ({ value: id, label }))}
          onChange={(id) => onChange(offers.find((offer) => offer.id === id) ?? scope)}
        />
      </Field>
      {scope.id === PICKED && (
        <Picker ids={scope.selection.ids ?? []} onChange={(ids) => onChange({ id: PICKED, selection: { ids } })} />
      )}
    </>
  );
}
