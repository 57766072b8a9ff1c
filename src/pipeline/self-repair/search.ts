import { BAD_REQUEST, seenOf } from '../../faults/define/request-check';
import { isBesideForm, isFinal } from '../../faults/refusals/final';
import { isModelsDoing } from '../../faults/streams/model-failed';
import { BlindSearch } from './blind-search';
import { type Proposal, proposalsFor } from './proposals';
import { suspectsOf } from './suspects';
import { type Bench, type Draft, gistOf, type Verdict } from './trial';
import { type Policy, printOf, SearchOver, Trials, type Tried } from './trials';

/** The words may use this many attempts. The rest are kept for the blind search. */
const LED_ATTEMPTS = 20;

/** Whether a search is worth starting: the server has refused a model call, and its form may be why. */
export const isRepairable = ({ refusal, subject }: Verdict): boolean =>
  refusal !== null &&
  subject.request.prompt !== null &&
  !isFinal(subject) &&
  !isModelsDoing(subject) &&
  Math.floor(refusal.status / 100) !== 3;

/** The same for two refusals that would set off the same search. */
export function shapeOf({ subject, refusal }: Verdict): string {
  const seen = seenOf(subject, '');
  return JSON.stringify([subject.api, refusal && gistOf(refusal), seen && suspectsOf(seen)]);
}

class Search<Made extends Draft> {
  private readonly sent: Set<string>;
  private readonly lastResorts: [Tried<Made>, Proposal][] = [];
  /** The refusal that most steps have led to. */
  private furthest: Tried<Made>;

  constructor(
    private readonly trials: Trials<Made>,
    private readonly first: Tried<Made>,
  ) {
    this.sent = new Set([first.print]);
    this.furthest = first;
  }

  async run(): Promise<Tried<Made> | null> {
    const again = this.mayBeChance()
      ? await this.trials.send(this.first, 'This checks that the refusal comes again.')
      : null;
    if (again && !again.refusal) return again;
    const led = await this.follow(this.first);
    if (led) return led;
    const found = this.isOfForm(this.furthest) && !this.lastResorts.length ? await this.blindly() : null;
    if (found) return found;
    for (const [from, proposal] of this.lastResorts) {
      const accepted = await this.attempt(from, proposal);
      if (accepted) return accepted;
    }
    return this.isOfForm(this.furthest) && this.lastResorts.length ? this.blindly() : null;
  }

  private mayBeChance(): boolean {
    const { isFree, hasWorked = false } = this.trials.policy;
    const { refusal, missesEndpoint } = this.first;
    return missesEndpoint ? hasWorked : !isFree && (refusal?.status ?? 0) >= 500 && proposalsFor(this.first).length > 0;
  }

  private blindly(): Promise<Tried<Made> | null> {
    return new BlindSearch(this.trials, this.furthest).run();
  }

  /** A local server answers 500 when its template fails. From any other, that is its own trouble. */
  private isOfForm({ refusal, missesEndpoint, subject }: Verdict): boolean {
    const status = refusal?.status ?? 0;
    return (
      !missesEndpoint &&
      !isBesideForm(subject) &&
      (status < 300 || status === 500 ? this.trials.policy.isFree : BAD_REQUEST.includes(status) || status === 415)
    );
  }

  private async follow(from: Tried<Made>): Promise<Tried<Made> | null> {
    for (const proposal of proposalsFor(from)) {
      if (proposal.isLastResort) this.lastResorts.push([from, proposal]);
      else if (this.trials.attempts < LED_ATTEMPTS) {
        const accepted = await this.attempt(from, proposal);
        if (accepted) return accepted;
      }
    }
    return null;
  }

  /** A server names one fault at a time, so other words mean that a step has worked, and are followed in turn. */
  private async attempt(from: Tried<Made>, { steps, why }: Proposal): Promise<Tried<Made> | null> {
    const candidate = await this.trials.candidate([...from.steps, ...steps]);
    if (!candidate || this.sent.has(candidate.print)) return null;
    this.sent.add(candidate.print);
    const tried = await this.trials.send(candidate, why);
    if (!tried.refusal) return tried;
    const isSame = from.refusal && gistOf(tried.refusal) === gistOf(from.refusal);
    if (isSame || tried.missesEndpoint || !isRepairable(tried)) return null;
    if (tried.steps.length > this.furthest.steps.length) this.furthest = tried;
    return this.follow(tried);
  }
}

/**
 * Looks for a form of a refused request that its server takes. It gives the attempt that was accepted, which is the
 * last that it sent, or null. With no steps, the server took the same request at another try.
 */
export async function searchRepair<Made extends Draft>(
  first: { draft: Made } & Verdict,
  bench: Bench<Made>,
  policy: Policy,
): Promise<Tried<Made> | null> {
  try {
    const trials = new Trials(bench, policy, first);
    return await new Search(trials, { ...first, steps: [], print: printOf(first.draft) }).run();
  } catch (error) {
    if (error instanceof SearchOver) return null;
    throw error;
  }
}
