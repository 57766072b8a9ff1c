import type { Content } from '../../model/block';
import { defineConstraint } from '../define';
import { IMAGE, type PartOf, user } from '../support/sketch';
import { findContent, isImage, type Misfit } from './support/media';

/** How each format begins, in base64. */
const OPENINGS = { iVBORw0K: 'image/png', '/9j/': 'image/jpeg', R0lGOD: 'image/gif', UklGR: 'image/webp' };

function retyped(content: Content): Misfit | undefined {
  if (content.kind !== 'other' || !content.media?.type) return undefined;
  const { media } = content;
  const type = Object.entries(OPENINGS).find(([opening]) => media.data?.startsWith(opening))?.[1];
  // Sound and video may begin as WebP does.
  if (type === 'image/webp' && !isImage(content)) return undefined;
  if (!type || type === media.type) return undefined;
  const becomes = { ...content, wire: undefined, media: { ...media, type } };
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
  find: (prompt) => findContent(prompt, retyped),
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
