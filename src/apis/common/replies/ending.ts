import type { Reply } from '../../../model/block';
import type { BlockEvent, Failure, StopReason } from '../../../model/block-event';
import type { HeaderList } from '../../../model/headers';
import { failureOf, ownFailure } from './failure';

/** The words of all APIs together, since gateways pass on those of the server behind them. Any other word is a stop. */
const CUT_SHORT =
  /length|max_(output_)?tokens|context_window|limit|truncat|repetition|^(incomplete|pause_turn|compaction)$/i;
const FILTERED = /filter|refusal|safety|recitation|blocklist|prohibited|guardrail|^(spii|sensitive|language)$/i;
const FAILED = /error|fail|abort|cancel|malformed|unexpected|too_many|insufficient|timeout|missing|other$|^no_image$/i;

interface Ended {
  reply: Reply;
  head: { status: number; headers: HeaderList };
  /** Why an event could not be read. */
  problem: string | null;
  /** False when the connection was cut. */
  clean: boolean;
  stoppedEarly?: StopReason;
}

function failureIn({ reply, head, problem, clean, stoppedEarly }: Ended): Failure | null {
  const { finishReason } = reply.choices[0];
  if (reply.error) return failureOf(reply.error, head);
  if (problem) return ownFailure(502, `The server's reply could not be read. ${problem}`);
  if (!reply.terminated && !(clean && finishReason)) {
    return ownFailure(502, "The server's reply broke off before its end.");
  }
  if (FAILED.test(finishReason ?? '') && stoppedEarly !== 'filtered')
    return ownFailure(502, `The server ended its reply with "${finishReason}".`);
  const isEmpty = !finishReason && !reply.usage && reply.choices[0].blocks.length === 0;
  return isEmpty ? ownFailure(502, 'The server answered with no reply in it.') : null;
}

function stopReasonOf({ reply, stoppedEarly }: Ended): StopReason {
  const { finishReason, blocks } = reply.choices[0];
  if (CUT_SHORT.test(finishReason ?? '')) return 'length';
  if (FILTERED.test(finishReason ?? '')) return 'filtered';
  if (stoppedEarly) return stoppedEarly;
  return blocks.some((block) => block.kind === 'tool_call' && block.style !== 'server') ? 'calls' : 'stop';
}

/** The last event of a reply. */
export function endingOf(ended: Ended): Extract<BlockEvent, { type: 'end' | 'fail' }> {
  const failure = failureIn(ended);
  if (failure) return { type: 'fail', failure };
  return { type: 'end', reason: stopReasonOf(ended), usage: ended.reply.usage ?? {} };
}
