import { RefusedRequest } from '../../apis/common/replies/failure';
import { areWholeArguments, type ReplyForm } from '../../apis/common/replies/reply-form';
import { wrapInput } from '../../apis/common/requests/plain-tools';
import { followInput, followObject, unwrapInput } from '../../apis/common/requests/wrapped-input';
import { asJsonObject } from '../../faults/streams/argument-json';
import { type Content, type Reasoning, type ToolCall, wordsOf } from '../../model/block';
import { type BlockEvent, eventsOfBlock, type StopReason, withWords } from '../../model/block-event';
import { isObject, parseJson } from '../../model/json';
import type { ToolSpec } from '../../model/prompt';
import { type Issuer, ReasoningCarrier } from './carry-reasoning';

type Call = Content & ToolCall;

/** What the client asked, as far as its reply depends on it. */
export interface Asked {
  form: ReplyForm;
  streamed: boolean;
  issuer: Issuer;
  unique: string;
  /** The client's own tool for each function that the server was given. */
  declared: Map<string, ToolSpec>;
  /** The client takes one call at most. Some servers cannot be told so, and some do not listen. */
  oneCall: boolean;
  /** Those of the history. */
  callIds: Set<string | undefined>;
  /** The words that the client put in the model's mouth, where the server may give them again before its own. */
  prefill?: string;
}

/** One open block on its way to the client. */
interface Passing {
  /** Runs before its first words, and is then taken away. */
  opening?: () => void;
  /** Gives the words to send for a delta, where they are not its own. */
  follower?: { push(text: string): string };
  close(block: Content): void;
}

/** A call that may have been cut off, since its arguments are no JSON object, or an empty one. What follows it tells. */
interface Doubtful {
  call: Call;
  index: number;
  settle(): void;
  /** What the client gets if it was cut off. */
  cutOff?(): void;
}

const hasNoArguments = (text: string): boolean => /^\s*(\{\s*\})?\s*$/.test(text);

function refuseArguments({ name, arguments: text }: Call): never {
  const start = text.slice(0, 200);
  throw new RefusedRequest(502, `The model called ${name} with arguments that are not a JSON object: ${start}`);
}

/** Makes the server's blocks the client's: its own tools, ids that it can use, envelopes, and nothing that it cannot take. */
export class ClientBlocks {
  private readonly carrier: ReasoningCarrier;
  private readonly ids = new Map<number, string>();
  private passing: Passing | undefined;
  private hasHalfCall = false;
  private doubtful: Doubtful | undefined;
  /** Opens a text behind a doubtful call. White space alone does not show that the model went on. */
  private openLater: (() => void) | undefined;

  constructor(
    private readonly asked: Asked,
    private readonly emit: (event: BlockEvent) => void,
    private readonly lose: (index: number, what: string, material: boolean) => void,
  ) {
    this.carrier = new ReasoningCarrier(asked.form.carrier, asked.issuer, asked.unique);
  }

  /** `index` is the block's among the server's. */
  open(block: Content, index: number): void {
    this.passing = undefined;
    this.openLater = this.doubtful && block.kind === 'text' ? () => this.begin(block, index) : undefined;
    if (!this.openLater) this.begin(block, index);
  }

  private begin(block: Content, index: number): void {
    this.openLater = undefined;
    this.settle();
    if (block.kind === 'reasoning') this.passing = this.reasoning(block, index);
    else if (block.kind === 'text') this.passing = this.text(block, index);
    else if (block.kind === 'tool_call' && block.style !== 'server') this.passing = this.call(block, index);
    else if (block.kind === 'tool_call') this.lose(index, `The server's own call of ${block.name} is left out.`, false);
    else if (block.kind === 'tool_result') this.lose(index, "The result of the server's own tool is left out.", false);
    else this.lose(index, `A ${block.type} block has no counterpart.`, block.media !== undefined);
  }

  delta(text: string): void {
    if (this.openLater && text.trim()) this.openLater();
    const { passing } = this;
    if (!passing) return;
    passing.opening?.();
    passing.opening = undefined;
    const words = passing.follower?.push(text) ?? text;
    if (words) this.emit({ type: 'delta', text: words });
  }

  close(block: Content): void {
    this.passing?.close(block);
  }

  /**
   * Gives the reason for the client. `served` are the server's blocks as they finally stood. Throws where the reply
   * cannot be given as a success.
   */
  end(reason: StopReason, served: readonly Content[]): StopReason {
    if (reason === 'stop' || reason === 'calls') this.settle();
    else if (this.doubtful) this.cutOff(this.doubtful);
    const late = this.carrier.late(served, (index) => this.ids.get(index));
    // Claude Code takes a reply's last block for its answer, so only a reply that goes on in a call may end otherwise.
    if (late && this.ids.size > 0) this.emitWhole(late);
    else if (late) this.lose(served.length - 1, 'A signature came after the answer, and is not passed on.', false);
    if (reason !== 'calls') return reason;
    if (this.hasHalfCall) return 'length';
    return this.ids.size > 0 ? 'calls' : 'stop';
  }

  private cutOff({ call, index, cutOff }: Doubtful): void {
    this.lose(index, `The call of ${call.name} was cut off.`, true);
    cutOff?.();
  }

  private settle(): void {
    this.doubtful?.settle();
    this.doubtful = undefined;
  }

  /** Arguments as JSON, where they nearly are. */
  private asJson(text: string, index: number): string {
    if (isObject(parseJson(text))) return text;
    const mended = asJsonObject(text);
    if (mended !== text && mended !== '{}')
      this.lose(index, "A call's arguments were not JSON, and were mended.", true);
    return mended;
  }

  private emitWhole(block: Content): void {
    for (const event of eventsOfBlock(block)) this.emit(event);
  }

  /** It opens with its first words, since reasoning without any is written another way. */
  private reasoning(block: Content & Reasoning, index: number): Passing {
    return {
      opening: () => {
        const signature = this.carrier.provisional(block, index);
        this.emit({ type: 'open', block: { kind: 'reasoning', form: 'text', text: '', signature, sources: [] } });
      },
      close: (whole) => {
        if (whole.kind !== 'reasoning') return;
        const shown = this.carrier.reasoning(whole, index);
        if (!this.passing?.opening) this.emit({ type: 'close', block: { ...shown, form: 'text' } });
        else if (shown.encrypted) this.emitWhole(shown);
        else if (whole.encrypted || whole.signature)
          this.lose(index, 'Sealed reasoning has no block in this API.', false);
      },
    };
  }

  private text(block: Content & { refusal?: boolean }, index: number): Passing {
    const shown: Content = { kind: 'text', text: '', refusal: block.refusal, sources: [] };
    const { prefill = '' } = this.asked;
    this.asked.prefill = undefined;
    return {
      opening: () => this.emit({ type: 'open', block: this.signed(shown, block, index) }),
      close: (whole) => {
        if (whole.kind === 'text' && whole.citations?.length) this.lose(index, 'Citations are left out.', false);
        const repeated = wordsOf(whole).startsWith(prefill) ? prefill.length : 0;
        if (repeated) this.lose(index, "The server's repeat of the prefill is left out.", false);
        const said = withWords(shown, wordsOf(whole).slice(repeated));
        if (!this.passing?.opening && (said.text || !repeated)) this.emit({ type: 'close', block: said });
      },
    };
  }

  /** A block that is about to open, with its envelope. One that cannot ride on it is sent now. */
  private signed<Shown extends Content>(shown: Shown, served: Content, index: number): Shown {
    const { before, signature } = this.carrier.opening(served, index, this.ids.get(index));
    if (before) this.emitWhole(before);
    return { ...shown, signature };
  }

  /** Clients pair results by id, and some servers give none, or the same in every reply. */
  private idFor({ callId }: Call, index: number): string {
    const { callIds, unique } = this.asked;
    const id = callId && !callIds.has(callId) ? callId : `call_${unique}${index}`;
    callIds.add(id);
    this.ids.set(index, id);
    return id;
  }

  private call(served: Call, index: number): Passing | undefined {
    const { declared, form, streamed } = this.asked;
    if (this.asked.oneCall && this.ids.size > 0) {
      this.lose(index, 'A further call is left out, since the client takes one at most.', true);
      return undefined;
    }
    if (!served.name) {
      this.lose(index, 'A call without a name is left out.', true);
      return undefined;
    }
    const tool = declared.get(served.name);
    const isFreeform = tool?.type === 'custom';
    const shown: Call = {
      kind: 'tool_call',
      name: tool?.name ?? served.name,
      namespace: tool ? tool.namespace : served.namespace,
      arguments: '',
      callId: this.idFor(served, index),
      style: isFreeform ? 'freeform' : undefined,
      sources: tool && !isFreeform ? [`${tool.type}_call`] : [],
    };
    if (!isFreeform && (served.style === 'freeform' || form.parsesArguments(streamed)))
      return this.holding(shown, index);
    const call = this.signed(shown, served, index);
    this.emit({ type: 'open', block: call });
    if (isFreeform) return this.unwrapping(call, index);
    if (form.parsesArguments(false)) return this.mending(call, index);
    return {
      close: (whole) => {
        const settle = (): void => this.closeCall(call, wordsOf(whole));
        if (hasNoArguments(wordsOf(whole))) this.doubtful = { call, index, settle };
        else settle();
      },
    };
  }

  private closeCall(call: Call, words: string, unsent = ''): void {
    if (unsent) this.emit({ type: 'delta', text: unsent });
    this.emit({ type: 'close', block: withWords(call, words) });
  }

  /** Where arguments are an object, an SDK throws on a slip in streamed ones, and completes cut ones by guessing. */
  private mending(call: Call, index: number): Passing {
    const follower = followObject();
    return {
      follower,
      close: (whole) => {
        const forms = [this.asJson(wordsOf(whole), index), wordsOf(whole)];
        const final = forms.find((text) => text.startsWith(follower.sent) && areWholeArguments(text));
        if (final === undefined) this.lose(index, `The call of ${call.name} was cut off.`, true);
        this.hasHalfCall ||= final === undefined;
        this.closeCall(call, final ?? follower.sent, follower.restOf(final ?? ''));
      },
    };
  }

  /** A freeform tool's input, out of the arguments of the function that stood for it. */
  private unwrapping(call: Call, index: number): Passing {
    const follower = followInput();
    return {
      follower,
      close: (whole) => {
        const mended = this.asJson(wordsOf(whole), index);
        const input = unwrapInput(mended);
        const settle = (): void => this.closeCall(call, input, follower.restOf(input));
        if (areWholeArguments(mended) && !hasNoArguments(mended)) settle();
        else this.doubtful = { call, index, settle };
      },
    };
  }

  private holding(shown: Call, index: number): Passing {
    return {
      follower: { push: () => '' },
      close: (whole) => {
        const isFreeform = whole.kind === 'tool_call' && whole.style === 'freeform';
        const call = withWords(shown, isFreeform ? wrapInput(wordsOf(whole)) : this.asJson(wordsOf(whole), index));
        const isWhole = areWholeArguments(call.arguments);
        const settle = (): void => (isWhole ? this.emitWhole(this.signed(call, whole, index)) : refuseArguments(call));
        // Clients of an API that streams arguments know a call that the limit cut. Any other would run it.
        const cutOff = this.asked.form.parsesArguments(true) ? undefined : () => this.emitWhole(withWords(call, '{}'));
        if (isWhole && !hasNoArguments(call.arguments)) settle();
        else this.doubtful = { call, index, settle, cutOff };
      },
    };
  }
}
