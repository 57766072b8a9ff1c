import type { Spot } from '../../../apis/common/replies/blocks';
import { mendingOf } from '../../../apis/dialects';
import type { Block, ToolCall } from '../../../model/block';
import type { Json } from '../../../model/json';
import { Nesting } from '../../../wire/json-scanner';
import type { ReplyRewriter, RuleReply } from '../../rule';
import { mendBlocks } from './mend-blocks';

/** Mends the whole arguments of a tool, which an API has either as the text of JSON or as a value. */
export interface ArgumentMender {
  inText(text: string): string;
  inValue?(value: Json): Json;
}

/** The call of a function whose arguments, or some of them, stand at this spot. */
export const callWithArguments = ({ role, block }: Spot): (Block & ToolCall) | undefined =>
  (role === 'delta' || role === 'whole') && block?.kind === 'tool_call' && !block.style ? block : undefined;

/** Streamed arguments wait until they are whole. If they are mended, their first fragment carries all of them. */
export function editArguments(reply: RuleReply, menderOf: (tool: string) => ArgumentMender | undefined): ReplyRewriter {
  const { argumentsAreText } = mendingOf(reply.request.api);
  const held = new Map<Block, { mender: ArgumentMender; fragments: Spot[]; nesting: Nesting }>();

  function settle(isWhole: (call: Block, nesting: Nesting) => boolean): void {
    for (const [call, { mender, fragments, nesting }] of held) {
      if (!isWhole(call, nesting)) continue;
      held.delete(call);
      const text = fragments.map(({ value }) => value).join('');
      const mended = mender.inText(text);
      if (mended !== text) for (const [at, spot] of fragments.entries()) spot.becomes = at === 0 ? mended : '';
    }
  }

  function see(spot: Spot): void {
    const [call, given] = [callWithArguments(spot), spot.value];
    const mender = call && given && (held.get(call)?.mender ?? menderOf(call.name));
    if (!mender) return;
    if (typeof given !== 'string' || (spot.role === 'whole' && !argumentsAreText))
      spot.becomes = mender.inValue?.(given);
    else if (spot.role === 'whole') spot.becomes = mender.inText(given);
    else {
      const growing = held.get(call) ?? { mender, fragments: [], nesting: new Nesting() };
      held.set(call, growing);
      growing.fragments.push(spot);
      growing.nesting.read(given);
    }
  }

  return mendBlocks(reply, {
    see({ spots }) {
      spots.forEach(see);
      // What follows the closing brace belongs to the arguments too, so they are whole only at the next event.
      settle((call, { closed }) => closed && !spots.some(({ role, block }) => role === 'delta' && block === call));
    },
    waits: () => held.size > 0,
    end: () => settle(() => true),
  });
}
