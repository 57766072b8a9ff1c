import type { Capture } from '../model/capture';
import { messageOf, UserError } from '../model/errors';
import type { Database } from './database';
import { loadBytes, saveBytes } from './pieces';
import { type BodyName, fromSegment, joinSegments, toSegment } from './segments';

/** Where an exchange is filed. */
export interface Filing {
  id: number;
  session: number;
  resendOf: number | null;
}

export function createExchange(db: Database, session: number, resendOf: number | null): Filing {
  const sql = 'INSERT INTO exchanges (session, stored_at, resend_of, open) VALUES (?, ?, ?, 1)';
  return { id: db.run(sql, session, Date.now(), resendOf).id, session, resendOf };
}

export function findFiling(db: Database, id: number): Filing | undefined {
  return db.get<Filing>('SELECT id, session, resend_of AS resendOf FROM exchanges WHERE id = ?', id);
}

export function filingOf(db: Database, id: number): Filing {
  const filing = findFiling(db, id);
  if (!filing) throw new UserError(`There is no exchange ${id}.`);
  return filing;
}

/** Adds what has arrived since the last call. */
export function appendSegment(db: Database, id: number, news: Capture): number {
  const { outline, bodies } = toSegment(news);
  return db.transaction(() => {
    const segment = db.run('INSERT INTO segments (exchange, outline) VALUES (?, ?)', id, outline).id;
    for (const [side, bytes] of Object.entries(bodies)) {
      if (!bytes?.length) continue;
      const root = saveBytes(db, bytes, side !== 'response' && side !== 'delivered');
      db.run('INSERT INTO bodies VALUES (?, ?, ?)', segment, side, root);
    }
    return segment;
  });
}

/** Replaces the segments so far with the whole capture. */
export function finishExchange(db: Database, id: number, capture: Capture): void {
  db.transaction(() => {
    // Added first, so that the pieces it shares with the old segments are not written again.
    const whole = appendSegment(db, id, capture);
    db.run('DELETE FROM segments WHERE exchange = ? AND id != ?', id, whole);
    db.run('UPDATE exchanges SET open = 0 WHERE id = ?', id);
  });
}

function loadSegment(db: Database, segment: { id: number; outline: Uint8Array }): Capture {
  const roots = db.all<{ side: BodyName; piece: number }>(
    'SELECT side, piece FROM bodies WHERE segment = ?',
    segment.id,
  );
  const bodies = Object.fromEntries(roots.map(({ side, piece }) => [side, loadBytes(db, piece)]));
  return fromSegment({ outline: segment.outline, bodies });
}

export function loadCapture(db: Database, id: number): Capture {
  filingOf(db, id);
  try {
    const sql = 'SELECT id, outline FROM segments WHERE exchange = ? ORDER BY id';
    const segments = db.all<{ id: number; outline: Uint8Array }>(sql, id).map((row) => loadSegment(db, row));
    const last = segments.pop();
    if (!last) throw new Error('it has no segment');
    return joinSegments(segments, last);
  } catch (error) {
    throw new UserError(`The record of exchange ${id} is damaged: ${messageOf(error)}.`);
  }
}

export function openExchangeIds(db: Database): number[] {
  return db.column<number>('SELECT id FROM exchanges WHERE open ORDER BY id');
}
