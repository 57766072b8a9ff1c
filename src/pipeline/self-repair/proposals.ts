import { diagnose } from '../../faults/diagnose';
import { guessesOf, isLikely } from '../../faults/refusals/guesses';
import { leadsOf } from '../../faults/refusals/leads';
import { namedPartRefused } from '../../faults/refusals/named-part-refused';
import { pathCorrections } from '../../faults/refusals/wrong-path';
import { mildestFirst } from '../../faults/rules';
import { dropTools } from '../../faults/tools/drop-tools';
import { otherApisOf, wantsOtherApi } from '../../faults/translation/api-missing';
import type { Subject } from '../../model/decoded';
import type { Finding, Fix, RuleChoice } from '../../model/finding';
import type { PathCorrection } from '../../model/server';
import { correctPathFix, translateFix } from '../../model/server-fix';
import type { Verdict } from './trial';

/** Steps to try, and what speaks for them. */
export interface Proposal {
  steps: RuleChoice[];
  why: string;
  /** It waits until the search has found nothing milder. */
  isLastResort?: boolean;
}

export const asSteps = (fix: Fix[]): RuleChoice[] => fix.map(({ lossy, ...step }) => step);

/** The known faults that a refusal is blamed on. */
export const causesOf = (subject: Subject): Finding[] =>
  diagnose(subject).filter(({ id, severity }) => severity === 'error' && id !== namedPartRefused.id);

function otherApis({ subject }: Verdict): Proposal[] {
  return otherApisOf(subject).map((api) => ({
    steps: [translateFix(api)],
    why: `The server may not take the ${subject.api} API.`,
  }));
}

function otherPlaces(verdict: Verdict): Proposal[] {
  const { likely, possible } = pathCorrections(verdict.subject);
  const why = 'The server has nothing at that path.';
  const moving = (correction: PathCorrection): Proposal => ({ steps: [correctPathFix(correction)], why });
  const apis = otherApis(verdict);
  const both = likely
    .slice(0, 1)
    .flatMap(({ from, to }) =>
      apis.slice(0, 2).map(({ steps }) => ({ steps: [correctPathFix({ from, to }), ...steps], why })),
    );
  return [...likely.map(moving), ...apis, ...both, ...possible.map(moving)];
}

/** What the findings name, and then the mildest of what the words point at, other paths and APIs, and what the words are about. */
export function proposalsFor(verdict: Verdict): Proposal[] {
  const { subject, refusal, missesEndpoint } = verdict;
  if (!refusal) return [];
  const causes = causesOf(subject);
  const proposing = (why: string, fix: Fix[]): Proposal[] =>
    // The part that loses nothing may be enough.
    [fix.filter(({ lossy }) => !lossy), fix].map((part) => ({ steps: asSteps(part), why }));
  const named = causes.flatMap(({ message, fix }) => (fix ? proposing(message, fix) : []));
  const all = causes.flatMap(({ fix }) => fix ?? []);
  const together = causes.length > 1 ? proposing(causes.map(({ message }) => message).join(' '), all) : [];
  const hinted = guessesOf(subject)
    .filter((guess) => guess.isHinted && isLikely(guess))
    .map(({ message, fix = [] }) => ({ steps: fix, why: message }));
  const pointed = leadsOf(subject)
    .map(({ step, fault }) => ({ steps: [step], why: `${fault}.`, isLastResort: step.rule === dropTools.rule.id }))
    // An agent without its only tool is not repaired.
    .filter(({ isLastResort }) => !isLastResort || subject.request.prompt?.tools.length !== 1);
  const elsewhere = missesEndpoint ? otherPlaces(verdict) : wantsOtherApi(subject) ? otherApis(verdict) : [];
  return [...named, ...together, ...mildestFirst([...pointed, ...elsewhere, ...hinted], ({ steps }) => steps)];
}
