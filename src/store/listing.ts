import type { ExchangeFilter, ExchangeSummary } from '../service/captures';
import type { Database } from './database';
import { findLabel, type LabelKind } from './labels';
import { searchQuery } from './search';
import { findSession } from './sessions';

export interface ListQuery {
  filter?: ExchangeFilter;
  before?: number;
  after?: number;
  limit?: number;
}

/** An index that gives, in order, the ids of the exchanges that meet one condition. */
interface Source {
  table: string;
  id: string;
  test: string;
  value: number | string;
  /** How many it gives. The smallest is walked, and the others are probed. */
  size: number;
}

const EVERYTHING: Source = { table: 'exchanges', id: 'id', test: '?', value: 1, size: Number.POSITIVE_INFINITY };
const SEVERITIES = ['error', 'warning', 'info'];

function labelSource(db: Database, kind: LabelKind, value: string): Source {
  const label = findLabel(db, kind, value);
  return { table: 'labelled', id: 'exchange', test: 'label = ?', value: label?.id ?? 0, size: label?.uses ?? 0 };
}

function sourcesOf(db: Database, filter: ExchangeFilter): Source[] {
  const { text, session, conversation, finding } = filter;
  const sources: Source[] = [];
  if (text?.trim()) {
    // Always the one that is walked: probing it would run the search again for every row.
    sources.push({ table: 'words', id: 'rowid', test: 'words MATCH ?', value: searchQuery(text) ?? '""', size: -1 });
  }
  if (conversation !== undefined) {
    sources.push({ table: 'summaries', id: 'exchange', test: 'conversation = ?', value: conversation, size: 1 });
  }
  if (session !== undefined) {
    const size = findSession(db, session)?.exchanges ?? 0;
    sources.push({ table: 'exchanges', id: 'id', test: 'session = ?', value: session, size });
  }
  if (finding) sources.push(labelSource(db, SEVERITIES.includes(finding) ? 'severity' : 'finding', finding));
  for (const kind of ['model', 'host', 'api', 'status', 'tool', 'rule'] as const) {
    const value = filter[kind];
    if (value) sources.push(labelSource(db, kind, value));
  }
  return sources.sort((a, b) => a.size - b.size);
}

export function listSummaries(db: Database, query: ListQuery): { exchanges: ExchangeSummary[]; more: boolean } {
  const { filter = {}, before = Number.MAX_SAFE_INTEGER, after, limit = Number.MAX_SAFE_INTEGER - 1 } = query;
  const [walked = EVERYTHING, ...probed] = sourcesOf(db, filter);
  const id = `walked.${walked.id}`;
  const order = after === undefined ? 'DESC' : 'ASC';
  const probes = probed.map(
    (source) =>
      `AND EXISTS (SELECT 1 FROM ${source.table} probed WHERE ${source.test} AND probed.${source.id} = ${id})`,
  );
  const rows = db.column<string>(
    `SELECT summary FROM summaries WHERE exchange IN (
       SELECT ${id} FROM ${walked.table} walked WHERE ${walked.test} ${probes.join(' ')} AND ${id} > ? AND ${id} < ?
       ORDER BY ${id} ${order} LIMIT ?
     ) ORDER BY exchange ${order}`,
    ...[walked, ...probed].map(({ value }) => value),
    after ?? 0,
    before,
    limit + 1,
  );
  const exchanges = rows.slice(0, limit).map((json): ExchangeSummary => JSON.parse(json));
  return { exchanges: after === undefined ? exchanges.reverse() : exchanges, more: rows.length > limit };
}
