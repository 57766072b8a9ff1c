import { builtInRules, mergeChoices } from '../../faults/rules';
import type { Finding, RuleChoice } from '../../model/finding';
import type { Lesson, ServerApi } from '../../model/server';
import { isServerFix } from '../../model/server-fix';
import { asSteps } from './proposals';

/** Whom a lesson is about. `api` is the one in which the client asked. */
export interface Pupil {
  upstream: string;
  model: string | null;
  api: ServerApi | null;
}

/** A path belongs to the server, and all else to the model, since a template and an API's support do. */
export function lessonsOf(steps: RuleChoice[], { upstream, model, api: asked }: Pupil): Lesson[] {
  const fixes = steps.filter(isServerFix);
  const rules = mergeChoices(steps.filter((step) => !isServerFix(step)));
  const api = fixes.findLast((fix) => fix.rule === 'translate')?.options.api;
  const basePath = fixes.findLast((fix) => fix.rule === 'correct-path')?.options;
  const translation = api && { api, ...(asked && { lacks: asked }) };
  return [
    ...(basePath ? [{ upstream, model: null, rules: [], basePath }] : []),
    ...(translation || rules.length > 0 ? [{ upstream, model, rules, ...translation }] : []),
  ];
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
