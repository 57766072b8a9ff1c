import { Buffer } from 'node:buffer';
import type { Frame } from '../../../model/frame';
import { asObject, asString, isObject, type Json, type JsonObject } from '../../../model/json';
import { Nesting, OPEN_OBJECT } from '../../../wire/json-scanner';
import { parseCaptured } from '../../../wire/parse';
import { utf8 } from '../../../wire/text';
import { errorIn } from './errors';

/** One thing that a frame says. `json` is undefined when `data` is not JSON. */
export interface FrameEvent {
  name: string | null;
  data: string;
  json: Json | undefined;
}

/** Whether an event's data is the word that ends a Chat stream. */
export const isDone = (data: string | null): boolean => data !== null && data.length < 16 && data.trim() === '[DONE]';

/** Data that is no payload: nothing, a comment, or a word that says the server is still there. */
export const isKeepaliveData = (data: string): boolean => /^\s*(:.*|ping|keep[-_ ]?alive|heartbeat)?\s*$/is.test(data);

/** Whether data that is no object is a server's word of its failure. */
export const isPlainError = (data: string, name: string | null): boolean =>
  name === 'error' ||
  /^\s*(\[error\]|\w*(error|exception)\b|internal server error|traceback )/i.test(data.slice(0, 80));

type Said = Pick<Frame, 'name' | 'data' | 'json' | 'bytes' | 'problem'>;

const parsed = (data: string, name: string | null): FrameEvent => ({ name, data, json: parseCaptured(data).json });

/** The payloads of one line: several, if it is nothing but objects that follow one another, and without a doubled prefix. */
function payloadsIn(line: string, name: string | null): FrameEvent[] {
  const bytes = Buffer.from(line);
  const events: FrameEvent[] = [];
  for (let at = 0; at >= 0 && at < bytes.length; ) {
    const end = new Nesting().findEnd(bytes, at);
    events.push(parsed(bytes.toString('utf8', at, end < 0 ? undefined : end).replace(/^(\s*data:)+\s*/, ''), name));
    at = end;
  }
  return events.length > 0 && events.every(({ json, data }) => isObject(json) || isDone(data))
    ? events
    : [parsed(line, name)];
}

/** Events that share a frame because the server left out the blank line, the `data:` prefix or the right content type. */
function eventsByLine(frame: Said): FrameEvent[] {
  const events: FrameEvent[] = [];
  let name: string | null = null;
  for (const line of utf8(frame.bytes).split(/[\r\n]+/)) {
    const [prefix = '', field] = /^\s*(data|event|error):\s*/.exec(line) ?? [];
    const value = line.slice(prefix.length).trimEnd();
    if (field === 'event') {
      name = value;
    } else if (field || line.startsWith('{')) {
      for (const event of payloadsIn(value, field === 'error' ? field : name)) events.push(event);
      name = null;
    }
  }
  return events;
}

function looseEvents(frame: Said): FrameEvent[] {
  const { name, data } = frame;
  if (data !== null && !data.includes('\n')) return payloadsIn(data, name);
  // A server that fails mid-stream may write its plain error body into the stream.
  const bare = data === null && frame.bytes.includes(OPEN_OBJECT) ? parsed(utf8(frame.bytes), name) : undefined;
  if (isObject(bare?.json)) return [bare];
  const lines = eventsByLine(frame);
  if (lines.some((event) => isObject(event.json))) return lines;
  return data === null ? lines : [{ name, data, json: undefined }];
}

/** Bedrock's InvokeModel carries each of the model's own events as base64. */
function unwrapped(event: FrameEvent): FrameEvent {
  const inner = event.name === 'chunk' ? asString(asObject(event.json).bytes) : undefined;
  return inner === undefined ? event : parsed(utf8(Buffer.from(inner, 'base64')), null);
}

/** Whether a frame is one object, as nearly all are. */
export const isPlainEvent = <Read extends Said>(frame: Read): frame is Read & { data: string; json: JsonObject } =>
  isObject(frame.json) && frame.name !== 'chunk' && !frame.problem;

/** The events in a frame: one as a rule, none for a comment, and several where the framing is faulty. */
export function eventsOf(frame: Said): FrameEvent[] {
  const { name, data, json, problem } = frame;
  if (problem) return [];
  if (json === undefined || data === null) return looseEvents(frame);
  return (Array.isArray(json) ? json : [json]).map((value) => unwrapped({ name, data, json: value }));
}

/** Servers that fail may write an error into a stream with no `data:` before it. It is then taken for the payload. */
export function withBareError<Read extends Frame>(frame: Read): Read {
  if (frame.data !== null || !frame.bytes.includes(OPEN_OBJECT)) return frame;
  const [event, more] = eventsOf(frame);
  return event && !more && isObject(event.json) && errorIn(event.json, event.name) ? { ...frame, ...event } : frame;
}

/** Whether a stream's last frame stops inside a payload. One whose payloads are whole only lacks its blank line. */
export function isCutOff(frame: Frame): boolean {
  if (frame.complete || frame.json !== undefined || isDone(frame.data)) return false;
  if (frame.data === null) return !/^\s*(:.*\s*)*$/.test(utf8(frame.bytes));
  return !eventsOf(frame).every(({ json, data }) => json !== undefined || isDone(data));
}
