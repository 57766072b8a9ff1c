// Three steps of a fix change a server's setting. They have the form of any other step, so `Finding.fix` is one list.
import type { Finding, RuleChoice } from './finding';
import type { ModelMapping, PathCorrection, ServerApi } from './server';

export type ServerFix =
  | { rule: 'translate'; options: { api: ServerApi; model?: string } }
  | { rule: 'map-model'; options: { from: string; to: string } }
  | { rule: 'correct-path'; options: { from: string; to: string; api?: ServerApi } };

/** With `model`, the name that the server knows, only that model's requests are translated. */
export const translateFix = (api: ServerApi, model?: string): ServerFix => ({
  rule: 'translate',
  options: { api, ...(model && { model }) },
});

export const mapModelFix = (mapping: ModelMapping): ServerFix => ({ rule: 'map-model', options: { ...mapping } });

export const correctPathFix = (correction: PathCorrection): ServerFix => ({
  rule: 'correct-path',
  options: { ...correction },
});

export const isServerFix = (step: RuleChoice): step is ServerFix =>
  ['translate', 'map-model', 'correct-path'].includes(step.rule);

export function describeServerFix({ rule, options }: ServerFix): string {
  if (rule === 'translate') return `translate to ${options.api}${options.model ? ` for ${options.model}` : ''}`;
  if (rule === 'map-model') return `send ${options.from === '*' ? 'every model' : options.from} to ${options.to}`;
  if (!options.to) return `take ${options.from} off the path`;
  return options.from ? `change the path ${options.from} to ${options.to}` : `put ${options.to} before the path`;
}

/** Whether a fix for these findings waits for the server's list of models. */
export const lacksModels = (findings: Finding[]): boolean =>
  findings.some(({ id, fix }) => id === 'unknown-model' && !fix);
