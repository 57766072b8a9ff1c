// The search for a refusal whose words lead nowhere.
import { seenOf } from '../../faults/define/request-check';
import { isLossy, mildestFirst } from '../../faults/rules';
import type { RuleChoice } from '../../model/finding';
import { isServerFix } from '../../model/server-fix';
import { narrow } from './narrow';
import { AS_IT_IS, type Probe, probesFor } from './probes';
import { proposalsFor } from './proposals';
import { type Suspects, suspectsOf } from './suspects';
import { type Draft, gistOf } from './trial';
import type { Candidate, Trials, Tried } from './trials';

/** Each refusal of the plainest form may name one more thing. */
const MOST_LEADS = 3;
/** A server that refuses by chance would have to get this many rounds of three right for anything to be learned. */
const CONFIRMING_ROUNDS = 3;
const SINGLES_WHEN_PAID = 24;

const UNEXPLAINED = "The server's words lead to no repair.";

export class BlindSearch<Made extends Draft> {
  /** The path and the API that have got an answer, which every trial keeps. */
  private readonly base: RuleChoice[];
  private readonly suspects: Suspects;

  /** `furthest` is the refusal that the words have led to. Its steps are suspects like any other. */
  constructor(
    private readonly trials: Trials<Made>,
    private readonly furthest: Tried<Made>,
  ) {
    const seen = seenOf(furthest.subject, '');
    const { plain = [], particular = [], tools = [] } = seen ? suspectsOf(seen) : {};
    const allowed = (steps: RuleChoice[]): RuleChoice[] => mildestFirst(steps.filter(trials.allows), (step) => [step]);
    this.base = furthest.steps.filter(isServerFix);
    this.suspects = {
      plain: allowed([...furthest.steps.filter((step) => !isServerFix(step)), ...plain]),
      particular: allowed(particular),
      tools: allowed(tools),
    };
  }

  /** The attempt that was accepted. Its steps are the needed ones, as far as that could be found out. */
  async run(): Promise<Tried<Made> | null> {
    const plain = await this.usable(this.suspects.plain);
    if (plain.length + this.suspects.particular.length === 0) return null;
    if (!this.trials.policy.isFree) return this.stopAtFirstSuccess(plain);
    for (const probe of probesFor(this.furthest)) {
      const found = await this.searchWith(probe, plain);
      if (found) return found;
    }
    return null;
  }

  private candidate(steps: RuleChoice[]): Promise<Candidate<Made> | null> {
    return this.trials.candidate([...this.base, ...steps]);
  }

  /** One step that may not be used must not rule out the others. */
  private async usable(steps: RuleChoice[]): Promise<RuleChoice[]> {
    if (await this.candidate(steps)) return steps;
    const kept: RuleChoice[] = [];
    for (const step of steps) if (await this.candidate([...kept, step])) kept.push(step);
    return kept;
  }

  /** The first of these that the server accepts, each sent for the client. */
  private async firstAccepted(
    sets: RuleChoice[][],
    why: string,
    sent = new Set<string>(),
  ): Promise<Tried<Made> | null> {
    for (const steps of sets) {
      const candidate = await this.candidate(steps);
      if (!candidate || sent.has(candidate.print)) continue;
      sent.add(candidate.print);
      const tried = await this.trials.send(candidate, why);
      if (!tried.refusal) return tried;
    }
    return null;
  }

  /** A refusal is free and an answer is not, so the smallest changes go first, after none at all. */
  private stopAtFirstSuccess(plain: RuleChoice[]): Promise<Tried<Made> | null> {
    const { particular } = this.suspects;
    const known = this.furthest.steps.filter((step) => !isServerFix(step));
    const singles = [...plain, ...particular].slice(0, SINGLES_WHEN_PAID).map((step) => [...known, step]);
    const growing = [1, 2, 3, 4].map((quarters) => plain.slice(0, Math.ceil((plain.length * quarters) / 4)));
    return this.firstAccepted(
      [known, ...singles, ...growing, ...particular.map((step) => [...plain, step])],
      UNEXPLAINED,
    );
  }

  private async searchWith(probe: Probe, plain: RuleChoice[]): Promise<Tried<Made> | null> {
    const { trials, furthest } = this;
    const why = 'This checks that the refusal comes again.';
    const control = await (probe === AS_IT_IS ? trials.send(furthest, why) : trials.probe(furthest, probe, why));
    if (!control.refusal) return probe === AS_IT_IS ? control : null;
    if (probe !== AS_IT_IS && furthest.refusal && gistOf(control.refusal) !== gistOf(furthest.refusal)) return null;

    const results = new Map([[furthest.print, control]]);
    const ask = async (steps: RuleChoice[], reason: string): Promise<Tried<Made> | null> => {
      const candidate = await this.candidate(steps);
      if (!candidate) return null;
      const tried = results.get(candidate.print) ?? (await trials.probe(candidate, probe, reason));
      results.set(candidate.print, tried);
      return tried;
    };
    const accepted = await this.findAccepted(plain, probe === AS_IT_IS, (steps) => ask(steps, UNEXPLAINED));
    if (!accepted) return null;

    // With too few attempts left to ask, a step counts as needed, so that what is left still works.
    const canAsk = (): boolean => trials.hasRoomFor(3 * CONFIRMING_ROUNDS + 3);
    const works = async (steps: RuleChoice[]): Promise<boolean> =>
      canAsk() && (await ask(steps, 'This narrows down which changes are needed.'))?.refusal === null;
    const needed = await narrow(accepted, works);
    const { tools } = this.suspects;
    // An agent without any of its tools is not repaired.
    if (tools.length > 0 && tools.every((step) => needed.includes(step))) return null;
    if (await this.holdsAgain(needed, probe)) return this.firstAccepted([needed], 'These changes are the needed ones.');
    return this.firstAccepted([[]], 'The server answers the same request in different ways.');
  }

  private async findAccepted(
    plain: RuleChoice[],
    isLastProbe: boolean,
    ask: (steps: RuleChoice[]) => Promise<Tried<Made> | null>,
  ): Promise<RuleChoice[] | null> {
    const { particular, tools } = this.suspects;
    const safe = plain.filter((step) => !isLossy([step]));
    if ((await ask(safe))?.refusal === null) return safe;

    let plainest = plain;
    let tried = await ask(plainest);
    for (let round = 0; tried?.refusal && round < MOST_LEADS; round++) {
      const more = proposalsFor(tried).find(
        ({ steps, isLastResort }) => !isLastResort && steps.some(this.trials.allows),
      );
      if (!more) break;
      plainest = [...plainest, ...more.steps];
      tried = await ask(plainest);
    }
    if (tried?.refusal === null) return plainest;
    if (!isLastProbe) return null;

    // One of the plain steps may itself be refused, which single steps and halves get round.
    const halves = [plain.slice(0, plain.length / 2), plain.slice(plain.length / 2)];
    const sets = [
      ...particular.map((step) => [...plainest, step]),
      [...plainest, ...tools],
      ...halves,
      ...[...particular, ...plain].map((step) => [step]),
    ];
    for (const steps of sets) if ((await ask(steps))?.refusal === null) return steps;
    return null;
  }

  /** Whether the server, asked afresh, takes these steps and refuses less. */
  private async holdsAgain(needed: RuleChoice[], probe: Probe): Promise<boolean> {
    for (let round = 0; round < CONFIRMING_ROUNDS; round++) {
      const lessOne = needed.filter((_, at) => at !== round % needed.length);
      for (const steps of [[], lessOne, needed]) {
        const candidate = await this.candidate(steps);
        const tried = candidate && (await this.trials.probe(candidate, probe, 'This checks that it was no accident.'));
        if (tried && (tried.refusal === null) !== (steps === needed)) return false;
      }
    }
    return true;
  }
}
