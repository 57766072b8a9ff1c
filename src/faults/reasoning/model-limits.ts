// Reads from a refusal which thinking modes, efforts and sampling values a model has.
import { z } from 'zod';
import {
  EFFORT_PATHS,
  samplingFields,
  THINKING_SWITCHES,
  thinkingMode,
  thinkingPath,
} from '../../apis/common/requests/thinking-settings';
import { type JsonObject, type JsonPath, valueAt } from '../../model/json';
import type { Seen } from '../define';
import { refusedOfKind, SAMPLING } from '../refusals/refused-fields';
import { wordsWished } from '../refusals/wishes';
import { pathsMatching, patternOf } from '../support/fields';

export const modelLimits = z.object({
  model: z.string().optional().describe('The model that this entry is for. Without it, every model.'),
  thinking: z.enum(['enabled', 'adaptive', 'off']).optional().describe('The thinking mode that it has.'),
  efforts: z.array(z.string()).optional().describe('The efforts that it has.'),
  forcedTools: z.boolean().optional().describe('False where it refuses a forced `tool_choice`.'),
  drop: z.array(z.string()).optional().describe('The settings that it refuses, such as `temperature`.'),
});
export type ModelLimits = z.infer<typeof modelLimits>;

/** `problem` follows "the model" in a sentence. */
type Refused = (ModelLimits & { path: JsonPath; problem: string }) | null;

export const EFFORTS = ['none', 'minimal', 'low', 'default', 'medium', 'high', 'xhigh', 'max', 'ultra'];
const USUAL_EFFORTS = ['low', 'medium', 'high'];

const CANNOT_THINK =
  /not support (thinking|reasoning)\b|thinking (budget )?is not (supported|enabled)|Budget \d+ is invalid|Unknown name "thinking_?Config/i;
const MUST_THINK = /(reasoning|thinking)( is mandatory|.{0,40}cannot be (disabled|turned off))/i;
const LIMITS_SAMPLING =
  /may only|only.{0,30}(supported|allowed)|(not|n't) support|unsupported|deprecated|must be unset|cannot both|must be (greater|1|between)|range/i;

const present = (body: JsonObject, fields: string[]): string[] =>
  fields.filter((field) => pathsMatching(body, field).length);

const samplingIn = (body: JsonObject, names: string[]): string[] => present(body, names.flatMap(samplingFields));

/** With thinking on, Claude takes only its own sampling. */
const fixedSampling = (body: JsonObject): string[] =>
  samplingIn(body, ['temperature', 'top_k', 'top_p']).filter((field) => valueAt(body, field.split('.')) !== 1);

function refusesMode(said: string, mode: string): boolean {
  const named = new RegExp(
    `${mode}\\W{0,3}(thinking )?(is )?not (supported|allowed)|(tag|variant|value|type|support|got)\\W+${mode}`,
    'i',
  );
  const listsOthers = mode === 'adaptive' && /\benabled\b.{0,30}\bdisabled\b/.test(said);
  return named.test(said) || listsOthers || /thinking\.type\W+(Input should|Invalid|must)/i.test(said);
}

function mode({ said, body }: Seen): Refused {
  const [path, type] = [thinkingPath(body), thinkingMode(body)];
  if (type && /^\w+$/.test(type) && refusesMode(said, type)) {
    const problem = `does not take thinking of type "${type}"`;
    const canThink = type === 'adaptive' || (type === 'enabled' && /adaptive/.test(said));
    if (!canThink) return { path, problem, thinking: 'off' };
    const drop = fixedSampling(body);
    return { path, problem, thinking: type === 'adaptive' ? 'enabled' : 'adaptive', ...(drop.length > 0 && { drop }) };
  }
  if (type === 'enabled' && /budget_tokens/.test(said) && /greater than|less than|at least|required/i.test(said))
    return { path, problem: 'needs a thinking budget of 1024 or more, below max_tokens', thinking: 'enabled' };
  if (!CANNOT_THINK.test(said)) return null;
  const drop = present(body, THINKING_SWITCHES);
  const first = type ? patternOf(path) : drop[0];
  return first ? { path: first.split('.'), problem: 'cannot think as asked', thinking: 'off', drop } : null;
}

/** Settings that the model has, but not together. */
function conflict({ said, body }: Seen): Refused {
  if (body.tool_choice && /tool_choice/.test(said) && /thinking/i.test(said))
    return { path: ['tool_choice'], problem: 'cannot be forced to call a tool while it thinks', forcedTools: false };
  if (body.tools && /set reasoning_effort to \Wnone/.test(said))
    return { path: ['tools'], problem: 'calls tools on this API only with the effort "none"', efforts: ['none'] };
  const clearing = ['context_management'];
  if (body.context_management && /clear_thinking.{0,60}requires/.test(said))
    return { path: clearing, problem: 'clears thinking only while it thinks', drop: clearing };
  const [switched] = present(body, ['reasoning', 'reasoning_effort', 'thinking']);
  if (!switched || !MUST_THINK.test(said)) return null;
  const efforts = EFFORTS.filter((name) => name !== 'none' && name !== 'default');
  const unswitched = thinkingMode(body) === 'disabled' && { thinking: 'off' as const };
  return { path: [switched], problem: 'always thinks', efforts, drop: ['reasoning.enabled'], ...unswitched };
}

function effort({ said, body }: Seen): Refused {
  const path = EFFORT_PATHS.find((candidate) => typeof valueAt(body, candidate) === 'string');
  const wanted = String(path && valueAt(body, path)).toLowerCase();
  const isSaid = said.toLowerCase().split(/\W+/).includes(wanted);
  const isQuoted = /value|level/i.test(said) && isSaid && !/verbosity/.test(said);
  if (!path || !(isQuoted || /effort|think(ing)?.?(level|value)/i.test(said))) return null;
  const listed = wordsWished(said.toLowerCase().replaceAll('(default)', ''));
  const named = EFFORTS.filter((name) => name !== wanted && listed.has(name));
  if (named.length) return { path, problem: `has no effort "${wanted}", only ${named.join(', ')}`, efforts: named };
  if (isSaid && !USUAL_EFFORTS.includes(wanted))
    return { path, problem: `has no effort "${wanted}"`, efforts: USUAL_EFFORTS };
  return { path, problem: 'has no such setting', drop: [patternOf(path)] };
}

function setting(seen: Seen): Refused {
  const { said, body } = seen;
  const words = said.toLowerCase().replace(/_/g, '');
  const named = SAMPLING.filter((name) => words.includes(name.replace('_', '')));
  const mentioned = LIMITS_SAMPLING.test(said) ? samplingIn(body, named) : [];
  const sampling = /cannot both/.test(said) ? mentioned.slice(1) : mentioned;
  const withThinking = sampling.length && /thinking/.test(said) ? fixedSampling(body) : [];
  const drop = [...new Set([...sampling, ...withThinking, ...refusedOfKind(seen, 'control').map(patternOf)])];
  return drop[0]
    ? { path: drop[0].split('.'), problem: `does not let this request set ${drop.join(' or ')}`, drop }
    : null;
}

/** The words may speak of the effort only as the reason why sampling is fixed. */
const blamesSampling = (seen: Seen): boolean =>
  refusedOfKind(seen, 'control').some(([field]) => SAMPLING.includes(`${field}`));

export const refusedControl = (seen: Seen): Refused =>
  conflict(seen) ?? mode(seen) ?? (blamesSampling(seen) ? null : effort(seen)) ?? setting(seen);
