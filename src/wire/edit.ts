import type { Json, JsonPath } from '../model/json';

/** Stands for the original text at a path, so that a moved number or string keeps its exact spelling. */
export class Copy {
  constructor(
    readonly path: JsonPath,
    readonly quoted = false,
  ) {}
}

/** An object or array taken from the edited document keeps its original bytes wherever it is placed. */
export type EditValue = Json | Copy | EditValue[] | { [key: string]: EditValue | undefined };

/** Paths always name places in the document as it was, whatever other edits of the same list do. */
export type Edit =
  | { op: 'set'; path: JsonPath; value: EditValue }
  | { op: 'insert'; path: JsonPath; value: EditValue }
  | { op: 'remove'; path: JsonPath }
  | { op: 'rename'; path: JsonPath; to: string };

/** Replaces a value, or adds a member to the object at the path's parent. */
export const set = (path: JsonPath, value: EditValue): Edit => ({ op: 'set', path, value });

/** Adds an array element before the one at `path`; the array's length appends. Several keep their order. */
export const insert = (path: JsonPath, value: EditValue): Edit => ({ op: 'insert', path, value });

export const remove = (path: JsonPath): Edit => ({ op: 'remove', path });

/** Renames a member in place, replacing any that has the new name. Edits inside it use the old name. */
export const rename = (path: JsonPath, to: string): Edit => ({ op: 'rename', path, to });

export const copy = (path: JsonPath): Copy => new Copy(path);

/** The original text at a path, as a JSON string. */
export const quote = (path: JsonPath): Copy => new Copy(path, true);
