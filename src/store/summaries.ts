import type { ExchangeSummary } from '../service/captures';
import type { Database } from './database';
import { saveLabels } from './labels';

/** `derivation` is the version of the code that worked it out, or 0 while the exchange is open. */
export function saveSummary(db: Database, summary: ExchangeSummary, derivation: number): void {
  const { id, conversation } = summary;
  db.transaction(() => {
    db.run(
      'INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?)',
      id,
      derivation,
      conversation,
      JSON.stringify(summary),
    );
    saveLabels(db, summary);
  });
}

export function findSummary(db: Database, id: number): ExchangeSummary | undefined {
  const [json] = db.column<string>('SELECT summary FROM summaries WHERE exchange = ?', id);
  return json === undefined ? undefined : JSON.parse(json);
}

/**
 * The oldest finished exchange with a summary from before `derivation`. It is marked as done first, so a capture that
 * kills the decoder does so once.
 */
export function claimOutdated(db: Database, derivation: number): number | undefined {
  const [id] = db.column<number>(
    `SELECT exchange FROM summaries CROSS JOIN exchanges ON id = exchange
     WHERE derivation < ? AND NOT open ORDER BY derivation, exchange LIMIT 1`,
    derivation,
  );
  if (id !== undefined) db.run('UPDATE summaries SET derivation = ? WHERE exchange = ?', derivation, id);
  return id;
}
