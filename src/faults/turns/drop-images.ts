import { z } from 'zod';
import type { Content } from '../../model/block';
import type { JsonPath } from '../../model/json';
import { allParts, type Prompt } from '../../model/prompt';
import { defineConstraint } from '../define';
import { fingerprint } from '../support/digest';
import { IMAGE, text, user } from '../support/sketch';
import { contentOf, findContent, isImage } from './support/media';

const REMOVED = '[image removed]';

const options = z.object({
  keep: z.int().min(0).optional().describe('How many of the latest images stay. Without it and `only`, none.'),
  only: z.array(z.string()).default([]).describe('Fingerprints of the images to drop. A fix fills them in.'),
});

/** Each image in the history, with the place of the part that is it or holds it. */
export const imagesIn = (prompt: Prompt): { image: Content; path: JsonPath }[] =>
  allParts(prompt).flatMap((part) =>
    [part, ...contentOf(part)].filter(isImage).map((image) => ({ image, path: part.path })),
  );

export const sourceOf = (image: Content): string =>
  (image.kind === 'other' && (image.media?.data ?? image.media?.url)) || '';

export const dropImages = defineConstraint({
  id: 'drop-images',
  title: 'Drop images',
  description:
    'For a model that reads only text, a few images, or not this one: each image that goes becomes the words "[image removed]".',
  group: 'History',
  loses: 'An image',
  options,
  find(prompt, { body, options: { keep, only } }) {
    const images = imagesIn(prompt).map(({ image }) => image);
    const isRefused = (image: Content): boolean => only.length > 0 && only.includes(fingerprint(sourceOf(image)));
    const surplus = images.length - (keep ?? (only.length > 0 ? images.length : 0));
    const going = new Set(images.filter((image, at) => isRefused(image) || at < surplus));
    return findContent(prompt, body, (content) =>
      going.has(content) ? { what: 'an image', becomes: text(REMOVED) } : undefined,
    );
  },
  examples: {
    'An image from the user': { prompt: [user('What is this?', IMAGE)], becomes: [user('What is this?', REMOVED)] },
  },
});
