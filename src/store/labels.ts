import { sameServer } from '../model/server';
import { upstreamOf } from '../model/settings';
import type { ExchangeSummary } from '../service/captures';
import type { Database } from './database';

/** What an exchange can be filtered by. Each label counts its exchanges, so no list of values needs a scan. */
export type LabelKind =
  'model' | 'host' | 'api' | 'status' | 'tool' | 'finding' | 'severity' | 'rule' | 'server' | 'hit';

export interface Label {
  id: number;
  value: string;
  uses: number;
}

function labelsOf(summary: ExchangeSummary): Record<LabelKind, (string | null)[]> {
  const { status, findings } = summary;
  const host = upstreamOf(summary.url);
  const failed = summary.error !== null || summary.outcome === 'upstream-failed' || (status ?? 0) >= 400;
  return {
    model: [summary.model],
    host: [host],
    api: [summary.api],
    status: [...(status ? [String(status), `${Math.floor(status / 100)}xx`] : []), failed ? 'failed' : null],
    tool: summary.tools,
    finding: findings.map(({ id }) => id),
    severity: findings.map(({ severity }) => severity),
    rule: summary.changes.map(({ rule }) => rule),
    server: [summary.api === 'http' ? null : host],
    hit: [host, summary.route].flatMap((server) =>
      server ? summary.changes.map(({ rule }) => `${server} ${rule}`) : [],
    ),
  };
}

export function findLabel(db: Database, kind: string, value: string): Label | undefined {
  return db.get<Label>('SELECT id, value, uses FROM labels WHERE kind = ? AND value = ?', kind, value);
}

/** A summary is saved several times, and most of its labels stay. */
export function saveLabels(db: Database, summary: ExchangeSummary): void {
  const sql = 'SELECT id, kind, value FROM labelled JOIN labels ON id = label WHERE exchange = ?';
  const had = db.all<{ id: number; kind: LabelKind; value: string }>(sql, summary.id);
  const labels = labelsOf(summary);
  for (const { id, kind, value } of had) {
    if (!labels[kind].includes(value)) db.run('DELETE FROM labelled WHERE label = ? AND exchange = ?', id, summary.id);
  }
  for (const [kind, values] of Object.entries(labels)) {
    for (const value of values) {
      if (!value || had.some((label) => label.kind === kind && label.value === value)) continue;
      const { id } =
        findLabel(db, kind, value) ?? db.run('INSERT INTO labels (kind, value) VALUES (?, ?)', kind, value);
      db.run('INSERT OR IGNORE INTO labelled VALUES (?, ?)', id, summary.id);
    }
  }
}

export function listLabels(db: Database, kind: LabelKind): Label[] {
  return db.all<Label>('SELECT id, value, uses FROM labels WHERE kind = ? ORDER BY value', kind);
}

/** How many exchanges each rule changed: those with one host or route, or all. */
export function countHits(db: Database, upstream: string | null): Map<string, number> {
  if (upstream === null) return new Map(listLabels(db, 'rule').map(({ value, uses }) => [value, uses]));
  const hits = new Map<string, number>();
  for (const { value, uses } of listLabels(db, 'hit')) {
    const at = value.indexOf(' ');
    const rule = value.slice(at + 1);
    if (sameServer(value.slice(0, at), upstream)) hits.set(rule, (hits.get(rule) ?? 0) + uses);
  }
  return hits;
}
