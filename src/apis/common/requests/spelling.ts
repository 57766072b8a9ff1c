import type { Content, Other } from '../../../model/block';
import { isObject, type JsonObject } from '../../../model/json';
import { parseExactly } from '../../../wire/exact-integers';

/** A call's arguments, for an API that takes an object. Text that is no object is kept as its one member. */
export function argumentsObject(text: string): JsonObject {
  const parsed = text.trim() ? parseExactly(text) : {};
  return isObject(parsed) ? parsed : { arguments: text };
}

/** Texts as one. Those that carry citations were cut out of one passage. */
export function joinTexts(parts: Content[]): string {
  const texts = parts.filter((part) => part.kind === 'text');
  return texts.map(({ text }) => text).join(texts.some(({ citations }) => citations) ? '' : '\n\n');
}

const BASE64_OPENINGS = { '/9j/': 'image/jpeg', R0lG: 'image/gif', UklG: 'image/webp', JVBE: 'application/pdf' };

/** By the extension of an address. */
const FILE_TYPES = 'image/jpeg image/png image/gif image/webp audio/wav audio/mp3 video/mp4 video/webm'.split(' ');

/** By a word in the type of a part. */
const USUAL_TYPES = { image: 'image/png', audio: 'audio/wav', video: 'video/mp4' };

function guessType({ data, url = '' }: NonNullable<Other['media']>, partType: string): string {
  const extension = /\.(\w+)$/.exec(url.split('?')[0] ?? '')?.[1]?.toLowerCase() ?? '';
  return (
    Object.entries(BASE64_OPENINGS).find(([start]) => data?.startsWith(start))?.[1] ??
    FILE_TYPES.find((type) => type.endsWith(`/${extension.replace('jpg', 'jpeg')}`)) ??
    Object.entries(USUAL_TYPES).find(([word]) => partType.includes(word))?.[1] ??
    'application/pdf'
  );
}

export interface Media {
  isImage: boolean;
  /** Neither an image, nor sound, nor video. */
  isDocument: boolean;
  type: string;
  data?: string;
  /** Its address, or a `data:` URL. */
  url: string;
  name?: string;
}

/** The image or file of a part. Ollama's images come without a type, and most addresses do. */
export function mediaOf({ media, type: partType }: Other): Media | undefined {
  if (!media?.data && !media?.url) return undefined;
  const type = media.type?.replace('image/jpg', 'image/jpeg') || guessType(media, partType);
  const url = media.url ?? `data:${type};base64,${media.data}`;
  const isDocument = !/^(image|audio|video)\//.test(type);
  return { isImage: type.startsWith('image/'), isDocument, type, data: media.data, url, name: media.name };
}

/** An object of the members that are set, or nothing when none is. */
export function group(members: JsonObject): JsonObject | undefined {
  const set = Object.entries(members).filter(([, value]) => value !== undefined);
  return set.length > 0 ? Object.fromEntries(set) : undefined;
}
