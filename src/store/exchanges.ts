import { deflateSync, inflateSync } from 'node:zlib';
import type { Capture } from '../model/capture';
import { GoneError, messageOf, UserError } from '../model/errors';
import { asBuffer, utf8 } from '../wire/text';
import type { Database } from './database';
import { loadBytes, saveBytes } from './pieces';
import { type BodyName, fromSegment, joinBodies, joinSegments, type Segment, splitBodies, toSegment } from './segments';

const MOST_UNPACKED_BYTES = 32 * 1024;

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
  if (!filing) throw new GoneError(`There is no exchange ${id}.`);
  return filing;
}

function addPacked(db: Database, id: number, { outline, bodies }: Segment): number {
  return db.transaction(() => {
    const segment = db.run('INSERT INTO segments (exchange, outline) VALUES (?, ?)', id, deflateSync(outline)).id;
    for (const [side, bytes] of Object.entries(bodies)) {
      if (!bytes?.length) continue;
      const root = saveBytes(db, bytes, !/response|delivered/.test(side));
      db.run('INSERT INTO bodies VALUES (?, ?, ?)', segment, side, root);
    }
    return segment;
  });
}

/** Adds what has arrived since the last call. A little is written as it is, since the exchange's end replaces it. */
export function appendSegment(db: Database, id: number, news: Capture): void {
  const segment = toSegment(news);
  const size = Object.values(segment.bodies).reduce((sum, bytes) => sum + (bytes?.length ?? 0), 0);
  if (size > MOST_UNPACKED_BYTES || news.otherAttempts.length) addPacked(db, id, segment);
  else {
    // The driver binds an empty array as null.
    const sql = `INSERT INTO segments (exchange, outline, bytes) VALUES (?, CAST(? AS BLOB), coalesce(?, x''))`;
    db.run(sql, id, segment.outline, joinBodies(segment));
  }
}

/** Starts the record of an open exchange afresh. */
export function replaceSegments(db: Database, id: number, soFar: Capture): void {
  db.transaction(() => {
    db.run('DELETE FROM segments WHERE exchange = ?', id);
    appendSegment(db, id, soFar);
  });
}

/** Replaces the segments so far with the whole capture. */
export function finishExchange(db: Database, id: number, capture: Capture): void {
  db.transaction(() => {
    // Added first, so that the pieces it shares with the old segments are not written again.
    const whole = addPacked(db, id, toSegment(capture));
    db.run('DELETE FROM segments WHERE exchange = ? AND id != ?', id, whole);
    db.run('UPDATE exchanges SET open = 0 WHERE id = ?', id);
  });
}

interface SegmentRow {
  id: number;
  outline: Uint8Array;
  bytes: Uint8Array | null;
}

function loadSegment(db: Database, { id, outline, bytes }: SegmentRow): Capture {
  if (bytes) return fromSegment(splitBodies(utf8(outline), asBuffer(bytes)));
  const roots = db.all<{ side: BodyName; piece: number }>('SELECT side, piece FROM bodies WHERE segment = ?', id);
  const bodies = Object.fromEntries(roots.map(({ side, piece }) => [side, loadBytes(db, piece)]));
  return fromSegment({ outline: utf8(inflateSync(outline)), bodies });
}

export function loadCapture(db: Database, id: number): Capture {
  filingOf(db, id);
  try {
    const sql = 'SELECT id, outline, bytes FROM segments WHERE exchange = ? ORDER BY id';
    const segments = db.all<SegmentRow>(sql, id).map((row) => loadSegment(db, row));
    const last = segments.pop();
    if (!last) throw new Error('it has no segment');
    return joinSegments(segments, last);
  } catch (error) {
    throw new UserError(`The record of exchange ${id} is damaged: ${messageOf(error)}.`);
  }
}

/** The newest exchange before that id, or 0. */
export function idBefore(db: Database, id = Number.MAX_SAFE_INTEGER): number {
  return db.column<number>('SELECT id FROM exchanges WHERE id < ? ORDER BY id DESC LIMIT 1', id)[0] ?? 0;
}

export function openExchangeIds(db: Database): number[] {
  return db.column<number>('SELECT id FROM exchanges WHERE open ORDER BY id');
}
