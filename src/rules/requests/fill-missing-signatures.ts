import { asObject, type JsonObject, valueAt } from '../../model/json';
import { type Edit, set } from '../../wire/edit';
import { defineRule } from '../rule';
import { type Entry, type RequestBody, runsOf } from './history/entries';
import { chatCall, GEMINI_CALL, geminiTurn } from './history/examples';
import { linkTools, type ToolPart } from './history/tool-links';

/** The value that Google documents for a call that its models did not make. */
const PLACEHOLDER = 'skip_thought_signature_validator';

const isSigned = ({ value }: Entry): boolean =>
  Boolean(
    value.thoughtSignature ||
      value.thought_signature ||
      valueAt(value, ['extra_content', 'google', 'thought_signature']),
  );

/** Of parallel calls, only the first is ever signed. */
export function unsignedCalls(request: RequestBody): ToolPart[] {
  const calls = linkTools(request).links.map(({ call }) => call);
  return runsOf(calls, (a, b) => a.message === b.message).flatMap(([first]) => (isSigned(first) ? [] : [first]));
}

/** A chat call's `extra_content`, with a signature where Google's endpoint reads it. */
export function signedExtra(call: JsonObject, signature: string): JsonObject {
  const extra = asObject(call.extra_content);
  return { ...extra, google: { ...asObject(extra.google), thought_signature: signature } };
}

const sign = ({ api }: RequestBody, { path, value }: Entry): Edit =>
  api === 'gemini'
    ? set([...path, 'thoughtSignature'], PLACEHOLDER)
    : set([...path, 'extra_content'], signedExtra(value, PLACEHOLDER));

const withCall = (more?: JsonObject): JsonObject => ({
  messages: [{ role: 'assistant', tool_calls: [{ ...chatCall('a'), ...more }] }],
});

export const fillMissingSignatures = defineRule({
  id: 'fill-missing-signatures',
  title: 'Send a placeholder for lost thought signatures',
  description:
    "Gemini 3 refuses a past call without its thought signature. Where the real one cannot be restored, this sends Google's documented placeholder, and the model loses that step's thinking.",
  group: 'Reasoning',
  apis: ['gemini', 'chat'],
  safety: 'lossy',
  request: (request) => unsignedCalls(request).map((call) => sign(request, call)),
  examples: [
    {
      title: 'Two parallel calls',
      api: 'gemini',
      request: { contents: [geminiTurn('model', GEMINI_CALL, GEMINI_CALL)] },
      becomes: {
        request: { contents: [geminiTurn('model', { ...GEMINI_CALL, thoughtSignature: PLACEHOLDER }, GEMINI_CALL)] },
      },
    },
    {
      title: "On Google's Chat Completions endpoint",
      api: 'chat',
      request: withCall(),
      becomes: { request: withCall({ extra_content: { google: { thought_signature: PLACEHOLDER } } }) },
    },
  ],
});
