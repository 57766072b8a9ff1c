import { apiOfUrl } from '../../apis';
import type { RequestHead } from '../../model/capture';
import type { ExchangeEnd } from '../../model/copy-feed';
import type { RuleChoice } from '../../model/finding';
import { headerValue } from '../../model/headers';
import type { Learned, Lesson } from '../../model/server';
import { replyRepairsIn, STANDBY } from '../../pipeline/self-repair/lessons';
import type { Entrance } from '../context';
import type { ExchangeCopy } from '../exchange-copy';
import { plannerFor } from '../planner';
import { type Treatment, treatmentFor } from '../setup';
import type { Target } from '../targets';
import { asLearned } from './learning';

export interface Passing extends Entrance {
  target: Target;
  request: RequestHead;
  copy: ExchangeCopy;
}

/** Why a lesson was needed. */
interface Cause {
  status: number | null;
  words: string;
}

/** What one exchange teaches. Nothing is saved unless its reply ends well. */
export class ExchangeLessons {
  readonly upstream: string;
  /** Whether this is one of the first exchanges of its client with its server. */
  readonly isWatched: boolean;
  /** Resolves when the lessons have been saved or dropped. */
  readonly concluded: Promise<void>;
  /** The client's name for the model, once the request has been read. A model map needs that. */
  private asked: string | null = null;
  private readonly pair: string;
  private readonly held = new Map<Learned, Cause>();

  constructor(private readonly passing: Passing) {
    const { context, target, request, copy } = passing;
    this.upstream = target.route ?? target.server.host;
    const client = headerValue(request.headers, 'user-agent')?.split('/', 1)[0];
    this.pair = `${this.upstream} ${apiOfUrl(request.url)} ${client}`;
    this.isWatched = context.learning.isWatched(this.pair);
    this.concluded = copy.ended.then(async (end) => {
      const review = this.conclude(end).catch(() => false);
      await (this.isWatched ? context.learning.watch(this.pair, review) : review);
    });
  }

  /** Whether this client has had a good reply from this server. */
  get hasWorked(): boolean {
    return this.passing.context.learning.hasWorked(this.pair);
  }

  /** Waits a little for what the reply before this one has taught. */
  async catchUp(): Promise<void> {
    await this.passing.context.learning.reviewOf(this.pair);
  }

  /** The plans with these lessons on top. */
  planner(lessons: Lesson[] = []): (model: string | null) => Treatment {
    const standby = this.isWatched ? [{ upstream: this.upstream, model: null, rules: STANDBY }] : [];
    const planFor = plannerFor(this.passing, [...standby, ...lessons]);
    return (model) => {
      this.asked ||= model;
      return planFor(model);
    };
  }

  /** Puts lessons in force for every request, until this exchange has ended. */
  hold(lessons: Lesson[], cause: Cause): void {
    for (const lesson of this.passing.copy.closed ? [] : lessons.map(asLearned)) {
      this.held.set(lesson, cause);
      this.passing.context.learning.provisional.add(lesson);
    }
  }

  /** Gives whether the reply succeeded. */
  private async conclude({ changes }: ExchangeEnd): Promise<boolean> {
    const { context, run, target, copy } = this.passing;
    const { key } = copy;
    try {
      const review = await context.link.review(key);
      if (!review?.succeeded) return false;
      for (const [{ id, refusal, ...lesson }, cause] of this.held) await context.link.learn(lesson, { key, ...cause });

      const stoodIn = STANDBY.filter((step) => changes.some(({ rule }) => rule === step.rule));
      const unreadable = { words: 'Its reply was one that agents cannot read.', steps: stoodIn };
      for (const { words, steps } of [unreadable, ...replyRepairsIn(review.findings)]) {
        const { rules, off, model } = treatmentFor(context.setup, run, target, this.asked || review.model);
        const isNew = (step: RuleChoice): boolean => ![...rules, ...off].some(({ rule }) => rule === step.rule);
        const lesson = { upstream: this.upstream, model, rules: steps.filter(isNew) };
        if (lesson.rules.length > 0) await context.link.learn(lesson, { key, status: null, words });
      }
      return true;
    } finally {
      for (const lesson of this.held.keys()) context.learning.provisional.delete(lesson);
    }
  }
}
