import { setImmediate as nextTurn } from 'node:timers/promises';
import { summarise } from '../../faults/refusals';
import { mergeChoices } from '../../faults/rules';
import { messageOf } from '../../model/errors';
import type { RuleChoice } from '../../model/finding';
import { type AutoMode, isServerApi } from '../../model/server';
import { foreseenSteps, meetServer, worthAsking } from '../../pipeline/self-repair/foresight';
import { lastingSteps, lessonsOf, type Pupil } from '../../pipeline/self-repair/lessons';
import { isRepairable, searchRepair, shapeOf } from '../../pipeline/self-repair/search';
import { type Bench, type Draft, judge, type Verdict } from '../../pipeline/self-repair/trial';
import { allows, type Policy, printOf } from '../../pipeline/self-repair/trials';
import { isSigned } from '../../pipeline/translation/credentials';
import { findProfile } from '../../servers/profiles';
import { mayBeModelCall } from '../exchange-copy';
import type { Planner } from '../planner';
import type { LegDraft, RequestLeg } from '../request-leg';
import { treatmentFor } from '../setup';
import type { ServerReply } from '../upstream/server-reply';
import { askerOf } from './ask-server';
import { Attempts, attemptOf, capturedOf, type SentAttempt } from './attempts';
import { isFree, isNear } from './free-server';
import { ExchangeLessons, type Passing } from './lessons';

/** How long a server may take to refuse, as a multiple of its first refusal, and within these bounds. */
const SILENCE = { times: 10, leastMs: 3000, mostMs: 15_000 };

/** What an exchange lends to its repair. */
export interface Carrier {
  leg: RequestLeg;
  leaving: AbortSignal;
  dispatch(draft: Draft, signal: AbortSignal): Promise<ServerReply>;
}

type Refused = Verdict & { draft: LegDraft };

/** Whom the repair is for, and what it may do. */
interface Terms {
  pupil: Pupil;
  policy: Omit<Policy, 'isFree'>;
}

/** Repairs one exchange when its server refuses it, or is known to mishandle it. */
export class SelfRepair {
  readonly lessons: ExchangeLessons;
  private attempts: Attempts | null = null;

  /** Null unless the server's mode, or `asked`, allows repairs to this request. */
  static of(passing: Passing, asked?: AutoMode): SelfRepair | null {
    const { context, run, target, request } = passing;
    const mode = asked ?? treatmentFor(context.setup, run, target).auto;
    if (mode === 'off' || request.method !== 'POST' || !mayBeModelCall(request) || isSigned(request)) return null;
    return new SelfRepair(passing, mode === 'lossy', asked !== undefined);
  }

  private constructor(
    private readonly passing: Passing,
    private readonly lossy: boolean,
    /** The user has asked for this search, so it runs even if one like it has just failed. */
    private readonly isAsked: boolean,
  ) {
    this.lessons = new ExchangeLessons(passing);
  }

  /** The plans for the first attempt. */
  async planner(): Promise<Planner> {
    await this.lessons.catchUp();
    return this.lessons.planner();
  }

  /** Whether `foresee` wants the body, even if no rule does. */
  get foresees(): boolean {
    return this.lessons.isWatched && isNear(this.passing.target.server);
  }

  /** A better first attempt, for a local server that says what it is. It never rejects. */
  async foresee(first: LegDraft, leg: RequestLeg): Promise<LegDraft | null> {
    const { context, target } = this.passing;
    if (!this.foresees) return null;
    try {
      const { pupil, policy } = this.termsOf(leg);
      const acting = async (wanted: RuleChoice[]): Promise<RuleChoice[]> => {
        const steps = mergeChoices(wanted.filter((step) => allows(policy, step)));
        const draft = await leg.draft(this.lessons.planner(lessonsOf(steps, pupil)));
        const isNew = draft !== null && printOf(draft) !== printOf(first);
        return steps.filter((step) => isNew && draft.changes.some(({ rule }) => rule === step.rule));
      };
      if ((await acting(worthAsking())).length === 0) return null;
      const ask = askerOf(context.setup.upstream, target, first.request.headers);
      const server = await context.learning.acquaintanceWith(pupil.upstream, () => meetServer(ask));
      const steps = server ? await acting(foreseenSteps(server, first)) : [];
      if (!server || steps.length === 0) return null;
      const words = `It is ${findProfile(server.profile).title}, which would have refused or dropped a part of this request.`;
      this.lessons.hold(lessonsOf(steps, pupil), { status: null, words });
      return await leg.draft(this.lessons.planner());
    } catch (error) {
      return this.failed(error);
    }
  }

  /** An attempt that the server has accepted, or null if the client is to get `refused`. It never rejects. */
  async repair(
    refused: ServerReply,
    first: LegDraft,
    carrier: Carrier,
  ): Promise<(SentAttempt & { draft: LegDraft }) | null> {
    const { copy } = this.passing;
    try {
      const verdict = { ...judge(first, capturedOf(refused)), draft: first };
      if (!isRepairable(verdict)) return null;
      const terms = this.termsOf(carrier.leg);
      const silenceMs = Math.min(Math.max(SILENCE.times * refused.at, SILENCE.leastMs), SILENCE.mostMs);
      const attempts = new Attempts(copy, carrier.leaving, carrier.dispatch, silenceMs);
      this.attempts = attempts;
      const draft = await this.searchInTurn(verdict, carrier.leg, attempts, terms);
      const kept = draft && attempts.keep();
      if (kept) copy.attempt({ ...attemptOf(first, { at: 0, why: '' }), response: capturedOf(refused) });
      return kept && { ...kept, draft };
    } catch (error) {
      return this.failed(error);
    } finally {
      this.dismiss();
    }
  }

  /** Records the attempt that is under way, and hangs up on it. */
  dismiss(): void {
    this.attempts?.dismiss();
  }

  private failed(error: unknown): null {
    this.passing.copy.note({ kind: 'rule-failed', message: `The search for a repair failed: ${messageOf(error)}` });
    return null;
  }

  private termsOf(leg: RequestLeg): Terms {
    const { context, run, target } = this.passing;
    const asked = leg.asked();
    const { upstream, model, off } = treatmentFor(context.setup, run, target, asked.model);
    return {
      pupil: { upstream, model, api: isServerApi(asked.api) ? asked.api : null, mayLose: this.lossy },
      policy: { lossy: this.lossy, forbidden: ['map-model', ...off.map(({ rule }) => rule)] },
    };
  }

  private async searchInTurn(
    refused: Refused,
    leg: RequestLeg,
    attempts: Attempts,
    terms: Terms,
  ): Promise<LegDraft | null> {
    const { pupil } = terms;
    const passTurn = await this.passing.context.learning.takeTurn(`${pupil.upstream} ${pupil.model}`);
    let current: LegDraft | null;
    try {
      const began = performance.now();
      const bench: Bench<LegDraft> = {
        // Other streams get their turn between two drafts.
        draft: (steps) => nextTurn().then(() => leg.draft(this.lessons.planner(lessonsOf(steps, pupil)))),
        send(draft, why) {
          // A reply that is not streamed may take minutes to begin.
          const timer = setTimeout(passTurn, attempts.silenceMs);
          return attempts.send(draft, why).finally(() => clearTimeout(timer));
        },
        probe: (draft, why) => attempts.probe(draft, why),
        elapsed: () => performance.now() - began,
      };
      current = await bench.draft([]);
      if (!current || printOf(current) === printOf(refused.draft)) return await this.search(refused, bench, terms);
    } finally {
      passTurn();
    }
    const response = await attempts.send(current, 'Another request has just shown what this server takes.');
    if (!response) return null;
    const verdict = { ...judge(current, response), draft: current };
    return verdict.refusal ? this.searchInTurn(verdict, leg, attempts, terms) : current;
  }

  private async search(refused: Refused, bench: Bench<LegDraft>, { pupil, policy }: Terms): Promise<LegDraft | null> {
    const { context, target, copy } = this.passing;
    const { refusal, subject } = refused;
    const shape = `${pupil.upstream} ${pupil.model} ${this.lossy} ${shapeOf(refused)}`;
    if (!refusal || !isRepairable(refused) || (!this.isAsked && context.learning.hasJustFailed(shape))) return null;

    const signs = { headers: subject.capture.response?.headers ?? [], words: refusal.text };
    const accepted = await searchRepair(refused, bench, {
      ...policy,
      isFree: isFree(target.server, pupil.model, signs),
      hasWorked: this.lessons.hasWorked,
    });
    if (!accepted && !copy.closed) context.learning.failed(shape);
    if (!accepted) return null;
    this.lessons.hold(lessonsOf(lastingSteps(accepted.steps, refused), pupil), {
      status: refusal.status,
      words: summarise(refusal, subject).sentence,
    });
    return accepted.draft;
  }
}
