import { type Emit, pass } from '../faults/events';
import type { ReplyRewriter } from '../faults/rule';
import { isPassed } from '../faults/streams/support/payloads';
import type { ChangeLog } from './change-log';
import { type EditableFraming, realize, type WireEvent } from './event-text';

/** One rule at work on one stream. After the rule has thrown, events pass it by. */
export class StreamStage {
  /** Events that went in and have not come out, in order. */
  private owed: WireEvent[] = [];
  private number = 0;
  private failed = false;

  constructor(
    private readonly rule: string,
    private readonly rewriter: ReplyRewriter,
    private readonly framing: EditableFraming,
    private readonly changeLog: ChangeLog,
  ) {}

  push(event: WireEvent): WireEvent[] {
    if (this.failed) return [event];
    this.number = event.number;
    try {
      const emits = this.rewriter.event?.(event);
      const isUntouched = !emits || (emits.length === 1 && emits.every((emit) => isPassed(emit, event)));
      if (isUntouched && this.owed.length === 0) return [event];
      this.owed.push(event);
      return this.realize(emits ?? [pass(event)]);
    } catch (error) {
      this.changeLog.failed(this.rule, 'reply', error);
      if (this.owed.at(-1) === event) this.owed.pop();
      const held = this.attempt(() => this.rewriter.release?.()) ?? this.owed;
      this.failed = true;
      return [...held, event];
    }
  }

  release(): WireEvent[] {
    if (this.failed) return [];
    const held = this.attempt(() => this.rewriter.release?.());
    if (held) for (const dropped of this.owed.splice(0)) this.changed(dropped.number);
    return held ?? this.owed;
  }

  finish(clean: boolean): WireEvent[] {
    return this.attempt(() => this.rewriter.finish?.({ clean })) ?? [];
  }

  tick(): WireEvent[] | 'over' {
    const result = this.failed ? undefined : this.changeLog.attempt(this.rule, 'reply', () => this.rewriter.tick?.());
    if (result !== 'over') return this.attempt(() => result) ?? [];
    this.changed(this.number);
    return result;
  }

  /** Undefined if the rule fails, or has failed. */
  private attempt(step: () => Emit[] | undefined): WireEvent[] | undefined {
    const out = this.failed ? undefined : this.changeLog.attempt(this.rule, 'reply', () => this.realize(step() ?? []));
    this.failed = !out;
    return out;
  }

  private realize(emits: Emit[]): WireEvent[] {
    const events = emits.map((emit) => realize(emit, this.framing, this.number));
    for (const [at, emit] of emits.entries()) this.account(emit, events[at]);
    return events;
  }

  /** Holding an event and passing it later is no change. Anything else is. */
  private account(emit: Emit, event: WireEvent | undefined): void {
    const at = emit.kind === 'event' ? this.owed.indexOf(emit.from as WireEvent) : -1;
    const settled = this.owed.splice(0, at + 1);
    const source = settled.pop();
    for (const skipped of settled) this.changed(skipped.number);
    if (source !== event) this.changed(source?.number ?? this.number);
  }

  private changed(number: number): void {
    this.changeLog.changed(this.rule, 'reply', `event ${number}`);
  }
}
