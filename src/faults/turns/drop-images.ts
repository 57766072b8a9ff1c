import { defineConstraint } from '../define';
import { IMAGE, text, user } from '../support/sketch';
import { findContent, isImage } from './support/media';

const REMOVED = '[image removed]';

export const dropImages = defineConstraint({
  id: 'drop-images',
  title: 'Drop images',
  description: 'For a model that reads only text: each image becomes the words "[image removed]".',
  group: 'History',
  loses: 'An image',
  find: (prompt) =>
    findContent(prompt, (content) => (isImage(content) ? { what: 'an image', becomes: text(REMOVED) } : undefined)),
  examples: {
    'An image from the user': { prompt: [user('What is this?', IMAGE)], becomes: [user('What is this?', REMOVED)] },
  },
});
