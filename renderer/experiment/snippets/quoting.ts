/** What a terminal would act on when it is pasted, or an editor would hide or break a line at. */
const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

const digits = (value: number, radix: number, width: number): string => value.toString(radix).padStart(width, '0');

/** One word of a POSIX shell. Nothing has a meaning between single quotes. */
export const shellWord = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** A shell command that writes `text`. `printf` is built into the shell, so no limit on arguments applies. */
export function shellPrint(text: string): string {
  if (text.replaceAll('\n', '').search(UNSEEN) < 0) return `printf %s ${shellWord(text)}`;
  const octal = (character: string): string =>
    [...new TextEncoder().encode(character)].map((byte) => `\\0${digits(byte, 8, 3)}`).join('');
  return `printf %b ${shellWord(text.replaceAll('\\', '\\\\').replace(UNSEEN, octal))}`;
}

function literal(text: string, astral: (code: number) => string): string {
  const escaped = (character: string): string => {
    const code = character.codePointAt(0) ?? 0;
    if (character === '\n') return '\\n';
    return code > 0xffff ? astral(code) : `\\u${digits(code, 16, 4)}`;
  };
  return `'${text.replace(/['\\]/g, '\\$&').replace(UNSEEN, escaped)}'`;
}

export const javaScriptString = (text: string): string => literal(text, (code) => `\\u{${code.toString(16)}}`);
export const pythonString = (text: string): string => literal(text, (code) => `\\U${digits(code, 16, 8)}`);
