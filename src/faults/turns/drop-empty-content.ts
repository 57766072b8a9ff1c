import { z } from 'zod';
import { hasHistory } from '../../apis/common/requests/edit-request';
import { featuresOf } from '../../apis/features';
import type { Content } from '../../model/block';
import { asObject, type JsonObject } from '../../model/json';
import type { Message, Part, Prompt } from '../../model/prompt';
import { anyOf, type Context, defineConstraint, replacing } from '../define';
import { ASK, assistant, call, NEXT, result, text, thought, tool, user } from '../support/sketch';
import { withContent } from './support/media';
import { absorb, isResumed, isSystem, otherFields, sentAt, speakerOf } from './support/messages';

const options = z.object({
  besideCalls: z
    .boolean()
    .default(false)
    .describe(
      'Also mend an empty string beside `tool_calls` or in their results, which gateways turn into an empty block.',
    ),
});
type Options = z.infer<typeof options>;

/** For where something must stand. A space would be refused too. */
const PLACEHOLDER = '[no content]';

/** A Gemini part may be there only for its signature. */
const isBlank = (part: Content): boolean => part.kind === 'text' && !/\S/.test(part.text) && !part.signature;

/** A blank text goes, unless it carries a field that we do not know. An empty result still answers its call. */
function cleanPart(part: Part, { api, body, options: { besideCalls } }: Context<Options>): Part[] {
  if (part.kind === 'text' && isBlank(part))
    return otherFields(body, part).some((field) => field !== 'cache_control') ? [{ ...part, text: PLACEHOLDER }] : [];
  if (part.kind !== 'tool_result' || part.wire) return [part];
  const content = part.content?.filter((each) => !isBlank(each)) ?? [];
  const kept = part.content?.some(isBlank) ? withContent(part, content, body) : part;
  const mustSpeak = besideCalls || part.isError || kept !== part || !featuresOf(api).emptyResults;
  const isEmpty = kept.kind === 'tool_result' && !kept.content && !/\S/.test(kept.text);
  return [mustSpeak && isEmpty ? { ...part, text: PLACEHOLDER, content: undefined } : kept];
}

/** The Prompt has no part for an empty text beside calls. */
function hidesBlank(message: Message, body: JsonObject, besideCalls: boolean): boolean {
  const { content, tool_calls } = sentAt(body, message);
  if (!tool_calls) return false;
  return Array.isArray(content) ? content.some((each) => asObject(each).text === '') : besideCalls && content === '';
}

/** White space between two texts parts them, so it joins the first. */
function withSpacesJoined(parts: Part[]): Part[] {
  const lastWords = parts.findLastIndex((part) => part.kind === 'text' && !isBlank(part));
  const joined: Part[] = [];
  for (const [at, part] of parts.entries()) {
    const earlier = joined.at(-1);
    if (at < lastWords && part.kind === 'text' && part.text && isBlank(part) && earlier?.kind === 'text')
      joined[joined.length - 1] = { ...earlier, text: earlier.text + part.text };
    joined.push(part);
  }
  return joined;
}

/** The user's blank turns without which the model would speak first, or go on with its own answer. */
function framingTurns({ messages, held }: Prompt, body: JsonObject): (Message | undefined)[] {
  const turns = messages.filter((message) => !isSystem(message, body));
  const speaks = ({ parts }: Message): boolean => !parts.every(isBlank);
  const [first, last] = [turns.find(speaks)?.role, turns.findLast(speaks)?.role];
  return [
    first === 'assistant' && !held ? turns[0] : undefined,
    last === 'user' || last === 'tool' ? undefined : turns.at(-1),
  ];
}

interface Surroundings {
  before: Message | undefined;
  after: Message | undefined;
  isFraming: boolean;
}

/** What takes a message's place. */
function clean(message: Message, { before, after, isFraming }: Surroundings, context: Context<Options>): Message[] {
  const { body } = context;
  if (speakerOf(message, body) === null || (!after && isResumed(body))) return [message];
  // Beside Ollama's list of images, the content is a string even when there is none.
  if (sentAt(body, message).images && message.parts.some(({ kind }) => kind === 'other')) return [message];
  // A reply that was kept in the pieces that it came in may have a line end as one.
  const isAmidPieces =
    featuresOf(context.api).textInPieces && before?.role === message.role && after?.role === message.role;
  if (isAmidPieces && !isEmptyString(message) && message.parts.every(isBlank)) return [message];
  const parts = withSpacesJoined(message.parts).flatMap((part) => cleanPart(part, context));
  const isSame = parts.length === message.parts.length && parts.every((part, at) => part === message.parts[at]);
  if (parts.some(({ kind }) => kind !== 'reasoning')) {
    if (hidesBlank(message, body, context.options.besideCalls)) return [absorb(assistant(), [message], parts)];
    // Claude refuses a message that ends in thinking.
    const ending = parts.at(-1)?.kind === 'reasoning' ? [text(PLACEHOLDER)] : [];
    return [isSame ? message : { ...message, parts: [...parts, ...ending] }];
  }
  const hasMore = otherFields(body, message).length > 0;
  // An empty start of the answer is allowed, and a system message may be there for its other fields.
  const isPrefill = !after && message.role === 'assistant' && (hasMore || featuresOf(context.api).resultsInUserTurn);
  if ((isPrefill && isEmptyString(message)) || (hasMore && isSystem(message, body))) return [message];
  // Reasoning that is a block or an item is content. In a field beside the content, it is not.
  if (parts.length > 0 && isSame && !(hasMore && sentAt(body, message).role)) return [message];
  const stays = parts.length > 0 || hasMore || (isFraming && message.role === 'user');
  return stays ? [{ ...message, parts: [...parts, text(PLACEHOLDER)] }] : [];
}

const isEmptyString = ({ parts }: Message): boolean => parts.every((part) => part.kind !== 'text' || part.text === '');

const SIGNED = thought('Use npm.', { signature: 'c2ln' });

export const dropEmptyContent = defineConstraint({
  id: 'drop-empty-content',
  title: 'Drop blank text',
  description:
    'Removes text blocks that are empty or only white space, and a message that is left with nothing. Where something must stand, as after thinking or in a failed result, it is "[no content]".',
  group: 'History',
  options,
  find(prompt, context) {
    const { system } = prompt;
    const messages = hasHistory(context) ? prompt.messages : [];
    const framing = framingTurns(prompt, context.body);
    const what = 'is empty or only white space';
    const inMessages = messages.flatMap((message, at) => {
      const becomes = clean(
        message,
        { before: messages[at - 1], after: messages[at + 1], isFraming: framing.includes(message) },
        context,
      );
      if (becomes[0] === message) return [];
      const part = becomes[0] && message.parts.find((each) => !becomes[0]?.parts.includes(each));
      return { ...replacing(what, message, ...becomes), path: (part ?? message).path };
    });
    return [...system.filter(isBlank).map((part) => replacing(what, part, ...cleanPart(part, context))), ...inMessages];
  },
  finding: {
    id: 'empty-content',
    title: 'A message or a text block is blank',
    description: 'An interrupted or tool-only turn left text in the history that is empty or only white space.',
    affects: 'Anthropic, Bedrock, Gemini, Mistral and Kimi',
    wording: anyOf(
      /must (be|have|contain) non-(empty|whitespace)|(must not|cannot|can't) be (empty|blank)|at least (1|one) (character|parts?\b)/,
      /(text|content) field.{0,120}is (blank|empty)|content is empty|empty (text|message|content)/,
      /content type: <nil>|content'? or '?tool_calls|must have a text parameter|oneof field 'data'|text\.text: Field required/,
      /message must have a string or a list of chunks|Invalid assistant message/,
    ),
    unprompted: true,
    local: true,
    options({ api, said, body, prompt }) {
      // Where results are messages of their own, or go by name, the API itself allows blank text.
      const { resultsInUserTurn, resultsByName } = featuresOf(api);
      if (!said) return resultsInUserTurn && !resultsByName ? {} : null;
      const besideCalls = prompt.messages.some((message) => {
        const { content, tool_calls } = sentAt(body, message);
        return content === '' && (tool_calls || message.role === 'tool');
      });
      return besideCalls ? { besideCalls } : {};
    },
  },
  examples: {
    'An interrupted turn': {
      prompt: [ASK, assistant(' '), NEXT],
      refusal: "the message at position 1 with role 'assistant' must not be empty",
      becomes: [ASK, NEXT],
    },
    'Where something must stand': {
      apis: ['anthropic', 'bedrock'],
      prompt: [assistant(call('a')), tool(result('a', { text: '', isError: true })), assistant(SIGNED, ''), user('')],
      refusal: 'messages: text content blocks must be non-empty',
      becomes: [
        assistant(call('a')),
        tool(result('a', { text: PLACEHOLDER, isError: true })),
        assistant(SIGNED, PLACEHOLDER),
        user(PLACEHOLDER),
      ],
    },
    'An empty string beside a call': {
      api: 'chat',
      options: { besideCalls: true },
      request: { messages: [{ role: 'assistant', content: '', tool_calls: [{ id: 'a', function: { name: 'run' } }] }] },
      becomes: {
        messages: [{ role: 'assistant', content: null, tool_calls: [{ id: 'a', function: { name: 'run' } }] }],
      },
    },
    "Kimi's tools in a system message, and its partial mode": {
      api: 'chat',
      request: {
        messages: [
          { role: 'system', tools: [{ type: 'function' }] },
          { role: 'assistant', content: '', partial: true },
        ],
      },
    },
  },
});
