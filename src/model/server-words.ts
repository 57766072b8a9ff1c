// How the window and the command line word a server's settings.
import type { RuleChoice } from './finding';
import { formatModelMapping } from './model-map';
import {
  type AutoMode,
  type ChoicesPatch,
  type Lesson,
  type PathCorrection,
  type ServerChoices,
  sameServer,
  type Why,
} from './server';
import { correctPathFix, describeServerFix, isServerFix, translateFix } from './server-fix';

const AUTO: Record<AutoMode, string> = {
  off: 'refusals are left alone',
  lossless: 'refusals are repaired without loss',
  lossy: 'refusals are repaired, with loss if need be,',
};

type Choice = Exclude<keyof ServerChoices, 'keyHost'>;

const PHRASES: Record<Choice, (choices: ServerChoices) => string> = {
  api({ api }) {
    if (!api) return 'the API is no longer set';
    return api === 'client' ? 'nothing is translated' : `requests are translated to ${api}`;
  },
  modelApis: ({ modelApis }) =>
    modelApis?.map(({ model, api }) => `${model} is spoken to in ${api}`).join(', ') ??
    'no model has an API of its own',
  models: ({ models }) =>
    models ? `the model map is ${models.map(formatModelMapping).join(', ')}` : 'the model map is cleared',
  auto: ({ auto }) => (auto ? AUTO[auto] : 'self-repair is no longer set'),
  keyVariable: ({ keyVariable }) => (keyVariable ? `the key comes from $${keyVariable}` : 'no key variable is set'),
  basePath: ({ basePath }) =>
    basePath ? `Midstream will ${describeServerFix(correctPathFix(basePath))}` : 'the path correction is cleared',
};

/** What the fields that a patch names have become. "For …" completes it. */
export function describeChoices(patch: ChoicesPatch, now: ServerChoices): string {
  const changed = (Object.keys(PHRASES) as Choice[]).filter((key) => patch[key] !== undefined);
  const sentence = changed.map((key) => PHRASES[key](now)).join('; ') || 'nothing changed';
  return changed[0] === 'modelApis' && now.modelApis
    ? sentence
    : sentence.replace(/^./, (first) => first.toUpperCase());
}

/** Each thing that a lesson does. */
export const describeLesson = ({ rules, api, lacks, basePath }: Lesson): string[] => [
  ...(basePath ? [describeServerFix(correctPathFix(basePath))] : []),
  ...(api ? [lacks ? `translate ${lacks} to ${api}` : describeServerFix(translateFix(api))] : []),
  ...rules.map(({ rule }) => rule),
];

/** A word or two for the layer that decided. It names the layer's server if that is not `here`. */
export function describeWhy(why: Why, here: string | null): string {
  if (why.layer === 'run') return 'this run';
  const word = why.layer === 'profile' ? why.profile : why.layer === 'own' ? 'yours' : why.layer;
  return sameServer(why.upstream, here) ? word : `${word}, ${why.upstream ?? 'everywhere'}`;
}

export const describeSteps = (steps: RuleChoice[]): string =>
  steps.map((step) => (isServerFix(step) ? describeServerFix(step) : `\`${step.rule}\``)).join(', ');

/** Reads `/v1` or `/from=/to`. */
export function parsePathCorrection(text: string): PathCorrection {
  const at = text.indexOf('=');
  return { from: text.slice(0, Math.max(at, 0)), to: text.slice(at + 1) };
}

export const formatPathCorrection = ({ from, to }: PathCorrection): string => (from ? `${from}=${to}` : to);
