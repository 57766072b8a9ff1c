import { UserError } from '../../../model/errors';
import type { Frame } from '../../../model/frame';
import { asObject, asString, isObject, type JsonObject } from '../../../model/json';
import { asBuffer } from '../../../wire/text';
import { apiOfEvent } from '../../detect';

// A saved body is read leniently, so a file that only contains replies would pass for one. These refuse it by name.

const UNPACK = 'Unpack it, and give the files in it.';
const EXPORT_AGAIN = 'which cannot be read back. Export the exchanges as a fixture, with --format midstream.';

/** Each is tried on the start of the file, read as one character a byte. */
const OTHER_FILES: [start: RegExp, cause: string][] = [
  [/^PK[^ -~]{2}/, `It is a zip archive. ${UNPACK}`],
  [/^.{257}ustar/s, `It is a tar archive. ${UNPACK}`],
  [/^(?:7z\xbc\xaf|Rar!|\xfd7zXZ|BZh\d)/, `It is a 7z, RAR, xz or bzip2 archive. ${UNPACK}`],
  [/^SQLite format 3/, 'It is a database. To open a Midstream store, give its folder as --data-dir.'],
  [/^\d+:\d+:(?:type|websocket|response|version);/, "It is mitmproxy's own format. Export it from mitmproxy as HAR."],
  [/^\s*# Bug report\s+Captured with Midstream/, `It is a Markdown report of Midstream's, ${EXPORT_AGAIN}`],
  [/^\s*<!doctype html>.{0,600}<title>Midstream</is, `It is a page that Midstream exported, ${EXPORT_AGAIN}`],
  [/^\s*\/\/ Recorded with Midstream/, `It is test code that Midstream exported, ${EXPORT_AGAIN}`],
  [/^\s*\{\s*"resourceSpans"/, `It holds OpenTelemetry spans, ${EXPORT_AGAIN}`],
];

const START_BYTES = 1024;

export function refuseOtherFile(file: Uint8Array): void {
  const start = asBuffer(file).toString('latin1', 0, START_BYTES);
  const cause = OTHER_FILES.find(([pattern]) => pattern.test(start))?.[1];
  if (cause) throw new UserError(cause);
}

/** One fence is how a reply is pasted into a chat. With more, nothing tells which holds the reply. */
export function refuseSeveralBlocks(text: string): void {
  const blocks = Math.ceil((text.match(/^ {0,3}`{3,}\w*\s*$/gm)?.length ?? 0) / 2);
  if (blocks > 1) throw new UserError(`It is a document with ${blocks} code blocks. Save the reply by itself.`);
}

const LAST_EVENT = /^(?:message(?:_stop|Stop|-end)|(?:response|interaction)\.(?:completed?|failed|incomplete))$/;
const WHOLE_REPLY = /^(?:chat\.completion|response|message)$/;

const idOf = (event: JsonObject): string | undefined =>
  asString(event.id ?? event.responseId ?? asObject(event.message).id ?? asObject(event.response).id);

const isWhole = (event: JsonObject): boolean => WHOLE_REPLY.test(asString(event.object ?? event.type) ?? '');

/** Gemini has no closing event, and may give its finish reason more than once. */
const givesFinish = ({ data }: Frame): boolean => data?.includes('"finishReason"') ?? false;

function closes({ data, name, json }: Frame): boolean {
  const event = asObject(json);
  const type = asString(event.type ?? event.event_type) ?? name ?? '';
  return data?.trim() === '[DONE]' || event.done === true || LAST_EVENT.test(type) || isWhole(event);
}

/** A server may send stray events after its last. A second reply has an id of its own, or an end of its own. */
export function refuseSeveralReplies(frames: Frame[]): void {
  let id: string | undefined;
  let finished = false;
  let closed = false;
  let firstAfter: Frame | undefined;
  for (const frame of frames) {
    const { json, name } = frame;
    const event = isObject(json) && apiOfEvent(json, name) ? json : undefined;
    const ownId = event && idOf(event);
    const isAnother =
      ((closed || finished) && ownId && id && ownId !== id) ||
      (closed && closes(frame) && (firstAfter || (event && isWhole(event))));
    if (isAnother) {
      const place = `The second begins at event ${(firstAfter ?? frame).index + 1}.`;
      throw new UserError(`It holds more than one reply. ${place} Save each in a file of its own.`);
    }
    if (closed && event && !closes(frame)) firstAfter ??= frame;
    id = ownId || id;
    finished ||= givesFinish(frame);
    closed ||= closes(frame);
  }
}
