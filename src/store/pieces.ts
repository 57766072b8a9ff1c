import { createHash } from 'node:crypto';
import { deflateSync, inflateSync } from 'node:zlib';
import type { Database } from './database';
import { type Leaf, Leaves, largeLeaves, leafOf } from './leaves';

/**
 * A body is a tree of pieces, each stored once under its hash. The lists of children are cut by content as the bytes
 * are, so a body that repeats another adds its new leaves and one path of branches, however long it is.
 */
type Piece = Leaf | { hash: Buffer; children: Piece[] };

const USUAL_CHILDREN = 16;
const MAX_CHILDREN = 64;
/** Room for this many times a leaf's packed size lets most be inflated in one go. */
const USUAL_RATIO = 4;

const leaves = new Leaves();

function branch(children: Piece[]): Piece {
  const hashes = Buffer.concat(children.map((child) => child.hash));
  return { hash: createHash('sha256').update('fork').update(hashes).digest(), children };
}

function rootOf(level: Piece[]): Piece {
  if (level.length <= 1) return level[0] ?? leafOf(new Uint8Array());
  const parents: Piece[] = [];
  let children: Piece[] = [];
  for (const piece of level) {
    children.push(piece);
    const ends = children.length > 1 && piece.hash.readUInt8() % USUAL_CHILDREN === 0;
    if (ends || children.length === MAX_CHILDREN) {
      parents.push(branch(children));
      children = [];
    }
  }
  if (children.length) parents.push(branch(children));
  return rootOf(parents);
}

function save(db: Database, piece: Piece): number {
  const known = db.get<{ id: number }>('SELECT id FROM pieces WHERE hash = ?', piece.hash);
  if (known) return known.id;
  if ('bytes' in piece) {
    return db.run('INSERT INTO pieces (hash, data) VALUES (?, ?)', piece.hash, deflateSync(piece.bytes)).id;
  }
  const children = JSON.stringify(piece.children.map((child) => save(db, child)));
  return db.run('INSERT INTO pieces (hash, children) VALUES (?, ?)', piece.hash, children).id;
}

/**
 * Gives the id of the root. `recurs` says that later bodies may repeat parts of this one. Pieces go when the last row
 * of `bodies` that reaches them goes.
 */
export function saveBytes(db: Database, bytes: Uint8Array, recurs: boolean): number {
  return save(db, rootOf(recurs ? leaves.of(bytes) : largeLeaves(bytes)));
}

function* leavesOf(db: Database, id: number): Generator<Buffer> {
  const sql = 'SELECT children, data FROM pieces WHERE id = ?';
  const piece = db.get<{ children: string; data: null } | { children: null; data: Uint8Array }>(sql, id);
  if (!piece) throw new Error(`piece ${id} is missing`);
  if (piece.data) yield inflateSync(piece.data, { chunkSize: piece.data.length * USUAL_RATIO + 1024 });
  else for (const child of JSON.parse(piece.children) as number[]) yield* leavesOf(db, child);
}

export function loadBytes(db: Database, root: number): Buffer {
  return Buffer.concat([...leavesOf(db, root)]);
}
