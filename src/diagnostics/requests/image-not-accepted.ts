import { formatPath } from '../../model/json';
import { ASK, calling, toolMessage } from '../../rules/requests/history/examples';
import { anyOf, defineFault, firstEdited, refusing } from './support/fault';

const MISPLACED =
  /only allowed (for|in) (messages with role '?)?user|Output of tool call should be|tool (message|result|output)s?.{0,60}(image|must be (a string|text))|image.{0,60}(role '?tool|tool (message|result))/i;
const TEXT_ONLY =
  /image.{0,30}(not|only) supported|not support.{0,20}(image|vision|multimodal)|support image input|not a multimodal|variant `(image_url|image|input_image)`|missing data required for image|At most 0 image/i;

const IMAGE = { type: 'image_url', image_url: { url: 'data:,' } };
const REQUEST = { messages: [ASK, calling('a'), toolMessage('a', [IMAGE])] };

export const imageNotAccepted = defineFault({
  id: 'image-not-accepted',
  title: 'The server does not take an image here',
  description:
    'A tool returned a screenshot and the server takes images only from the user, or the model reads only text.',
  affects: "OpenAI's Chat Completions, DeepSeek and llama.cpp",
  apis: ['chat', 'responses', 'anthropic', 'ollama'],
  wording: anyOf(MISPLACED, TEXT_ONLY),
  find(seen) {
    const moved = MISPLACED.test(seen.said) ? firstEdited(seen, 'move-tool-images') : undefined;
    if (moved) {
      const message = `The tool result at ${formatPath(moved)} holds an image, and this server takes images only from the user.`;
      return { path: moved, message, fix: [{ rule: 'move-tool-images' }] };
    }
    const path = firstEdited(seen, 'drop-images');
    if (!path) return null;
    return {
      path,
      message: `${formatPath(path)} is an image, which this model cannot read.`,
      fix: [{ rule: 'drop-images' }],
    };
  },
  examples: [
    {
      title: 'A screenshot in a tool result',
      api: 'chat',
      request: REQUEST,
      reply: refusing("Invalid 'messages[2]'. Image URLs are only allowed for messages with role 'user'."),
      finds: 'error',
      says: 'only from the user',
    },
    {
      title: 'A text-only model',
      api: 'chat',
      request: REQUEST,
      reply: refusing('image input is not supported - hint: you may need to provide the mmproj', 500),
      finds: 'error',
      says: 'cannot read',
    },
  ],
});
