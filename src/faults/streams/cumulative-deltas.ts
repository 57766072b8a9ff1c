import type { BlockList, Spot } from '../../apis/common/replies/blocks';
import type { Block } from '../../model/block';
import { isObject, type JsonObject, parseJson } from '../../model/json';
import { defineReplyCheck, defineReplyRule, faultOf, type Signs } from '../define/reply-check';
import { argumentsChunk, callChunk, chunk } from '../examples/replies';
import type { ReplyRewriter, RuleReply } from '../rule';
import { quoted } from '../support/answer';
import { mendBlocks } from './support/mend-blocks';

const SIGNS = {
  cumulative: ['error', (what) => `Each delta of the ${what}, so clients that join the deltas get it many times over.`],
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
  if (block.kind === 'tool_call' && isObject(parseJson(last))) return true;
  return othersAre || (growths > 1 && !isRepetition(last));
}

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
      reply.note?.(SIGNS.cumulative, `${NAMES[block.kind] ?? block.kind} ${what}`);
    }
    undecided.clear();
    waiting = 0;
  }

  function follow(spot: Spot, block: Block, text: string): void {
    const own = chains.get(spot.choice) ?? new Map<Block | string, Chain>();
    chains.set(spot.choice, own);
    // Where each delta repeats both the reasoning and the answer, the reader sees a new block in each.
    const key = block.kind === 'tool_call' ? (block.callId ?? block) : `${block.kind} ${spot.member}`;
    const chain = own.get(key);
    if (chain?.isCumulative === false && chain.block === block) return;
    if (!chain || !text.startsWith(chain.last)) {
      // After a whole object, the next call begins.
      const isAnother = chain?.block !== block || (block.kind === 'tool_call' && isObject(parseJson(chain.last)));
      if (isAnother) own.set(key, { block, first: text, last: text, growths: 0 });
      else if (chain.isCumulative) chain.last = text;
      else chain.isCumulative = false;
      if (chain?.isCumulative === false) undecided.delete(chain);
      return;
    }
    const added = text.slice(chain.last.length);
    chain.last = text;
    if (added) chain.growths++;
    if (chain.isCumulative) spot.becomes = added;
    else if (chain.isCumulative === undefined) undecided.set(chain, [...(undecided.get(chain) ?? []), [spot, added]]);
  }

  return mendBlocks(reply, {
    see({ spots }) {
      for (const spot of spots) {
        const text = spot.value;
        if (spot.role === 'delta' && spot.block && text && typeof text === 'string') follow(spot, spot.block, text);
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
    'For a server whose every delta repeats the text so far, in the answer, the reasoning or the arguments of a call. ' +
    `While each delta begins with the last, up to ${MOST_WAITING} events wait, so that a model that repeats itself is left alone.`,
  reply: (reply) => (reply.streamed ? differencing(reply) : null),
});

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
    ['A model that repeats itself', null, saying('ha', 'haha', 'hahaha'), { becomes: null }],
    ['The same word again and again', null, saying('no ', 'no ', 'no ', 'no ')],
    ['Words that only start alike', null, saying('a', 'an', 'and', ' so on')],
    ['An object inside one like it', null, calling('{"a":', '{"a":1}}')],
  ],
});

export const cumulativeDeltas = faultOf(check);
