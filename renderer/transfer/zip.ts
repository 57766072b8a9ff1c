const LOCAL_FILE = 0x04034b50;
const DIRECTORY_ENTRY = 0x02014b50;
const DIRECTORY_END = 0x06054b50;
const VERSION = 20;
const UTF8_NAMES = 0x0800;
/** 1 January 1980, so that the same files give the same archive. */
const DATE = 0x21;
const MOST_FILES = 0xffff;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

const crc32 = (bytes: Uint8Array): number =>
  ~bytes.reduce((crc, byte) => (CRC_TABLE[(crc ^ byte) & 0xff] ?? 0) ^ (crc >>> 8), -1);

const u16 = (...values: number[]): number[] => values.flatMap((value) => [value & 0xff, (value >>> 8) & 0xff]);
const u32 = (...values: number[]): number[] => values.flatMap((value) => u16(value, value >>> 16));

/** An uncompressed ZIP archive, since a page may start only one download for a click. */
export function zip(files: { name: string; bytes: Uint8Array<ArrayBuffer> }[]): Blob {
  if (files.length > MOST_FILES) throw new Error('That is too many files for one archive. Use `midstream export`.');
  const parts: Uint8Array<ArrayBuffer>[] = [];
  const directory: number[] = [];
  let offset = 0;
  for (const { name, bytes } of files) {
    const path = new TextEncoder().encode(name);
    const about = [
      ...u16(VERSION, UTF8_NAMES, 0, 0, DATE),
      ...u32(crc32(bytes), bytes.length, bytes.length),
      ...u16(path.length, 0),
    ];
    const header = Uint8Array.from([...u32(LOCAL_FILE), ...about, ...path]);
    directory.push(...u32(DIRECTORY_ENTRY), ...u16(VERSION), ...about, ...u16(0, 0, 0), ...u32(0, offset), ...path);
    parts.push(header, bytes);
    offset += header.length + bytes.length;
  }
  const end = [
    ...u32(DIRECTORY_END),
    ...u16(0, 0, files.length, files.length),
    ...u32(directory.length, offset),
    ...u16(0),
  ];
  return new Blob([...parts, Uint8Array.from(directory), Uint8Array.from(end)]);
}
