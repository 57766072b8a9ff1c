import { formatPath, type Json, type JsonPath } from '../model/json';
import { Copy, type Edit, type EditValue } from './edit';
import { longIntegersIn, mayBeRounded, printExactly } from './exact-integers';
import { OPEN_ARRAY, OPEN_OBJECT } from './json-scanner';
import { type Member, type Span, Spans } from './splice-spans';
import { asBuffer } from './text';

/** The edits at one place of the document, and those inside it. */
interface Plan {
  path: JsonPath;
  value?: EditValue;
  removed?: boolean;
  renamed?: string;
  inserted: EditValue[];
  inner: Map<string, Plan>;
}

/**
 * Splices edits into the bytes that `parsed` came from. Whatever no edit names keeps its bytes, and with no effective
 * edit the same array comes back. Removing or replacing a value overrides the edits inside it.
 */
export function applyEdits(bytes: Uint8Array, parsed: Json, edits: readonly Edit[]): Uint8Array {
  if (edits.length === 0) return bytes;
  const source = asBuffer(bytes);
  const result = new Splicer(new Spans(source), parsed).run(planOf(edits));
  return result.equals(source) ? bytes : result;
}

function planOf(edits: readonly Edit[]): Plan {
  const root: Plan = { path: [], inserted: [], inner: new Map() };
  for (const edit of edits) {
    if (edit.path.length === 0 && edit.op !== 'set') throw new Error(`Cannot ${edit.op} the whole body`);
    let plan = root;
    for (const step of edit.path) {
      const inner = plan.inner.get(String(step)) ?? { path: [...plan.path, step], inserted: [], inner: new Map() };
      plan.inner.set(String(step), inner);
      plan = inner;
    }
    if (edit.op === 'set') Object.assign(plan, { value: edit.value, removed: edit.value === undefined });
    else if (edit.op === 'insert') plan.inserted.push(edit.value);
    else if (edit.op === 'rename') plan.renamed = edit.to;
    else Object.assign(plan, { value: undefined, removed: true });
  }
  return root;
}

/** What a plan makes of a place where nothing stands: its value, or the objects that lead to the values inside it. */
function valueFromNothing(plan: Plan): EditValue | undefined {
  if (plan.value !== undefined || plan.removed) return plan.value;
  const inner = [...plan.inner];
  const inserted = inner.flatMap(([, element]) => element.inserted);
  if (inserted.length) return inserted;
  const members = inner
    .map(([key, member]) => [key, valueFromNothing(member)] as const)
    .filter(([, value]) => value !== undefined);
  if (members.length === 0) return undefined;
  if (inner.some(([, member]) => typeof member.path.at(-1) === 'number')) throw noPlace(plan);
  return Object.fromEntries(members);
}

const noPlace = (plan: Plan): Error => new Error(`The edit does not fit what stands at ${formatPath(plan.path)}`);

type Origin = { parent: object; key: string | number } | null;

class Splicer {
  private readonly pieces: Uint8Array[] = [];
  private origins: Map<object, Origin> | undefined;
  private longIntegers: Map<unknown, string> | undefined;

  constructor(
    private readonly spans: Spans,
    private readonly parsed: Json,
  ) {}

  run(plan: Plan): Buffer {
    const { root, bytes } = this.spans;
    this.keep(0, root.start);
    this.value(root, plan);
    this.keep(root.end, bytes.length);
    return Buffer.concat(this.pieces);
  }

  private keep(start: number, end: number): void {
    if (end > start) this.pieces.push(this.spans.bytes.subarray(start, end));
  }

  private text(text: string): void {
    this.pieces.push(Buffer.from(text));
  }

  private value(span: Span, plan: Plan | undefined): void {
    const opener = this.spans.bytes[span.start];
    if (plan?.value !== undefined) this.write(plan.value);
    else if (!plan?.inner.size) this.keep(span.start, span.end);
    else if (opener === OPEN_OBJECT || opener === OPEN_ARRAY) this.container(span, plan);
    else this.scalar(span, plan);
  }

  /** Clients write null for an absent object, so null gives way as absence does. */
  private scalar(span: Span, plan: Plan): void {
    const made = valueFromNothing(plan);
    if (made === undefined) this.keep(span.start, span.end);
    else if (this.spans.bytes.toString('latin1', span.start, span.end) === 'null') this.write(made);
    else throw noPlace(plan);
  }

  private container(span: Span, plan: Plan): void {
    const members = this.spans.members(span);
    const keyed = this.spans.bytes[span.start] === OPEN_OBJECT;
    let written = 0;
    const separate = (like: Member | undefined): void => {
      if (written++) this.text(',');
      if (like) this.keep(like.lead, like.name.start);
    };
    const add = (value: EditValue | undefined, key?: string): void => {
      if (value === undefined) return;
      separate(members.at(-1));
      if (key !== undefined) this.text(`${JSON.stringify(key)}:`);
      this.write(value);
    };

    const displaced = this.displacedKeys(span, plan);
    this.keep(span.start, span.start + 1);
    for (const member of members) {
      const inner = plan.inner.get(String(member.key));
      if (inner?.inserted.length && keyed) throw noPlace(plan);
      for (const value of inner?.inserted ?? []) add(value);
      const shadowed = keyed && inner && this.spans.member(span, member.key) !== member;
      if (inner?.removed || shadowed || (displaced.has(member.key) && inner?.renamed === undefined)) continue;
      separate(member);
      if (keyed && inner?.renamed !== undefined) this.text(JSON.stringify(inner.renamed));
      else this.keep(member.name.start, member.name.end);
      this.keep(member.name.end, member.start);
      this.value(member, inner);
      this.keep(member.end, member.trail);
    }
    for (const [key, inner] of plan.inner) {
      if (this.spans.member(span, keyed ? key : Number(key))) continue;
      const value = valueFromNothing(inner);
      const fits = keyed ? inner.inserted.length === 0 : Number(key) === members.length;
      if (!fits && (value !== undefined || inner.inserted.length)) throw noPlace(plan);
      for (const element of inner.inserted) add(element);
      if (!displaced.has(key)) add(value, keyed ? key : undefined);
    }
    this.keep(members.at(-1)?.end ?? span.start + 1, span.end);
  }

  /** The names that renamed members take over. */
  private displacedKeys(span: Span, plan: Plan): Set<string | number> {
    const keys = new Set<string | number>();
    for (const [key, { renamed, removed }] of plan.inner)
      if (renamed !== undefined && !removed && this.spans.member(span, key)) keys.add(renamed);
    return keys;
  }

  private write(value: EditValue | undefined): void {
    if (typeof value !== 'object' || value === null) {
      this.text((mayBeRounded(value) && this.digitsOf(value)) || printExactly(value));
      return;
    }
    const path = value instanceof Copy ? value.path : this.pathOf(value);
    if (path) {
      const span = path.reduce<Span | undefined>(
        (outer, step) => outer && this.spans.member(outer, step),
        this.spans.root,
      );
      if (!span) throw new Error(`There is nothing to copy at ${formatPath(path)}`);
      const quoted = value instanceof Copy && value.quoted;
      if (quoted) this.write(this.spans.bytes.toString('utf8', span.start, span.end));
      else this.keep(span.start, span.end);
      return;
    }
    const list = Array.isArray(value);
    const entries = Object.entries(value).filter(([, member]) => list || member !== undefined);
    this.text(list ? '[' : '{');
    for (const [at, [key, member]] of entries.entries()) {
      this.text(`${at ? ',' : ''}${list ? '' : `${JSON.stringify(key)}:`}`);
      this.write(member);
    }
    this.text(list ? ']' : '}');
  }

  /** An integer that parsing rounded, and that an edit has put elsewhere, as the document spells it. */
  private digitsOf(rounded: unknown): string | undefined {
    this.longIntegers ??= longIntegersIn(this.spans.bytes.toString('latin1'));
    return this.longIntegers.get(rounded);
  }

  /** Where an object stands in the parsed document, if it came from there. */
  private pathOf(value: object): JsonPath | undefined {
    this.origins ??= originsOf(this.parsed);
    if (!this.origins.has(value)) return undefined;
    const path: (string | number)[] = [];
    for (let origin = this.origins.get(value); origin; origin = this.origins.get(origin.parent))
      path.unshift(origin.key);
    return path;
  }
}

function originsOf(root: Json): Map<object, Origin> {
  const origins = new Map<object, Origin>();
  if (typeof root === 'object' && root !== null) origins.set(root, null);
  // A Map's iterator visits entries added during the loop, which makes this a walk without recursion.
  for (const parent of origins.keys())
    for (const [key, child] of Array.isArray(parent) ? parent.entries() : Object.entries(parent))
      if (typeof child === 'object' && child !== null) origins.set(child, { parent, key });
  return origins;
}
