import { isUtf8 } from 'node:buffer';
import type { Content } from '../../model/block';
import { asObject, asString, type JsonPath } from '../../model/json';
import { type Message, NEW } from '../../model/prompt';
import { utf8 } from '../../wire/text';
import { type ContentOf, defined, text } from '../common/content';
import { type RequestWriter, Source } from '../common/requests/request-writer';
import type { Losses } from './losses';

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|javascript)$/;

/** What an API lets a client say about how a file is to be read. */
const HINTS = ['detail', 'context', 'mediaResolution', 'media_resolution', 'videoMetadata', 'video_metadata'];

/** A file that is only named by its id has no `media`. */
export const isFile = ({ type, media }: ContentOf<'other'>): boolean =>
  media !== undefined || /^(input_)?(image|file|document)$/.test(type);

/** Google's Python SDK writes base64 in the alphabet for URLs, which only Google reads. */
const standardBase64 = (data: string): string =>
  data.includes('_') || data.includes('-') ? Buffer.from(data, 'base64').toString('base64') : data;

/** A PDF may well be valid UTF-8. */
const isText = (data: string): boolean => !data.startsWith('JVBE') && isUtf8(Buffer.from(data, 'base64'));

/** A file with nothing of how its own API spelled it. One of text becomes that text, which every server takes. */
export function detachedFile({ type, media = {}, wire }: ContentOf<'other'>, path: JsonPath, losses: Losses): Content {
  const sent = { ...asObject(asObject(wire)[type]), ...asObject(wire) };
  for (const hint of HINTS) {
    if (sent[hint] && sent[hint] !== 'auto') losses.add(path, `A file's ${hint} is not passed on.`, false);
  }
  const name = asString(sent.filename ?? sent.title);
  // OpenAI's `file_data` may be base64 without the start of a data URL.
  const isBare = media.url !== undefined && media.url === sent.file_data && !media.url.includes(':');
  const [data, url] = isBare ? [media.url] : [media.data, media.url];
  if (data && (isBare ? isText(data) : TEXT_TYPE.test(media.type ?? '') && !media.type?.startsWith('image/'))) {
    return text((name ? `${name}:\n` : '') + utf8(Buffer.from(data, 'base64')), 'text');
  }
  const plain = defined({ type: media.type, data: data && standardBase64(data), url, name });
  return { kind: 'other', type, media: plain, sources: [] };
}

/** Whether the server's API has a form for this file, in a message of this role. */
export function takesFile(server: RequestWriter, file: Content, role: Message['role']): boolean {
  if (role !== 'user' && !(role === 'assistant' && server.has.modelMedia)) return false;
  const source = new Source();
  server.message({ role, parts: [{ ...file, path: NEW }], path: NEW }, source);
  return source.unwritten.length === 0;
}
