import { z } from 'zod';
import { hasFragments } from '../../apis/chat/faults/reasoning-details';
import { STAND_IN_SIGNATURE } from '../../apis/gemini/write-request';
import { isClientCall } from '../../conversation/content';
import { isReasoning } from '../../model/block';
import { formatPath } from '../../model/json';
import { allParts, type Message, type Part, type Prompt } from '../../model/prompt';
import { andMore, choiceOf, defineConstraint, defineRequestCheck, replacing } from '../define';
import { slipsOf } from '../round-trips/slips';
import { ASK, assistant, call, result, tool } from '../support/sketch';
import { runsOf } from '../turns/support/messages';
import { RESTORE } from './restore-reasoning';
import { foreignTest, refusedOption, sealOf, sealsRefused } from './seals';
import { dropUnsignedThinking, verifiedThoughts } from './unsigned-thinking';

/** The parts with a real thought signature. What a gateway keeps in a list of reasoning has a seal of its own. */
const signedParts = (prompt: Prompt): Part[] =>
  allParts(prompt).filter(
    (part) => part.signature && part.signature !== STAND_IN_SIGNATURE && !(isReasoning(part) && part.wire),
  );

/** Google checks only the steps since the user last spoke, and none for a model before Gemini 3. */
function checkedSteps({ model, messages }: Prompt): Message[] {
  if (/gemini-[12]\./.test(model ?? '')) return [];
  const asks = ({ role, parts }: Message): boolean =>
    role === 'user' && parts.every(({ kind }) => kind !== 'tool_result');
  return messages.slice(messages.findLastIndex(asks) + 1);
}

const RESULTS = [tool(result('a')), tool(result('b'))];

export const fillMissingSignatures = defineConstraint({
  id: 'fill-missing-signatures',
  title: 'Send a placeholder for lost thought signatures',
  description:
    "Gemini 3 refuses a past call without its thought signature, or with one from another server. Where the real one cannot be restored, this sends Google's documented placeholder, and the model loses that step's thinking.",
  group: 'Reasoning',
  apis: ['gemini', 'chat'],
  loses: "this step's thinking",
  recalls: true,
  options: refusedOption.extend({
    checked: z
      .boolean()
      .default(false)
      .describe('Only where Google checks: since the user last spoke, from Gemini 3 on.'),
  }),
  find(prompt, context) {
    const steps = context.options.checked ? checkedSteps(prompt) : prompt.messages;
    // Of parallel calls, only the first is ever signed.
    const turns = runsOf(steps, (earlier, later) => earlier.role === later.role);
    const firstCalls = turns.flatMap((turn) => turn.flatMap(({ parts }) => parts).find(isClientCall) ?? []);
    const unsigned = firstCalls.filter(({ signature }) => !signature);
    return [...unsigned, ...signedParts(prompt).filter(foreignTest(context))].map((part) => {
      const what = part.signature
        ? 'has a thought signature from another server'
        : 'is a call that came back without its thought signature';
      return replacing(what, part, { ...part, signature: STAND_IN_SIGNATURE });
    });
  },
  finding: {
    id: 'thought-signature-missing',
    title: 'A call came back without its thought signature',
    description: 'Gemini signs the first call of each step. Clients made for OpenAI drop the signature.',
    affects: 'Gemini 3',
    wording: /missing (a |the )?`?thought.?signature|thought.?signature`? is (missing|required)/i,
    options: ({ said }) => (/OpenRouter reasoning details/.test(said) ? null : {}),
    preferred: () => [RESTORE],
  },
  examples: {
    'Two parallel calls': {
      prompt: [ASK, assistant(call('a'), call('b')), ...RESULTS],
      becomes: [ASK, assistant(call('a', { signature: STAND_IN_SIGNATURE }), call('b')), ...RESULTS],
      refusal: 'Function call is missing a thought_signature in functionCall parts.',
    },
  },
});

export const thoughtSignatureInvalid = defineRequestCheck({
  id: 'thought-signature-invalid',
  title: 'Gemini cannot verify a thought signature',
  description: 'The signature comes from another model, account or endpoint, or the client changed it.',
  affects: 'Gemini 3, directly or through a gateway',
  apis: fillMissingSignatures.rule.apis,
  wording: /(Corrupted|Invalid) thought.signature|Thought signature is not valid|thought_signature.{0,40}Base64/i,
  find(seen) {
    const calls = signedParts(seen.prompt);
    const listed = verifiedThoughts(seen.prompt.messages, seen.api).filter((part) => part.wire && sealOf(part));
    const signed = calls.length > 0 ? calls : listed;
    const path = signed.at(-1)?.path;
    if (!path || hasFragments(seen)) return null;
    if (slipsOf(seen.subject, 'signature-changed').length > 0) {
      return { path, message: `The thought signature at ${formatPath(path)} came back changed.`, fix: [RESTORE] };
    }
    // The server does not say which one it means.
    const { rule } = calls.length > 0 ? fillMissingSignatures : dropUnsignedThinking;
    const message = `The server cannot verify a thought signature. There is one at ${formatPath(path)}${andMore(signed)}.`;
    return { path, message, fix: [RESTORE, choiceOf([rule, sealsRefused(signed)])] };
  },
  examples: {
    "Another account's signature": {
      prompt: [ASK, assistant(call('a', { signature: 'c2ln' })), tool(result('a'))],
      refusal: 'Corrupted thought signature.',
      says: 'contents[1].parts[0]',
    },
  },
});
