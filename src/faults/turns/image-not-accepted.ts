import { joinTextParts, WANTS_STRING } from '../../apis/chat/faults/join-text-parts';
import { anyOf, blame, choiceOf, defineRequestCheck, type Found, type Repair, type Seen } from '../define';
import { isUnder, placeNamedIn } from '../refusals/paths';
import { fingerprint } from '../support/digest';
import { ASK, assistant, call, IMAGE, result, tool } from '../support/sketch';
import { dropImages, imagesIn, sourceOf } from './drop-images';
import { moveToolImages } from './move-tool-images';

const MISPLACED = anyOf(
  /only allowed (for|in) (messages with role '?)?user|Output of tool call should be|text is not set|Only text tool_result/,
  /tool[ _](message|result|output)s?.{0,60}(image(?!\.source)|must be (a string|text))|image.{0,60}(role '?tool|tool (message|result))/,
);
const TEXT_ONLY = anyOf(
  /image.{0,30}(not|only) supported|(not|n't) (support|accept).{0,30}(image|vision|multi.?modal)|support image input/,
  /not a (multi.?modal|vision|VLM)|variant `(image_url|image|input_image)`|missing data required for image|At most 0 image/,
  /content\.type is invalid|(unsupported|unknown) (content|part).{0,20}image|Invalid user part: image|Image input modality/,
);
/** A validator's words, which leave open whether the image or only its place is at fault. */
const WANTS_TEXT = anyOf(
  WANTS_STRING,
  /Invalid value: 'image(_url)?'|Input should be 'text'|Input tag 'image|literal value, expected "text"/,
);

const TOO_MANY =
  /(?:at most|maximum(?: of)?|up to|more than|only) ([1-9]\d*) image|too many (?:images|media).{0,60}?(?:>|max\D{0,20}) ?(\d+)/i;
const TOO_LARGE = /image.{0,80}(exceeds?\b|too (large|big))/i;
const UNREADABLE =
  /(process|decod|load|pars|identify|download|valid|corrupt)\w* (the |an? )?image(?![_'"`])|image.{0,60}(media_type|corrupt)/i;

/** The one image at fault: where the words point, or else the largest or the latest. */
function refusedImage(seen: Seen): Found | null {
  const place = placeNamedIn(seen.said, seen.body) ?? [];
  const all = imagesIn(seen.prompt);
  const there = all.filter(({ path }) => isUnder(place, path));
  const sources = (there.length > 0 ? there : all).map(({ image }) => sourceOf(image));
  const isLarge = TOO_LARGE.test(seen.said);
  const source = (isLarge ? sources.sort((a, b) => a.length - b.length) : sources).at(-1) ?? '';
  const because = isLarge ? 'which is too large for this server' : 'which this server cannot open';
  return blame(seen, [[dropImages.rule, { only: [fingerprint(source)] }]], { because });
}

const SCREENSHOT = [ASK, assistant(call('a')), tool(result('a', { content: [IMAGE] }))];

export const imageNotAccepted = defineRequestCheck({
  id: 'image-not-accepted',
  title: 'The server does not take an image here',
  description:
    'A tool returned a screenshot and the server takes images only from the user, the model reads only text or only a few images, or one image is too large or broken.',
  affects: "OpenAI's Chat Completions, DeepSeek and llama.cpp",
  wording: anyOf(MISPLACED, TEXT_ONLY, WANTS_TEXT, TOO_MANY, TOO_LARGE, UNREADABLE),
  find(seen) {
    const { said } = seen;
    const keep = Number(TOO_MANY.exec(said)?.slice(1).find(Boolean));
    if (keep) return blame(seen, [[dropImages.rule, { keep }]], { because: `and this server takes only ${keep}` });
    const [isMisplaced, isTextOnly] = [MISPLACED.test(said), TEXT_ONLY.test(said)];
    if (!isMisplaced && !isTextOnly && !WANTS_TEXT.test(said)) return refusedImage(seen);
    // vLLM wants a string for any fault in a Responses input.
    if (!isMisplaced && !isTextOnly && seen.body.input !== undefined) return null;
    const mayMove = isMisplaced || !(isTextOnly || /messages\W+\d+\W+user\b/.test(said));
    const moved =
      mayMove && blame(seen, [moveToolImages.rule], { because: 'and this server takes images only from the user' });
    if (moved || isMisplaced) return moved || null;
    const all: Repair = [dropImages.rule, { keep: 0 }];
    const found = blame(seen, [all], { because: 'which this model cannot read' });
    // What stands for the image leaves a list of text parts.
    const joins = WANTS_STRING.test(said) && joinTextParts.rule.apis.includes(seen.api);
    return found && joins ? { ...found, fix: [all, joinTextParts.rule].map(choiceOf) } : found;
  },
  examples: {
    'A screenshot in a tool result': {
      prompt: SCREENSHOT,
      refusal: "Invalid 'messages[2]'. Image URLs are only allowed for messages with role 'user'.",
      says: 'only from the user',
    },
    'A text-only model': {
      prompt: SCREENSHOT,
      refusal: 'image input is not supported - hint: you may need to provide the mmproj',
      says: 'cannot read',
    },
  },
});
