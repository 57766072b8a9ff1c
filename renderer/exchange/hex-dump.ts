const WIDTH = 16;
const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');

/** Offsets, bytes and their printable characters, as `xxd` lays them out. */
export function hexDump(base64: string): string {
  const bytes = atob(base64);
  const lines: string[] = [];
  for (let offset = 0; offset < bytes.length; offset += WIDTH) {
    const row = bytes.slice(offset, offset + WIDTH);
    const codes = Array.from(row, (byte) => hex(byte.charCodeAt(0), 2)).join(' ');
    lines.push(`${hex(offset, 8)}  ${codes.padEnd(3 * WIDTH)} ${row.replace(/[^ -~]/g, '.')}`);
  }
  return lines.join('\n');
}
