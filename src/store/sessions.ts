import { UserError } from '../model/errors';
import type { Session } from '../service/captures';
import type { Database } from './database';

type Row = Omit<Session, 'pinned'> & { pinned: number };

const SELECT = 'SELECT id, name, kind, started_at AS startedAt, pinned, note, exchanges FROM sessions';

/** Unpinning is one click, so it deletes nothing by itself: retention leaves the session alone for this much longer. */
export const SPARED_DAYS = 7;
const SPARED_MS = SPARED_DAYS * 24 * 60 * 60 * 1000;

const fromRow = (row: Row): Session => ({ ...row, pinned: row.pinned === 1 });

export function listSessions(db: Database): Session[] {
  return db.all<Row>(`${SELECT} ORDER BY id`).map(fromRow);
}

export function findSession(db: Database, id: number): Session | undefined {
  const row = db.get<Row>(`${SELECT} WHERE id = ?`, id);
  return row && fromRow(row);
}

export function sessionOf(db: Database, id: number): Session {
  const session = findSession(db, id);
  if (!session) throw new UserError(`There is no session ${id}.`);
  return session;
}

export function createSession(db: Database, name: string, kind: Session['kind']): Session {
  const { id } = db.run('INSERT INTO sessions (name, kind, started_at) VALUES (?, ?, ?)', name, kind, Date.now());
  return sessionOf(db, id);
}

export function updateSession(db: Database, id: number, patch: Partial<Session>): Session {
  const old = sessionOf(db, id);
  const { name = old.name, pinned = old.pinned, note = old.note } = patch;
  db.run('UPDATE sessions SET name = ?, pinned = ?, note = ? WHERE id = ?', name, Number(pinned), note, id);
  if (patch.name !== undefined) db.run('UPDATE sessions SET named = 1 WHERE id = ?', id);
  if (old.pinned && !pinned) db.run('UPDATE sessions SET spared_until = ? WHERE id = ?', Date.now() + SPARED_MS, id);
  return sessionOf(db, id);
}

export function deleteSession(db: Database, id: number): void {
  db.deletingInBulk(() => db.run('DELETE FROM sessions WHERE id = ?', sessionOf(db, id).id));
}

/** Spares one that the user named, pinned or wrote a note on. */
export function deleteEmptySessions(db: Database, among?: number[]): void {
  for (const id of db.column<number>(
    "SELECT id FROM sessions WHERE exchanges = 0 AND NOT (named OR pinned) AND note = ''",
  )) {
    if (!among || among.includes(id)) deleteSession(db, id);
  }
}
