import { isDeepStrictEqual } from 'node:util';
import { asObject, isObject, type JsonObject, parseJson } from '../../model/json';
import { Nesting } from '../../wire/json-scanner';
import { asText, filled } from '../common/content';

/** One call, as far as its deltas have told of it. */
export class StreamedCall {
  id = '';
  name = '';
  arguments = '';
  isBlank = true;
  isFreeform = false;
  /** Arguments have come without the name, so the name is whole. */
  isPastName = false;
  /** Whether its second delta had another id than its first. */
  changesId: boolean | undefined;
  /** Its name came again after its arguments had closed. Only what follows can tell whether a new call began. */
  isNamedAgain = false;
  readonly nesting = new Nesting();

  constructor(
    /** Counts from 0, in order of first appearance. */
    readonly position: number,
    /** The index that the server first gave it. */
    readonly index: string | undefined,
  ) {}
}

export interface CallDelta {
  /** As text, since servers send `0` and `"0"` alike. */
  index: string | undefined;
  id: string;
  name: string;
  text: string;
  isFreeform: boolean;
}

export interface Placement extends CallDelta {
  call: StreamedCall;
  /** `names` brings the name or more of it, and `echo` sends a finished call's arguments again. */
  role: 'opens' | 'continues' | 'names' | 'echo';
}

export function readCallDelta(entry: JsonObject): CallDelta {
  const isFreeform = isObject(entry.custom) && !asObject(entry.function).name;
  const body = asObject(isFreeform ? entry.custom : (entry.function ?? entry));
  return {
    index: typeof entry.index === 'number' ? `${entry.index}` : asText(entry.index) || undefined,
    id: filled(entry.id) ?? '',
    name: filled(body.name) ?? '',
    text: asText(isFreeform ? body.input : body.arguments),
    isFreeform,
  };
}

const isSameJson = (one: string, other: string): boolean =>
  one === other || (opensObject(one) && isDeepStrictEqual(parseJson(one) ?? one, parseJson(other)));

const opensObject = (text: string): boolean => text.trimStart().startsWith('{');

/**
 * Works out which call each streamed delta of one message belongs to. Servers omit, reuse and quote indexes, omit and
 * change ids, and send names late, again, in pieces or in growing form. The names of the declared tools, where they
 * are known, settle what the deltas leave open.
 */
export class CallSorter {
  readonly calls: StreamedCall[] = [];
  private readonly byIndex = new Map<string, StreamedCall>();
  private readonly byId = new Map<string, StreamedCall>();
  private last: StreamedCall | undefined;
  private names: string[] | undefined;

  constructor(private readonly declaredNames: () => string[] = () => []) {}

  /** Null for a placeholder: a delta that says nothing, and continues no call. */
  place(entry: JsonObject): Placement | null {
    const delta = readCallDelta(entry);
    const { index, id, name, text, isFreeform } = delta;
    const known = this.find(delta);
    if (!known && !id && !name && !text) return null;
    if (known && this.isEcho(known, delta)) return { ...delta, call: known, role: 'echo' };
    const call = known && !this.beginsAnother(known, delta) ? known : this.open(delta, known);
    const before = call.name;
    if (call === known) {
      call.changesId ??= id !== '' && call.id !== '' && id !== call.id;
      call.isNamedAgain ||= name !== '' && !id && call.nesting.closed;
    }
    if (index !== undefined) this.byIndex.set(index, call);
    if (id) this.byId.set(id, call);
    this.last = call;
    call.id ||= id;
    call.name = this.nameAfter(call, name);
    call.isFreeform ||= isFreeform;
    call.isPastName ||= call.name !== '' && !name && text !== '';
    call.arguments += text;
    call.isBlank &&= text.trim() === '';
    call.nesting.read(text);
    const goesOn = call.name === before ? 'continues' : 'names';
    return { index, id, name, text, isFreeform, call, role: call === known ? goesOn : 'opens' };
  }

  /** Whether a later delta may still bring the name, or more of it. */
  mayBeRenamed({ name, isPastName, nesting }: StreamedCall): boolean {
    if (!name) return true;
    if (isPastName || nesting.closed) return false;
    return !this.declared.includes(name) || this.declared.some((other) => other !== name && other.startsWith(name));
  }

  private get declared(): string[] {
    this.names ??= this.declaredNames();
    return this.names;
  }

  private beginsDeclared(start: string): boolean {
    return this.declared.some((name) => name.startsWith(start));
  }

  private find({ index, id, name, text }: CallDelta): StreamedCall | undefined {
    const withId = id ? this.byId.get(id) : undefined;
    if (index === undefined) return withId ?? this.last;
    const atIndex = this.byIndex.get(index);
    if (atIndex) return withId?.index === index && atIndex.id !== id ? withId : atIndex;
    if (name || id) return name ? undefined : withId;
    // Some bridges announce a call under one index, and send its arguments under others.
    const { last } = this;
    return last?.name && !last.nesting.closed && (last.isBlank || !opensObject(text)) ? last : undefined;
  }

  /** Some servers end a call by sending its arguments again, alone or with its id and name. */
  private isEcho(call: StreamedCall, { id, name, text }: CallDelta): boolean {
    if (!call.nesting.closed || !isSameJson(text, call.arguments)) return false;
    if (id ? id !== call.id : name) return false;
    return name ? name === call.name : !call.isNamedAgain && !call.isFreeform;
  }

  private beginsAnother(call: StreamedCall, { id, name, text }: CallDelta): boolean {
    const hasNewId = id !== '' && call.id !== '' && !this.byId.has(id);
    // An id alone announces a call whose name is still to come.
    const isAnnounced = hasNewId && !name && !text && !call.changesId;
    if (isAnnounced && (call.nesting.closed || !call.name || call.changesId === false)) return true;
    if (!call.name) return false;
    if (call.nesting.closed && !call.isFreeform) {
      if (!text.trim()) return name !== '' && (hasNewId || name !== call.name);
      // Some bridges open every call with `{}`, and then stream its real arguments.
      if (call.arguments === '{}' && id !== '' && id === call.id && name === call.name) return false;
      return name !== '' || hasNewId || call.isNamedAgain;
    }
    if (!name) return false;
    if (!hasNewId) return call.isBlank && this.isAnotherName(call.name, name);
    // A new id is a new call, unless the server makes up one for each delta.
    if (call.isBlank || !name.startsWith(call.name)) return true;
    return call.changesId === undefined ? !text.trim() || opensObject(text) : !call.changesId;
  }

  private isAnotherName(earlier: string, name: string): boolean {
    const mayGoOn = name.startsWith(earlier) || this.beginsDeclared(earlier + name);
    return !mayGoOn && this.declared.includes(earlier) && this.beginsDeclared(name);
  }

  private nameAfter({ name: earlier, isBlank }: StreamedCall, name: string): string {
    if (!earlier || !name) return earlier || name;
    const isPiece = this.beginsDeclared(earlier + name) && !this.declared.includes(name);
    if (name.startsWith(earlier) && !isPiece) return name;
    return isBlank || isPiece ? earlier + name : earlier;
  }

  private open({ index, name }: CallDelta, previous: StreamedCall | undefined): StreamedCall {
    const call = new StreamedCall(this.calls.length, index);
    if (previous?.isNamedAgain && (!name || this.beginsDeclared(previous.name + name))) call.name = previous.name;
    this.calls.push(call);
    return call;
  }
}
