// The same key is spelled one way in JSON, another in JSON inside JSON, and others in a URL or a web page. Both the key
// and the text are brought to one plain spelling, and compared in that.

const ESCAPE =
  /\\\\*(?:u[\da-fA-F]{4}|[nr])?|[\r\n]|%(?:25){0,3}[\da-fA-F]{2}|&(?:#x[\da-fA-F]{1,4}|#\d{1,5}|amp|lt|gt|quot|apos);/g;
const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&apos;': "'" };

function codeOf(sequence: string): number {
  if (sequence[0] === '%') return Number.parseInt(sequence.slice(-2), 16);
  if (sequence[0] === '&') return Number(sequence.slice(2, -1).replace('x', '0x'));
  return Number.parseInt(sequence.slice(-4), 16);
}

/** Backslashes and line ends count for nothing, since escaping multiplies the one and wrapping adds the other. */
function meaningOf(sequence: string): string {
  if (sequence[0] !== '%' && sequence[0] !== '&' && sequence.at(-5) !== 'u') return '';
  const character = ENTITIES[sequence] ?? String.fromCharCode(codeOf(sequence));
  return '\\\r\n'.includes(character) ? '' : character;
}

export const plainSpelling = (text: string): string => text.replace(ESCAPE, meaningOf);

/** Gives the place in `text` of each character of its plain spelling. Positions must be asked for in rising order. */
export function placesIn(text: string): (position: number) => { start: number; end: number } {
  const escapes = text.matchAll(ESCAPE);
  let next = escapes.next().value;
  /** By how much the text is longer than its plain spelling, up to the next escape. */
  let surplus = 0;
  return (position) => {
    let start: number | undefined;
    for (; next && next.index - surplus <= position; next = escapes.next().value) {
      const { 0: sequence, index } = next;
      const size = meaningOf(sequence).length;
      const isHere = index - surplus === position;
      if (isHere && size) return { start: index, end: index + sequence.length };
      // Bare backslashes belong to the character after them.
      start = isHere && sequence.endsWith('\\') ? index : undefined;
      surplus += sequence.length - size;
    }
    return { start: start ?? position + surplus, end: position + surplus + 1 };
  };
}
