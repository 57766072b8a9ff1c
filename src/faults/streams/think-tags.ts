import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { isTextCompletion } from '../../apis/chat/faults/chunks';
import { reasoningField, towardClient } from '../../apis/chat/faults/reasoning-fields';
import { apisWith, mendingOf } from '../../apis/dialects';
import type { Block } from '../../model/block';
import type { Subject } from '../../model/decoded';
import type { JsonObject } from '../../model/json';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { chunk, completion, MESSAGE, messageItem } from '../examples/replies';
import { type ExampleReply, MODEL_APIS } from '../rule';
import { atBlock } from '../support/answer';
import { dropStrayTokens } from './stray-tokens';
import { promptAnswered } from './support/declared-tools';
import { openingTexts, promptSays, withoutCode } from './support/markers';
import { splitText } from './support/split-text';
import { isSubject, THINK_TAGS, ThinkSplitter } from './support/think-splitter';

const saying = (...contents: string[]): JsonObject[] => contents.map((content) => chunk({ content }));
const said = (content: string, more?: JsonObject): ExampleReply => whole(completion({ content, ...more }));
const blocks = (...content: JsonObject[]): ExampleReply => whole({ ...MESSAGE, content });
const TAGGED = '<think>Add.</think>7';

const rule = defineReplyRule({
  id: 'split-think-tags',
  title: 'Turn think tags into reasoning',
  description:
    'Moves a leading <think>…</think> out of the answer and into the reasoning, while it streams and wherever the ' +
    'chunks split the tags. A tag later in the answer stays, as does a plain one that the prompt asks for, and a reply that has reasoning already.',
  group: 'Reasoning',
  apis: apisWith('recast'),
  options: z.object({
    tags: z
      .array(z.object({ open: z.string().min(1), close: z.string().min(1) }))
      .min(1)
      .default(THINK_TAGS)
      .describe('The spellings to look for, each with its opening and closing tag.'),
    startInside: z
      .boolean()
      .default(false)
      .describe(
        'The chat template writes the opening tag, so the reply starts inside the reasoning. ' +
          'If no closing tag comes, the text is sent again as the answer.',
      ),
    to: reasoningField.default('reasoning_content').describe('The field to write on Chat Completions.'),
    keep: z
      .boolean()
      .default(false)
      .describe('On Chat Completions and Ollama, leave the content as it is beside the new field.'),
  }),
  reply(reply, { tags, startInside, to, keep }) {
    // Tags that the user has chosen count whatever the prompt says.
    const isWanted = (open: string): boolean =>
      PROMPTED_TAG.test(open) && isDeepStrictEqual(tags, THINK_TAGS) && promptSays(promptAnswered(reply), open);
    const createSplitter = (): ThinkSplitter => new ThinkSplitter(tags, startInside, isWanted);
    return splitText(reply, { createSplitter, unlessReasoning: true, to, keep });
  },
});

/** Tags with plain names, which a prompt may have asked for. */
const PROMPTED_TAG = /^<(thinking|thought|reasoning)>/;

/** Whether the request asks for this tag, as Cline's system prompt does, or begins the answer with it. */
function isAskedFor({ api, request: { prompt } }: Subject, open: string): boolean {
  const last = prompt?.messages.at(-1);
  const begun = last?.role === 'assistant' ? last.parts.at(-1) : undefined;
  if (begun?.kind === 'text' && begun.text.includes(open)) return true;
  return PROMPTED_TAG.test(open) && (!mendingOf(api).servesOpenModels || promptSays(prompt, open));
}

/** A text completion is raw by design. */
const isRaw = ({ capture }: Subject): boolean => isTextCompletion(capture.request.url);

function report(subject: Subject, block: Block, message: string, options: JsonObject = {}): Report[] {
  const { fix } = tried(subject, rule, { ...options, ...towardClient(subject) });
  return isRaw(subject) ? [] : [{ severity: 'warning', message, place: atBlock(block), fix }];
}

const asks = (role: string, content: string): { request: JsonObject } => ({
  request: { messages: [{ role, content }] },
});
const reasoned = { reasoning_content: 'Add.' };
const parted = [chunk({ content: '' }), chunk({ content: '', ...reasoned }), chunk({ content: '7' })];
const text = (text: string): JsonObject => ({ type: 'text', text });
const thinking = blocks({ type: 'thinking', thinking: 'Add.', signature: '' }, text('7'));
const generated = ['<think>Hm.', '</think>7'].map((response, at) => ({ response, done: at > 0 }));

const inContent = defineReplyCheck({
  id: 'think-tags-in-content',
  title: 'Reasoning inside the answer',
  description: 'The answer starts with a think tag, because the server runs no reasoning parser for this model.',
  affects: 'Every client shows the reasoning as part of the answer, and breaks if it expects JSON.',
  rule,
  apis: MODEL_APIS,
  run: (subject) =>
    openingTexts(subject).flatMap((block) => {
      const tag = THINK_TAGS.find(({ open }) => block.text.trimStart().startsWith(open));
      if (!tag || isAskedFor(subject, tag.open) || isSubject(block.text.trimStart(), tag)) return [];
      return report(subject, block, `The answer starts with \`${tag.open}\`: the reasoning was not parted from it.`);
    }),
  examples: [
    ['Tags split over chunks', 'warning', saying('<th', 'ink>Add.</', 'think>7'), { becomes: parted }],
    ['On Messages', 'warning', blocks(text('[THINK]Add.[/THINK]7')), { api: 'anthropic', becomes: thinking }],
    ['Another spelling', 'warning', saying('\n<seed:th', 'ink>Hm.</seed:think>7'), { says: '<seed:think>' }],
    ["Ollama's generate endpoint", 'warning', generated, { api: 'ollama', url: '/api/generate' }],
    ["Gemini's compatible endpoint", 'warning', said('<thought>Hm.</thought>7')],
    ['On Responses', 'warning', whole({ status: 'completed', output: [messageItem(TAGGED)] }), { api: 'responses' }],
    ['A tag that Claude was asked for', null, blocks(text('<thinking>Hm.')), { api: 'anthropic' }],
    [
      'A tag that the prompt asks for',
      null,
      said('<thinking>Hm.'),
      { ...asks('system', 'Plan inside <thinking> tags.'), becomes: null },
    ],
    ['Like a tag at first', null, saying('<', 'th', 'ead> or <think>'), { becomes: null }],
    ['An answer that begins with its subject', null, said('<think> is a tag.'), { becomes: null }],
    ['An answer about the tag', null, said('Wrap it in <think> and </think>.')],
  ],
});

/** A tag in quotes, or between the words of a sentence, is being talked about. */
const isMention = (text: string, at: number, tag: string): boolean =>
  /(^|\w |["'(])$/.test(text.slice(Math.max(0, at - 2), at)) && /^( [a-z]|["'),.]|$)/.test(text.slice(at + tag.length));

/** An element of the same name may have attributes. */
const isOpened = (text: string, open: string): boolean => text.includes(open) || text.includes(open.replace(/>$/, ' '));

const INSIDE = { startInside: true };

const openTagMissing = defineReplyCheck({
  id: 'think-open-tag-missing',
  title: 'A think tag that closes but never opened',
  description: 'The chat template put the opening tag in the prompt, so the reply starts inside the reasoning.',
  affects: 'Every client shows the reasoning as part of the answer.',
  rule,
  apis: MODEL_APIS,
  run: (subject) =>
    openingTexts(subject).flatMap((block) => {
      const text = withoutCode(block.text);
      const tag = THINK_TAGS.find(({ open, close }) => {
        const at = text.indexOf(close);
        return (
          at >= 0 && !isOpened(text.slice(0, at), open) && !isMention(text, at, close) && !isAskedFor(subject, open)
        );
      });
      if (!tag) return [];
      const message = `The answer has \`${tag.close}\` with no \`${tag.open}\` before it. All that precedes it is reasoning.`;
      return report(subject, block, message, INSIDE);
    }),
  examples: [
    ['No opening tag', 'warning', said('Add.</think>7'), { options: INSIDE, becomes: said('7', reasoned) }],
    ['A stream', 'warning', saying('Three and four.</th', 'ink>7')],
    ['An answer that the request began', null, said('Add.</think>7'), asks('assistant', '<think>')],
    ['An element with attributes', null, said('<reasoning step="1">Add.</reasoning>7')],
    ['The tag in a sentence', null, said('Write </think> to end it.')],
    ['The tag in code', null, said('Split the text at `</think>`.')],
  ],
});

const MARKERS = THINK_TAGS.filter(({ open }) => !PROMPTED_TAG.test(open)).flatMap(({ open, close }) => [open, close]);

const besideReasoning = defineReplyCheck({
  id: 'markup-beside-reasoning',
  title: 'Reasoning markup left in the answer',
  description:
    'The server sends the reasoning in its own field, yet the answer starts with a think tag. ' +
    "MiniMax does this unless the request has reasoning_split. Elsewhere, the server's reasoning parser does not fit.",
  affects: 'Every client shows a stray tag, or the reasoning twice.',
  run: (subject) =>
    openingTexts(subject, true).flatMap((block): Report[] => {
      const marker = MARKERS.find((each) => block.text.trimStart().startsWith(each));
      const message = `The reasoning has a field of its own, yet the answer starts with \`${marker}\`.`;
      return marker
        ? [{ severity: 'warning', message, place: atBlock(block), fix: tried(subject, dropStrayTokens).fix }]
        : [];
    }),
  examples: [
    ['The reasoning twice', 'warning', said(TAGGED, reasoned), { unrepairable: true }],
    ['A closing tag left over', 'warning', said('\n</think>7', reasoned)],
    ['A format that the prompt asked for', null, said('<reasoning>Add.</reasoning>7', reasoned)],
  ],
});

export const thinkTags = faultOf(inContent, openTagMissing, besideReasoning);
