import { NEW } from '../../model/prompt';
import { defineConstraint, replacing } from '../define';
import { ASK, assistant, call, IMAGE, result, text, tool, user } from '../support/sketch';
import { isImage, sayBehindResults, withContent } from './support/media';
import { isPlainResult } from './support/pairing';

const CALLS = [ASK, assistant(call('a'), call('b'))];

export const moveToolImages = defineConstraint({
  id: 'move-tool-images',
  title: 'Move images out of tool results',
  description:
    "Many servers take images only from the user. This puts a tool's images in a user message after all the results of that turn.",
  group: 'History',
  apis: ['chat', 'responses', 'anthropic', 'bedrock'],
  find: ({ messages }, { body }) =>
    messages
      .flatMap(({ parts }) => parts.filter(isPlainResult))
      .flatMap((part) => {
        if (!part.content?.some(isImage)) return [];
        const said = part.content.filter(isImage).map((image) => ({ ...image, path: NEW }));
        const left = part.content.map((each) => (isImage(each) ? text('[image follows]') : each));
        return { ...replacing('is a tool result with an image', part, withContent(part, left, body)), part, said };
      }),
  repair: sayBehindResults,
  examples: {
    'A screenshot in the first of two results': {
      prompt: [...CALLS, tool(result('a', { content: [text('Saved'), IMAGE] })), tool(result('b'))],
      becomes: [...CALLS, tool(result('a', { text: 'Saved\n[image follows]' })), tool(result('b')), user(IMAGE)],
    },
  },
});
