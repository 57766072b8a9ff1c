import type { Reply, ReplyError, Usage } from '../../../model/block';
import type { StopReason } from '../../../model/block-event';
import { BlockList, type Cursor } from './blocks';

/** The reply so far. A dialect writes into it, event by event. */
export class Assembler {
  readonly cursor: Cursor = { frame: 0, at: 0, data: '', integers: undefined };
  error: ReplyError | null = null;
  usage: Usage | null = null;
  terminated = false;
  stopString: string | undefined;
  /** Set where the API says that the model did not get to its end, whatever word it has for the reason. */
  stoppedEarly: Extract<StopReason, 'length' | 'filtered'> | undefined;
  /** By the server's index. */
  readonly choices = new Map<number, BlockList>();
  private id: string | null = null;
  private model: string | null = null;

  choice(index = 0): BlockList {
    const blocks = this.choices.get(index) ?? new BlockList(this.cursor);
    this.choices.set(index, blocks);
    return blocks;
  }

  identify(id: unknown, model: unknown): void {
    if (id && typeof id === 'string') this.id ??= id;
    if (model && typeof model === 'string') this.model = model;
  }

  /** Counts are running totals, so a later one replaces an earlier one, unless it is a placeholder of 0. */
  count(usage: Usage): void {
    let name: keyof Usage;
    for (name in usage) {
      const earlier = this.usage?.[name];
      const tokens = usage[name];
      if (tokens === undefined || tokens === earlier || (tokens === 0 && earlier)) continue;
      this.usage = { ...this.usage, [name]: tokens };
    }
  }

  /** The first error stands: later ones are its consequences. */
  fail(error: ReplyError | null): void {
    if (error) this.error ??= { ...error, frame: this.cursor.frame };
  }

  terminate(): void {
    if (this.terminated) return;
    this.terminated = true;
    if (!this.error) for (const blocks of this.choices.values()) blocks.finish();
  }

  /** Its blocks are live: they grow as more is read. */
  get reply(): Reply {
    const inOrder = [...this.choices].sort(([a], [b]) => a - b).map(([, blocks]) => blocks.choice);
    const [first = { blocks: [], finishReason: null }, ...others] = inOrder;
    const { id, model, usage, error, terminated } = this;
    return { id, model, choices: [first, ...others], usage, error, terminated };
  }
}
