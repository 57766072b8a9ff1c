import { createHash } from 'node:crypto';
import { isFinal } from '../../faults/refusals/final';
import { asFix, mergeChoices } from '../../faults/rules';
import { fingerprint } from '../../faults/support/digest';
import { dropImages, imagesIn, sourceOf } from '../../faults/turns/drop-images';
import type { CapturedLoss, CapturedResponse } from '../../model/capture';
import type { RuleChoice } from '../../model/finding';
import { describeServerFix, isServerFix } from '../../model/server-fix';
import { keepsWordsOf } from './kept-words';
import type { Probe } from './probes';
import { type Bench, type Draft, judge, type Verdict } from './trial';

/** What one search may spend, beyond the first attempt. */
export const BUDGET = { attempts: 48, ms: 60_000, bytes: 64 * 1024 * 1024 };

export interface Policy {
  /** Whether steps that lose something may be used. */
  lossy: boolean;
  /** Whether an answer costs nothing but time, so that it is worth narrowing. */
  isFree: boolean;
  /** Whether this client has had replies from the server, so that a missing endpoint may be a passing fault. */
  hasWorked?: boolean;
  /** Rules that the user has switched off. */
  forbidden: string[];
}

export const allows = ({ lossy, forbidden }: Omit<Policy, 'isFree'>, step: RuleChoice): boolean =>
  !forbidden.includes(step.rule) && (lossy || !asFix(step).lossy);

/** Ends a search: its budget is spent, or the server has said something that no repair may get round. */
export class SearchOver extends Error {}

/** Steps, and the request that they give. */
export interface Candidate<Made extends Draft> {
  steps: RuleChoice[];
  draft: Made;
  /** The same for two drafts that send the same bytes. */
  print: string;
}

export type Tried<Made extends Draft> = Candidate<Made> & Verdict;

export function printOf({ request: { url, headers, body } }: Draft): string {
  const sent = headers.filter(([name]) => name.toLowerCase() !== 'content-length');
  return createHash('sha256').update(`${url} ${sent}`).update(body).digest('base64');
}

const NAMED_STEPS = 4;

function describeSteps(steps: RuleChoice[]): string {
  const merged = mergeChoices(steps);
  if (merged.length === 0) return 'no change';
  if (merged.length > NAMED_STEPS) return `${merged.length} rules`;
  return merged.map((step) => (isServerFix(step) ? describeServerFix(step) : step.rule)).join(', ');
}

const materialIn = (losses: CapturedLoss[]): number => losses.filter(({ material }) => material).length;

/** Stands between a search and its server. Whatever the search does, it keeps to the policy and the budget. */
export class Trials<Made extends Draft> {
  attempts = 0;
  private bytes = 0;
  private readonly keepsWords: (draft: Draft) => boolean;

  constructor(
    private readonly bench: Bench<Made>,
    readonly policy: Policy,
    private readonly first: { draft: Draft } & Verdict,
  ) {
    this.keepsWords = keepsWordsOf(first.draft);
  }

  readonly allows = (step: RuleChoice): boolean => allows(this.policy, step);

  /** A guess that images are at fault takes only these. All go once a second of the conversation is refused. */
  private readonly narrowed = (step: RuleChoice): RuleChoice => {
    const { draft, subject } = this.first;
    const { prompt } = subject.request;
    if (step.rule !== dropImages.rule.id || Object.keys(step.options ?? {}).length > 0 || !prompt) return step;
    const isSecond = draft.changes.some(({ rule }) => rule === step.rule);
    const only = imagesIn(prompt).map(({ image }) => fingerprint(sourceOf(image)));
    return { ...step, options: isSecond ? { keep: 0 } : { only } };
  };

  /** Null for steps that would lose what they may not. Those that are not allowed at all are left out. */
  async candidate(wanted: RuleChoice[]): Promise<Candidate<Made> | null> {
    if (this.bench.elapsed() > BUDGET.ms) throw new SearchOver();
    const steps = wanted.filter(this.allows).map(this.narrowed);
    const draft = await this.bench.draft(steps);
    if (!draft || !this.keepsWords(draft)) return null;
    if (!this.policy.lossy && materialIn(draft.losses) > materialIn(this.first.draft.losses)) return null;
    return { steps, draft, print: printOf(draft) };
  }

  /** If the server accepts, that reply is the client's, and the search must end. */
  async send(candidate: Candidate<Made>, why: string): Promise<Tried<Made>> {
    const { draft, steps } = candidate;
    this.spend(draft);
    const response = await this.bench.send(draft, `${why} Sent with ${describeSteps(steps)}.`);
    return { ...candidate, ...this.verdictOf(draft, response) };
  }

  async probe(candidate: Candidate<Made>, probe: Probe, why: string): Promise<Tried<Made>> {
    const draft = probe.of(candidate.draft);
    this.spend(draft);
    const response = await this.bench.probe(draft, `${why} Sent ${probe.how}, with ${describeSteps(candidate.steps)}.`);
    const verdict = this.verdictOf(draft, response);
    // The findings are about the model call, whatever endpoint was asked.
    return { ...candidate, ...verdict, subject: judge(candidate.draft, response as CapturedResponse).subject };
  }

  /** Whether this many attempts, and the time for them, are left. */
  hasRoomFor(attempts: number): boolean {
    const share = 1 - attempts / BUDGET.attempts;
    return (
      this.attempts < share * BUDGET.attempts &&
      this.bytes < share * BUDGET.bytes &&
      this.bench.elapsed() < share * BUDGET.ms
    );
  }

  private spend({ request }: Draft): void {
    this.bytes += request.body.length;
    const isSpent = this.attempts >= BUDGET.attempts || (this.attempts > 1 && this.bytes > BUDGET.bytes);
    if (isSpent || this.bench.elapsed() > BUDGET.ms) throw new SearchOver();
    this.attempts++;
  }

  private verdictOf(draft: Draft, response: CapturedResponse | null): Verdict {
    const verdict = response && judge(draft, response);
    if (!verdict || (verdict.refusal && isFinal(verdict.subject))) throw new SearchOver();
    return verdict;
  }
}
