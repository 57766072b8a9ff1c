import { isCompactPath } from '../../apis/responses/compaction';
import { dropRequestFields } from '../../faults/refusals/drop-request-fields';
import { builtInRules, isLossy, mergeChoices } from '../../faults/rules';
import { describeOutputFormat } from '../../faults/settings/describe-output-format';
import type { Finding, RuleChoice } from '../../model/finding';
import type { Lesson, ServerApi } from '../../model/server';
import { isServerFix } from '../../model/server-fix';
import { asSteps } from './proposals';
import type { Verdict } from './trial';

/** Whom a lesson is about. `api` is the one in which the client asked. */
export interface Pupil {
  upstream: string;
  model: string | null;
  api: ServerApi | null;
  mayLose: boolean;
}

/** A path belongs to the server, and all else to the model and the client's API, since a template and a field's support do. */
export function lessonsOf(steps: RuleChoice[], { upstream, model, api: asked, mayLose }: Pupil): Lesson[] {
  const fixes = steps.filter(isServerFix);
  const rules = mergeChoices(steps.filter((step) => !isServerFix(step)));
  const api = fixes.findLast((fix) => fix.rule === 'translate')?.options.api;
  const basePath = fixes.findLast((fix) => fix.rule === 'correct-path')?.options;
  const translation = api && { api, ...(asked && { lacks: asked }), ...(!mayLose && { lossless: true as const }) };
  return [
    ...(basePath ? [{ upstream, model: null, rules: [], basePath }] : []),
    ...(translation || rules.length > 0
      ? [{ upstream, model, ...(asked && { askedIn: asked }), rules, ...translation }]
      : []),
  ];
}

/** The server has the feature, and finds fault with this one use of it. */
const ONE_VALUE =
  /\b(invalid|malformed) (json.?)?schema\b|no (function|tool) named|(function|tool)\b.{0,80}\bnot (found|declared)/i;
const DROPS_FEATURE = [describeOutputFormat.rule.id, dropRequestFields.rule.id];

/** The steps that overcame a refusal, less those that would harm later requests, which the server may well take. */
export function lastingSteps(steps: RuleChoice[], { subject, refusal }: Verdict): RuleChoice[] {
  // Many servers have the API, and lack only this endpoint.
  if (isCompactPath(subject.capture.request.url)) return [];
  const isOneValue = ONE_VALUE.test(refusal?.ownWords.slice(0, 2000) ?? '');
  return steps.filter((step) => !(isOneValue && DROPS_FEATURE.includes(step.rule) && isLossy([step])));
}

/**
 * Repairs of faults that end an agent's run at once, so that no later reply could profit. They stand by for a server's
 * first replies, so a rule that would change or hold any event of a sound reply does not belong here.
 */
export const STANDBY: RuleChoice[] = ['repair-responses-stream', 'repair-anthropic-stream'].map((rule) => ({ rule }));

const readsReplies = ({ rule: id }: RuleChoice): boolean => builtInRules.some((rule) => rule.id === id && rule.reply);

/** The faults of an accepted exchange that a safe rule repairs in the reply, each with its fix. */
export function replyRepairsIn(findings: Finding[]): { words: string; steps: RuleChoice[] }[] {
  return findings.flatMap(({ severity, message, fix }) => {
    const steps = asSteps((fix ?? []).filter(({ lossy }) => !lossy));
    return severity !== 'info' && steps.some(readsReplies) ? [{ words: message, steps }] : [];
  });
}
