// Just enough of GGUF version 3 to write a model with 32-bit tensors.
const ALIGNMENT = 32;
const TYPES = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };

function number(method: string, size: number, value: number | bigint) {
  const bytes = Buffer.alloc(size);
  bytes[method](value);
  return bytes;
}

const u64 = (value: number) => number('writeBigUInt64LE', 8, BigInt(value));

const encode = {
  u32: (value) => number('writeUInt32LE', 4, value),
  i32: (value) => number('writeInt32LE', 4, value),
  f32: (value) => number('writeFloatLE', 4, value),
  bool: (value) => Buffer.of(Number(value)),
  string: (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]),
};

export type Metadata = Record<string, [type: keyof typeof encode, value: unknown]>;

export class Matrix {
  readonly values: Float32Array;

  /** With no `rows` it is a vector. */
  constructor(
    readonly columns: number,
    readonly rows?: number,
  ) {
    this.values = new Float32Array(columns * (rows ?? 1));
  }

  put(row: number, column: number, value: number) {
    this.values[row * this.columns + column] = value;
  }
}

const padded = (bytes: Buffer) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

export function gguf(metadata: Metadata, tensors: Record<string, Matrix>): Buffer {
  const header = [
    Buffer.from('GGUF'),
    encode.u32(3),
    u64(Object.keys(tensors).length),
    u64(Object.keys(metadata).length),
  ];
  for (const [key, [type, value]] of Object.entries(metadata)) {
    header.push(encode.string(key));
    if (!Array.isArray(value)) header.push(encode.u32(TYPES[type]), encode[type](value));
    else
      header.push(
        encode.u32(TYPES.array),
        encode.u32(TYPES[type]),
        u64(value.length),
        Buffer.concat(value.map(encode[type])),
      );
  }
  const data = [];
  for (const [name, { columns, rows, values }] of Object.entries(tensors)) {
    const shape = rows ? [columns, rows] : [columns];
    const offset = data.reduce((sum, bytes) => sum + bytes.length, 0);
    header.push(
      encode.string(`${name}.weight`),
      encode.u32(shape.length),
      ...shape.map(u64),
      encode.u32(0),
      u64(offset),
    );
    data.push(padded(Buffer.from(values.buffer)));
  }
  return Buffer.concat([padded(Buffer.concat(header)), ...data]);
}
