import { wordsOf } from '../../../model/block';
import type { BlockEvent } from '../../../model/block-event';
import type { Api } from '../../../model/capture';
import type { TimedFrame } from '../../../model/frame';
import { type HeaderList, headerValue } from '../../../model/headers';
import { framingOf } from '../../../wire/framers';
import { BlockQueue } from './block-queue';
import { endingOf } from './ending';
import { ReplyReader, TELLING_BYTES } from './reader';

/** Reads a reply, streamed or whole, into the block events of its first choice. It never throws, unless `emit` does. */
export class BlockEventReader extends ReplyReader {
  private readonly queue: BlockQueue;
  private state: 'waiting' | 'started' | 'ended' = 'waiting';
  private lengthAtEnd = Number.POSITIVE_INFINITY;

  constructor(
    api: Api,
    head: { status: number; headers: HeaderList },
    private readonly emit: (event: BlockEvent) => void,
  ) {
    // A stream may begin with minutes of bare comments, and those must not be held.
    const isDeclared = framingOf(headerValue(head.headers, 'content-type')) === 'sse';
    super(api, { ...head, statusText: '', at: 0 }, 'http/1.1', isDeclared ? 1 : TELLING_BYTES);
    this.queue = new BlockQueue(this.interpreter.assembler.choice(), emit);
  }

  /** Whether the server said more after the event that ended its reply. No events are given for that. */
  get wentOn(): boolean {
    return this.lengthOfWords() > this.lengthAtEnd;
  }

  /** `clean` is false when the connection was cut. */
  override end(clean = true): TimedFrame[] {
    const frames = super.end();
    this.finish(clean);
    return frames;
  }

  protected override read(frame: TimedFrame): void {
    super.read(frame);
    if (this.state === 'ended' || this.head.status >= 400) return;
    const { error, terminated, usage } = this.interpreter.assembler;
    // Usage may follow the event that ends the reply.
    if (error || this.problem || (terminated && usage?.output !== undefined)) this.finish(true);
    else if (this.framing !== 'whole') this.advance(false);
  }

  private lengthOfWords(): number {
    return this.reply.choices[0].blocks.reduce((sum, block) => sum + wordsOf(block).trimEnd().length, 0);
  }

  private advance(last: boolean): void {
    if (this.state === 'waiting') {
      this.state = 'started';
      const { id, model, usage } = this.reply;
      this.emit({ type: 'start', id, model, usage: usage ?? {} });
    }
    this.queue.advance(last);
  }

  /** A reply that fails before it has begun has that one event, so that the client can be given a status. */
  private finish(clean: boolean): void {
    if (this.state === 'ended') return;
    const { stopString, stoppedEarly } = this.interpreter.assembler;
    const ending = endingOf({ reply: this.reply, head: this.head, problem: this.problem, clean, stoppedEarly });
    if (ending.type === 'end') {
      this.advance(true);
      this.lengthAtEnd = this.lengthOfWords();
    }
    this.state = 'ended';
    this.emit(ending.type === 'end' && stopString ? { ...ending, stopString } : ending);
  }
}

/** Passes on all but the calls that the server ran itself, which a writer would give to the client to run. */
export function withoutServerCalls(emit: (event: BlockEvent) => void): (event: BlockEvent) => void {
  let isLeftOut = false;
  return (event) => {
    if (event.type === 'open') isLeftOut = event.block.kind === 'tool_call' && event.block.style === 'server';
    if (!isLeftOut || event.type === 'end' || event.type === 'fail') emit(event);
  };
}
