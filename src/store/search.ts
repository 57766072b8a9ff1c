import type { Database } from './database';

/** These scripts put no space between words, so each character is indexed as one and a word is a phrase of them. */
const UNSPACED =
  /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uff66-\uff9f]|[\ud840-\ud888][\udc00-\udfff]/g;
/** Keys, hashes and base64, which nobody types and which would be most of the index. */
const NOISE = /[A-Za-z0-9+/=]{256}[A-Za-z0-9+/=]*/g;
const WORD = /[\p{L}\p{N}]/u;
/** A shorter prefix would match much of the index. */
const PREFIX = /[\p{L}\p{N}]{3}$/u;

/** Where a part begins inside a name such as `readConfigFile`, `HTTPServer` or `utf8Decode`. */
const HUMP = /(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g;
/** A name with a capital inside. A longer run is not one that somebody wrote. */
const COMPOUND = /\b\w[a-z\d_]{0,40}[A-Z]\w{0,40}\b/g;

/** A private-use character, which the tokenizer takes for a letter. It keeps our own words apart from the text's. */
const MARK = '\ue000';
/** A shorter piece would be found in some random id by chance. */
const SHORTEST_PIECE = 5;
/** Some gateways pack a whole signature into a call's id. */
const LONGEST_ID = 64;

const spaced = (text: string): string => text.replace(UNSPACED, ' $& ');
const split = (name: string): string => name.replace(HUMP, ' ');
const bare = (id: string): string => id.replace(/[^A-Za-z\d]/g, '');

/** Every three characters in a row, so that any piece of the id is a phrase of them. */
function trigrams(id: string): string {
  return Array.from({ length: id.length - 2 }, (_, at) => MARK + id.slice(at, at + 3)).join(' ');
}

/** Each compound name is indexed once more, as its parts. Trigrams of all the text would multiply the index. */
export function indexText(db: Database, id: number, text: string, callIds: string[] = []): void {
  db.run('DELETE FROM words WHERE rowid = ?', id);
  const words = text.replace(NOISE, ' ');
  const parts = [...new Set(words.match(COMPOUND))].flatMap((name) => (name.search(HUMP) < 0 ? [] : split(name)));
  const pieces = [...new Set(callIds)].map((callId) => trigrams(bare(callId).slice(0, LONGEST_ID)));
  const all = [spaced(words), ...parts, ...pieces].join(` ${MARK} `);
  if (all) db.run('INSERT INTO words (rowid, text) VALUES (?, ?)', id, all);
}

/** A term as it was typed, as the parts of a name, or as a piece of a call id. */
function anyFormOf(typed: string, isLast: boolean): string {
  const term = typed.replace(/["\p{Cc}]/gu, ' ');
  const isOpen = isLast && PREFIX.test(term);
  const forms = [...new Set([term, split(term)])].map((form) => `"${spaced(form)}"${isOpen ? '*' : ''}`);
  if (/^\s*[!-~]+\s*$/.test(term) && bare(term).length >= SHORTEST_PIECE) forms.push(`"${trigrams(bare(term))}"`);
  return `(${forms.join(' OR ')})`;
}

/**
 * What the user typed as an FTS5 query: every word, "a phrase" in order, and the last word as a prefix. Each is
 * quoted, so nothing in it is an operator. Null when it holds no word.
 */
export function searchQuery(typed: string): string | null {
  const terms = (typed.match(/"[^"]*"|[^\s"]+/g) ?? []).filter((term) => WORD.test(term));
  return terms.map((term, at) => anyFormOf(term, at === terms.length - 1)).join(' AND ') || null;
}

/** Drops the words of deleted exchanges. Unless `wholly`, only from the parts that have many, and a bounded amount. */
export function compactIndex(db: Database, wholly: boolean): void {
  db.run(
    wholly ? "INSERT INTO words (words) VALUES ('optimize')" : "INSERT INTO words (words, rank) VALUES ('merge', 2000)",
  );
}

/** About a megabyte. */
const PAGES_A_STEP = 250;

/** Says whether it changed the index. `merge` with a negative count begins to merge all parts into one. */
function command(db: Database, name: 'merge' | 'usermerge', count: number): boolean {
  const changes = (): number => db.column<number>('SELECT total_changes()')[0] ?? 0;
  const before = changes();
  db.run('INSERT INTO words (words, rank) VALUES (?, CAST(? AS INTEGER))', name, count);
  return changes() - before > 1;
}

/**
 * Writes the whole index anew in small steps, without the words of replaced texts. Nothing less removes one word: FTS5's
 * `secure-delete` has no effect on a table without content.
 */
export function* rewriteIndex(db: Database): Generator<void> {
  // An entry that comes and goes adds a part. FTS5 then starts over, where a merge under way may have copied the word.
  indexText(db, 0, 'x');
  indexText(db, 0, '');
  // With the usual four, the parts that are added meanwhile can stall the merge.
  command(db, 'usermerge', 2);
  command(db, 'merge', -PAGES_A_STEP);
  do yield;
  while (command(db, 'merge', PAGES_A_STEP));
  command(db, 'usermerge', 4);
}
