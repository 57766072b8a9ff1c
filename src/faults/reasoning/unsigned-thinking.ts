import { hasFragments } from '../../apis/chat/faults/reasoning-details';
import { passingBackIn } from '../../apis/common/requests/passing-back';
import { loopStart } from '../../conversation/tool-loop';
import type { Api } from '../../model/capture';
import type { Message, Part } from '../../model/prompt';
import { type Breach, defineConstraint, replacing, type Seen } from '../define';
import { recalled, SERVER } from '../examples/requests';
import { placeNamedIn } from '../refusals';
import { ASK, assistant, NEXT, thought } from '../support/sketch';
import { restoreIfOwn } from './restore-reasoning';
import { foreignTest, refusedOption, sealOf, sealsRefused, suspectsAmong } from './seals';
import { thoughtsIn } from './thoughts';

/** The thinking that Anthropic verifies, sent directly or through a gateway. */
export const verifiedThoughts = (messages: readonly Message[], api: Api): Part[] =>
  thoughtsIn(messages).filter(passingBackIn(api).isVerified);

/** Takes away the form of a thought that Anthropic would verify. */
export function unverifying(part: Part, api: Api): Breach {
  const flaw = sealOf(part) ? 'a signature that this server did not make' : 'no signature';
  return replacing(`is thinking with ${flaw}`, part, ...passingBackIn(api).unverified(part));
}

/** Anthropic's signatures are long base64 of one protobuf message. */
const GENUINE = /^[EC][A-Za-z0-9+/=]{40,}$/;

function suspects({ said, body, prompt, api }: Seen): Part[] {
  const blocks = verifiedThoughts(prompt.messages, api);
  const [, message, , place] = placeNamedIn(said, body) ?? [];
  const inMessage = blocks.filter(({ path }) => path[1] === message);
  const exact = inMessage.filter(({ path }) => path[3] === place);
  return suspectsAmong(blocks, exact.length > 0 ? exact : inMessage, GENUINE);
}

/** Claude refuses a tool loop that has lost its thinking, unless thinking is off. */
function isInLoop(seen: Seen): boolean {
  const { messages } = seen.prompt;
  const inLoop = new Set(thoughtsIn(messages.slice(loopStart(messages) + 1)));
  return suspects(seen).some((part) => inLoop.has(part));
}

const SIGNED = thought('Use npm.', { signature: 'c2ln' });
const LISTED = { sources: ['thinking_blocks'], wire: { type: 'thinking', thinking: '' } };
const refusal = 'messages.1.content.0: Invalid `signature` in `thinking` block';

export const dropUnsignedThinking = defineConstraint({
  id: 'drop-unsigned-thinking',
  title: 'Drop thinking that Anthropic did not sign',
  description:
    'Removes thinking blocks that have no signature, or one from another server. Not for the Anthropic-format endpoints of DeepSeek, Kimi, MiniMax or llama.cpp, which want their blocks back.',
  group: 'Reasoning',
  apis: ['anthropic', 'chat', 'bedrock'],
  loses: 'this reasoning',
  recalls: true,
  options: refusedOption,
  find({ messages }, context) {
    const isForeign = foreignTest(context);
    return verifiedThoughts(messages, context.api)
      .filter((part) => !sealOf(part) || isForeign(part))
      .map((part) => unverifying(part, context.api));
  },
  finding: {
    id: 'thinking-signature-invalid',
    title: 'A thinking block has a signature that the server did not make',
    description: 'The history holds thinking from another provider, or a gateway changed its signature.',
    affects: 'Anthropic, also on Vertex and Bedrock',
    wording:
      /Invalid `?(signature|data)`? in `?(redacted_)?thinking`? block(?!\W+The block is bound)|thinking\.signature\b|thinking block must contain/i,
    options: (seen) => (hasFragments(seen) ? null : sealsRefused(suspects(seen))),
    preferred: (seen) => [...restoreIfOwn(seen), ...(isInLoop(seen) ? [{ rule: 'disable-lost-thinking' }] : [])],
  },
  examples: {
    'An unsigned block beside a signed one': {
      prompt: [ASK, assistant(thought('Hm.', LISTED), { ...SIGNED, ...LISTED }, 'Done'), NEXT],
      becomes: [ASK, assistant({ ...SIGNED, ...LISTED }, 'Done'), NEXT],
    },
    "llama.cpp's unsigned thinking": {
      api: 'anthropic',
      prompt: [ASK, assistant(thought('Hm.'), 'Done'), NEXT],
      becomes: [ASK, assistant('Done'), NEXT],
      refusal,
      says: 'no signature',
    },
    'A block that another server signed': {
      api: 'anthropic',
      url: `${SERVER}/v1/messages`,
      recall: recalled('anthropic', [SIGNED], 'api.deepseek.com'),
      prompt: [ASK, assistant(SIGNED, 'Done'), NEXT],
      becomes: [ASK, assistant('Done'), NEXT],
      refusal,
      says: 'did not make',
    },
  },
});
