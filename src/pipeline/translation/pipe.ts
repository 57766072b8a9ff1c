import type { Pipe, ReplyHead } from '../reply-pipe';
import type { ReplyTranslator } from './reply';

/** Well within the idle limits of agents, and of the gateways in front of them. */
const SILENT_SECONDS = 10;

/** A reply that is repaired in the server's API, and then translated. */
export class TranslatingPipe implements Pipe {
  readonly changed = true;
  readonly untouched = false;
  readonly endsItself = true;
  readonly ticks = true;
  private silentSeconds = 0;
  private translator: ReplyTranslator | undefined;

  constructor(
    private readonly served: ReplyHead,
    private readonly repairs: Pipe | null,
    private readonly start: (head: ReplyHead) => ReplyTranslator,
  ) {}

  get head(): ReplyHead | null {
    return this.translator?.head ?? null;
  }

  get apart(): Uint8Array | undefined {
    return this.translator?.apart;
  }

  push(chunk: Uint8Array): Uint8Array[] {
    const translated = this.repairs ? this.translate(this.repairs.push(chunk)) : this.started().push(chunk);
    if (translated.length > 0) this.silentSeconds = 0;
    return translated;
  }

  end(clean: boolean): Uint8Array[] {
    const pieces = this.translate(this.repairs?.end(clean) ?? []);
    return [...pieces, ...this.started().end(clean)];
  }

  /** A sign of life from the repairs is in the server's form, so the client gets one in its own. */
  tick(): Uint8Array[] | 'over' {
    const repaired = this.repairs?.tick() ?? [];
    if (repaired === 'over') return repaired;
    const isDue = ++this.silentSeconds % SILENT_SECONDS === 0 || repaired.length > 0;
    return (isDue && this.translator?.idle?.()) || [];
  }

  /** Repairs have settled the head by the time that they give out bytes. */
  private started(): ReplyTranslator {
    this.translator ??= this.start(this.repairs?.head ?? this.served);
    return this.translator;
  }

  private translate(pieces: Uint8Array[]): Uint8Array[] {
    const piece = pieces.length > 1 ? Buffer.concat(pieces) : pieces[0];
    return piece ? this.started().push(piece) : [];
  }
}
