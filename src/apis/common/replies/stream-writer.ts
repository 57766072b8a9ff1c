import type { Content } from '../../../model/block';
import type { BlockEvent, Ending, Failure, Start } from '../../../model/block-event';
import type { StreamWriter } from './reply-form';

export const EVENT_STREAM = 'text/event-stream';

/** What an API sends at each step of a stream. */
interface StreamSteps {
  contentType?: string;
  start(start: Start): string;
  open?(block: Content): string;
  /** It must depend on nothing that changes while the block is open, and hold `words` once, as a JSON string, or not at all. */
  delta(block: Content, words: string): string;
  /** Adds to a printed delta what differs from one to the next, such as its number. */
  frame?(printed: string): string;
  close(block: Content): string;
  end(ending: Ending): string;
  fail(failure: Failure): string;
  keepAlive(): string;
}

/** A block's deltas differ only in their words, so two are printed to find that place, and the others are pasted. */
function deltaPrinter(steps: StreamSteps, block: Content): ((words: string) => string) | null {
  const [one, other] = [steps.delta(block, 'a'), steps.delta(block, 'b')];
  if (one === other) return null;
  let at = 0;
  while (one[at] === other[at]) at++;
  const [before, after] = [one.slice(0, at - 1), one.slice(at + 2)];
  return (words) => before + JSON.stringify(words) + after;
}

export function streamWriter(steps: StreamSteps): StreamWriter {
  const { contentType = EVENT_STREAM, frame, keepAlive } = steps;
  let print: ReturnType<typeof deltaPrinter> = null;

  function write(event: BlockEvent): string {
    switch (event.type) {
      case 'delta':
        if (!print) return '';
        return frame ? frame(print(event.text)) : print(event.text);
      case 'start':
        return steps.start(event);
      case 'open': {
        const opening = steps.open?.(event.block) ?? '';
        print = deltaPrinter(steps, event.block);
        return opening;
      }
      case 'close':
        return steps.close(event.block);
      case 'end':
        return steps.end(event);
      case 'fail':
        return steps.fail(event.failure);
    }
  }

  return { contentType, write, keepAlive };
}
