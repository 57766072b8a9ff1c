import type { Content } from '../../model/block';
import { isObject, type Json } from '../../model/json';
import { defineConstraint } from '../define';
import { IMAGE, type PartOf, user } from '../support/sketch';
import { findContent, isImage, type Misfit } from './support/media';

/** How each format begins, in base64. */
const OPENINGS = { iVBORw0K: 'image/png', '/9j/': 'image/jpeg', R0lGOD: 'image/gif', UklGR: 'image/webp' };

/** APIs declare a type by itself, at the start of a `data:` URL, or as a format such as `png`. */
function redeclared(wire: Json | undefined, from: string, to: string): Json | undefined {
  if (wire === from) return to;
  if (wire === from.replace('image/', '')) return to.replace('image/', '');
  if (typeof wire === 'string') return wire.startsWith(`data:${from};`) ? wire.replace(from, to) : wire;
  if (!isObject(wire)) return wire;
  return Object.fromEntries(Object.entries(wire).map(([key, member]) => [key, redeclared(member, from, to)]));
}

function retyped(content: Content): Misfit | undefined {
  if (content.kind !== 'other' || !content.media?.type) return undefined;
  const { media } = content;
  const type = Object.entries(OPENINGS).find(([opening]) => media.data?.startsWith(opening))?.[1];
  // Sound and video may begin as WebP does.
  if (type === 'image/webp' && !isImage(content)) return undefined;
  if (!type || type === media.type) return undefined;
  const becomes = { ...content, wire: redeclared(content.wire, media.type ?? '', type), media: { ...media, type } };
  return { what: `an ${type} that is declared as another type`, becomes };
}

const MISLABELLED: PartOf<'other'> = { ...IMAGE, media: { ...IMAGE.media, type: 'image/jpeg' } };

export const correctImageTypes = defineConstraint({
  id: 'correct-image-types',
  title: 'Declare images as what they are',
  description:
    "Clients often take an image's type from its file name. This declares the type that its first bytes show.",
  group: 'History',
  apis: ['anthropic', 'chat', 'responses', 'gemini', 'bedrock'],
  find: (prompt, { body }) => findContent(prompt, body, retyped),
  finding: {
    id: 'image-type-wrong',
    title: 'An image is declared as the wrong type',
    description: 'The image stays in the history, so every later turn fails too.',
    affects: 'Anthropic and Bedrock',
    wording:
      /does not match the (provided|specified) (media|MIME) type|image appears to be|media_type\W+Input should be|detected file MIME type/i,
  },
  examples: {
    'A PNG that is called a JPEG': {
      prompt: [user('What is this?', MISLABELLED)],
      refusal: 'messages.0.content.1.image.source.base64.data: Image does not match the provided media type image/jpeg',
      becomes: [user('What is this?', IMAGE)],
    },
  },
});
