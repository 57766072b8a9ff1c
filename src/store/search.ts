import type { Database } from './database';

/** These scripts put no space between words, so each character is indexed as one and a word is a phrase of them. */
const UNSPACED = /[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/g;
/** Keys, hashes and base64, which nobody types and which would be most of the index. */
const NOISE = /[A-Za-z0-9+/=]{256,}/g;
const WORD = /[\p{L}\p{N}]/u;
/** A shorter prefix would match much of the index. */
const SHORTEST_PREFIX = 3;

const spaced = (text: string): string => text.replace(UNSPACED, ' $& ');

export function indexText(db: Database, id: number, text: string): void {
  db.run('DELETE FROM words WHERE rowid = ?', id);
  if (text) db.run('INSERT INTO words (rowid, text) VALUES (?, ?)', id, spaced(text.replace(NOISE, ' ')));
}

/**
 * What the user typed as an FTS5 query: every word, "a phrase" in order, and the last word as a prefix. Each is
 * quoted, so nothing in it is an operator. Null when it holds no word.
 */
export function searchQuery(typed: string): string | null {
  const terms = (typed.match(/"[^"]*"|[^\s"]+/g) ?? []).filter((term) => WORD.test(term));
  const phrases = terms.map((term) => `"${spaced(term.replace(/["\p{Cc}]/gu, ' '))}"`);
  const lastWord = /[\p{L}\p{N}]*$/u.exec(terms[terms.length - 1] ?? '')?.[0] ?? '';
  return phrases.length ? phrases.join(' ') + (lastWord.length >= SHORTEST_PREFIX ? '*' : '') : null;
}

/** Drops the words of deleted exchanges. Unless `wholly`, only from the parts that have many, and a bounded amount. */
export function compactIndex(db: Database, wholly: boolean): void {
  db.run(
    wholly ? "INSERT INTO words (words) VALUES ('optimize')" : "INSERT INTO words (words, rank) VALUES ('merge', 2000)",
  );
}
