import type { BlockList, Spot } from '../../apis/common/replies/blocks';
import { type Block, isCall } from '../../model/block';
import type { Subject } from '../../model/decoded';
import { isObject, type JsonObject, parseJson } from '../../model/json';
import { defineReplyCheck, defineReplyRule, faultOf, type Signs, tried } from '../define/reply-check';
import { argumentsChunk, callChunk, chunk } from '../examples/replies';
import type { ReplyRewriter, RuleReply } from '../rule';
import { quoted } from '../support/answer';
import { mendBlocks } from './support/mend-blocks';

const repeats = (what: string): string =>
  `Each delta of the ${what}, so clients that join the deltas get it many times over.`;
const SIGNS = {
  inWords: ['error', repeats],
  inArguments: ['error', repeats],
  replayed: ['error', () => 'One delta repeats all of the text so far, so clients show it twice.'],
} satisfies Signs;

/** How many events may wait for a verdict. By then, text that only happens to start alike has gone another way. */
const MOST_WAITING = 12;

/** Whether a text is one unit over and over, as it is when a model repeats itself. */
function isRepetition(text: string): boolean {
  const start = text.slice(0, 256);
  for (let unit = 1; unit <= start.length / 2; unit++) if (start.startsWith(start.slice(unit))) return true;
  return false;
}

/** The deltas of one text, while each begins with the one before. */
interface Chain {
  block: Block;
  first: string;
  last: string;
  growths: number;
  isCumulative?: boolean;
}

function isProven({ block, last, growths }: Chain, othersAre: boolean): boolean {
  if (growths === 0) return false;
  // Had they been real deltas, the last could not be all of an object that the first began.
  if (isCall(block) && isObject(parseJson(last))) return true;
  return othersAre || (growths > 1 && !isRepetition(last));
}

/** Shorter words may well be said twice. */
const SHORTEST_REPLAY = 16;

/** Whether the delta that was just added to a block is all that the block had before it. */
const isReplay = (block: Block, delta: string): boolean =>
  'text' in block &&
  delta.length >= SHORTEST_REPLAY &&
  block.text.length === 2 * delta.length &&
  block.text.startsWith(delta);

const NAMES: Partial<Record<Block['kind'], string>> = { text: 'answer', tool_call: 'arguments' };

function differencing(reply: RuleReply): ReplyRewriter {
  const chains = new Map<BlockList, Map<Block | string, Chain>>();
  /** Each delta that waits, with the part of it that would be new. */
  const undecided = new Map<Chain, [Spot, string][]>();
  let waiting = 0;
  let anyIs = false;

  function decide(): void {
    anyIs ||= [...undecided.keys()].some((chain) => isProven(chain, false));
    for (const [chain, deltas] of undecided) {
      const { block, first, last } = chain;
      chain.isCumulative = isProven(chain, anyIs);
      if (!chain.isCumulative) continue;
      for (const [spot, added] of deltas) spot.becomes = added;
      const what = `repeats all of the text so far (${quoted(first, 20)} … ${quoted(last, 40)})`;
      reply.note?.(isCall(block) ? SIGNS.inArguments : SIGNS.inWords, `${NAMES[block.kind] ?? block.kind} ${what}`);
    }
    undecided.clear();
    waiting = 0;
  }

  /** The chain that a delta goes on with. Undefined if it begins one. */
  function chainOf({ choice, member }: Spot, block: Block, text: string): Chain | undefined {
    const own = chains.get(choice) ?? new Map<Block | string, Chain>();
    chains.set(choice, own);
    // Such deltas can mislead the reader into seeing a new block, so a chain may go on in another.
    const key = isCall(block) ? (block.callId ?? block) : `${block.kind} ${member}`;
    const chain = own.get(key);
    const isSame = chain?.block === block;
    if (isSame && chain.isCumulative === false) return chain;
    if (chain && text.startsWith(chain.last) && (isSame || !isCall(block) || chain.isCumulative)) return chain;
    // After a whole object, the next call begins.
    if (isSame && !(isCall(block) && isObject(parseJson(chain.last)))) return chain;
    own.set(key, { block, first: text, last: text, growths: 0 });
    return undefined;
  }

  function follow(spot: Spot, chain: Chain, text: string): void {
    const { last } = chain;
    chain.last = text;
    if (!text.startsWith(last)) {
      // In a text that is known to be cumulative, another has begun.
      chain.isCumulative ??= false;
      undecided.delete(chain);
      return;
    }
    if (text !== last) chain.growths++;
    if (chain.isCumulative) spot.becomes = text.slice(last.length);
    else undecided.set(chain, [...(undecided.get(chain) ?? []), [spot, text.slice(last.length)]]);
  }

  return mendBlocks(reply, {
    see({ spots }) {
      for (const spot of spots) {
        const { role, block, value } = spot;
        if (role !== 'delta' || !block || !value || typeof value !== 'string') continue;
        const chain = chainOf(spot, block, value);
        if (chain && chain.isCumulative !== false) follow(spot, chain, value);
        else if (chain && isReplay(block, value)) {
          reply.note?.(SIGNS.replayed);
          spot.becomes = '';
        }
      }
      if (undecided.size > 0 && ++waiting >= MOST_WAITING) decide();
    },
    waits: () => undecided.size > 0,
    end: decide,
  });
}

const saying = (...contents: string[]): JsonObject[] => contents.map((content) => chunk({ content }));
const calling = (first: string, rest: string): JsonObject[] => [
  callChunk(0, 'a', 'read', first),
  argumentsChunk(0, rest),
];

const rule = defineReplyRule({
  id: 'trim-cumulative-deltas',
  title: 'Send only what is new in each delta',
  description:
    'For a server whose every delta, or whose last, repeats the text so far, in the answer, the reasoning or the arguments of a call. ' +
    `While each delta begins with the last, up to ${MOST_WAITING} events wait, so that a model that repeats itself is left alone.`,
  reply: (reply) => (reply.streamed ? differencing(reply) : null),
});

export const hasCumulativeArguments = (subject: Subject): boolean =>
  tried(subject, rule).reports({ inArguments: SIGNS.inArguments }).length > 0;

const check = defineReplyCheck({
  id: 'cumulative-deltas',
  title: 'Deltas that repeat the text so far',
  description: 'A delta must hold only what is new. This server sends all of the text again in each.',
  affects: 'Every client shows "HeHellHello" for "Hello", and cannot parse such arguments.',
  rule,
  signs: SIGNS,
  examples: [
    ['An answer', 'error', saying('He', 'Hell', 'Hello'), { says: 'answer repeats', becomes: saying('He', 'll', 'o') }],
    ['Arguments', 'error', calling('{"pa', '{"path":"x"}'), { becomes: calling('{"pa', 'th":"x"}') }],
    [
      'All of it once more',
      'error',
      saying('It is ', 'port 8080 now.', 'It is port 8080 now.'),
      { becomes: saying('It is ', 'port 8080 now.', '') },
    ],
    ['A model that repeats itself', null, saying('ha', 'haha', 'hahaha'), { becomes: null }],
    ['The same word again and again', null, saying('no ', 'no ', 'no ', 'no ')],
    ['Words that only start alike', null, saying('a', 'an', 'and', ' so on')],
    ['An object inside one like it', null, calling('{"a":', '{"a":1}}')],
  ],
});

export const cumulativeDeltas = faultOf(check);
