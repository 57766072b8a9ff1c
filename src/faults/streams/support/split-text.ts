import { Assembler } from '../../../apis/common/replies/assembler';
import type { BlockList, Spot } from '../../../apis/common/replies/blocks';
import type { Piece, RecastOptions, Retelling, Step } from '../../../apis/common/replies/mending';
import { mendingOf } from '../../../apis/dialects';
import type { Block } from '../../../model/block';
import { pathTo } from '../../../model/json';
import type { ReplyRewriter, RuleReply } from '../../rule';
import { isLimit, isPlainStop } from './finish-reasons';
import { type Ending, hasReasoning, type Splitter } from './markers';
import { mendBlocks } from './mend-blocks';

type Place = Pick<Retelling, 'event' | 'spot'>;

/** A splitter at work on one text. Until it makes something else of the text, the events stay as they are. */
class Splitting {
  state: 'new' | 'passing' | 'changed' | 'off' = 'new';
  /** Where the text was last heard of, while no ending has followed. */
  last: Place | undefined;
  /** Fragments that stand or fall together, because the splitter held text back across them. */
  private run: [Step, Place, Piece[]][] = [];
  private heldBack = '';

  constructor(
    private readonly splitter: Splitter,
    private readonly retell: (step: Step, place: Place, pieces: Piece[]) => void,
    private opening: Step | undefined,
  ) {}

  get waits(): boolean {
    return this.run.length > 0;
  }

  feed(step: Step, place: Place, text: string, ending: Ending | undefined): void {
    if (this.state === 'off') return;
    const pieces = this.splitter.push(text, ending).filter((piece) => piece.text !== '');
    this.last = ending ? undefined : place;
    this.run.push([step, place, pieces]);
    if (this.state === 'changed' || this.changes(text, pieces, ending)) {
      this.state = 'changed';
      if (this.opening) this.opening.json = null;
      for (const fragment of this.run) this.retell(...fragment);
    } else if (this.heldBack) return;
    else this.state = this.splitter.isOver ? 'off' : 'passing';
    this.run = [];
    this.opening = undefined;
  }

  private changes(text: string, pieces: Piece[], ending: Ending | undefined): boolean {
    this.heldBack += text;
    for (const piece of pieces) {
      if (piece.kind !== 'text' || !this.heldBack.startsWith(piece.text)) return true;
      this.heldBack = this.heldBack.slice(piece.text.length);
    }
    return ending !== undefined && this.heldBack !== '';
  }
}

interface SplitJob extends Omit<RecastOptions, 'streamed'> {
  /** `at` counts the texts of the reply. */
  createSplitter(at: number): Splitter;
  /** Leave the text alone when the server sends reasoning apart from it. */
  unlessReasoning?: boolean;
}

/** Turns the text of a reply into the reasoning, text and calls that a splitter finds in it. */
export function splitText(reply: RuleReply, job: SplitJob): ReplyRewriter | null {
  const { recast, callsReason } = mendingOf(reply.request.api);
  const recaster = recast?.({ ...job, streamed: reply.streamed });
  if (!recaster) return null;
  const reading = new Assembler();
  const texts = new Map<Block | BlockList | undefined, Splitting>();
  const unended = new Set<Splitting>();
  const retold = new Map<Step, Retelling[]>();
  /** An event that opens a text waits for its first words, which may show that it is no text. */
  let opening: Step | undefined;

  const yields = (choice: BlockList): boolean => job.unlessReasoning === true && hasReasoning(choice.inOrder);

  const isText = (spot: Spot): boolean =>
    spot.block?.kind === 'text' && (spot.role === 'delta' || !reply.streamed) && recaster.takes(spot);

  function endingOf({ latest, finishReason }: BlockList): Ending | undefined {
    if (latest?.kind === 'tool_call') return 'other';
    if (!finishReason) return reading.terminated ? 'stop' : undefined;
    if (isPlainStop(finishReason)) return 'stop';
    return isLimit(finishReason) ? 'limit' : 'other';
  }

  function retell(step: Step, { event, spot }: Place, pieces: Piece[]): void {
    const path = pathTo(event, spot.holder);
    if (path) retold.set(step, [...(retold.get(step) ?? []), { event, spot, path, pieces }]);
    const finish = step.spots.find(({ role, choice }) => role === 'finish' && choice === spot.choice);
    if (finish && pieces.some(({ kind }) => kind === 'call')) finish.becomes = callsReason;
  }

  /** Where blocks are numbered, each is a text of its own. Elsewhere a choice has one. */
  function textAt({ block, choice }: Spot): Splitting | undefined {
    const key = recaster?.opens ? block : choice;
    const isOpened = opening || key === choice || !reply.streamed;
    if (isOpened && !texts.has(key)) texts.set(key, new Splitting(job.createSplitter(texts.size), retell, opening));
    opening = undefined;
    return texts.get(key);
  }

  function feed(step: Step, spot: Spot): void {
    const text = textAt(spot);
    if (!text || text.state === 'off') return;
    if (text.state === 'new' && yields(spot.choice)) text.state = 'off';
    const isLast = spot === step.spots.findLast((other) => other.choice === spot.choice && isText(other));
    const goesOn = spot.role === 'delta' ? undefined : 'other';
    const words = spot.role === 'whole' && spot.block?.kind === 'text' ? spot.block.text : String(spot.value);
    const ending = isLast ? (endingOf(spot.choice) ?? (reply.streamed ? undefined : 'other')) : goesOn;
    text.feed(step, { event: step.event, spot }, words, ending);
    unended.add(text);
  }

  function end(step: Step, otherwise?: Ending): void {
    for (const text of unended) {
      const choice = text.last?.spot.choice;
      const ending = choice && (endingOf(choice) ?? otherwise);
      if (choice && text.state === 'new' && yields(choice)) text.state = 'off';
      if (text.last && ending) text.feed(step, text.last, '', ending);
      if (!choice || ending || text.state === 'off') unended.delete(text);
    }
    if (opening && (otherwise || reading.choice().finishReason)) opening = undefined;
  }

  /** A copy of a text that was changed is split afresh, to the same pieces. */
  function repeat(step: Step, spot: Spot): void {
    if (texts.get(spot.choice)?.state !== 'changed') return;
    const splitter = job.createSplitter([...texts.keys()].indexOf(spot.choice));
    retell(step, { event: step.event, spot }, splitter.push(String(spot.value), endingOf(spot.choice)));
  }

  const rewriter = mendBlocks(
    reply,
    {
      see(step) {
        const opens = recaster.opens?.(step.event);
        if (opens) end(step, 'other');
        if (opens === 'text' && !yields(reading.choice())) opening = step;
        for (const spot of step.spots) if (isText(spot)) feed(step, spot);
        end(step);
      },
      waits: () => opening !== undefined || (unended.size > 0 && [...unended].some((text) => text.waits)),
      end: (step) => end(step, 'other'),
      send(step) {
        for (const spot of step.spots) if (spot.role === 'whole' && !spot.block) repeat(step, spot);
        recaster.retell(step, retold.get(step) ?? []);
        retold.delete(step);
      },
    },
    reading,
  );
  return { ...rewriter, inPlace: false };
}
