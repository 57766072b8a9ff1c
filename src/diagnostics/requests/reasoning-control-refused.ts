import { asString, formatPath, type JsonObject, type JsonPath, valueAt } from '../../model/json';
import { EFFORT_PATHS, EFFORTS, type ModelLimits, thinkingPath } from '../../rules/requests/adapt-reasoning-controls';
import { ASK } from '../../rules/requests/history/examples';
import { pathsMatching, patternOf } from '../../rules/requests/history/fields';
import { defineFault, refusing, type Seen } from './support/fault';
import { refusedOfKind, SAMPLING } from './support/refused-fields';

type Remedy = { path: JsonPath; problem: string; limits: ModelLimits } | null;

const THINKING_SWITCHES = ['think', 'reasoning_effort', 'reasoning', 'generationConfig.thinkingConfig'];

/** The sampling settings that the request has, under these names or as Gemini and Bedrock nest them. */
function samplingIn(body: JsonObject, names: string[]): string[] {
  const camelCase = (name: string): string => name.replace(/_(.)/, (_, letter: string) => letter.toUpperCase());
  return names
    .flatMap((name) => [name, `generationConfig.${camelCase(name)}`, `inferenceConfig.${camelCase(name)}`])
    .filter((field) => pathsMatching(body, field).length);
}

/** With thinking on, Claude takes only its own sampling. */
const fixedSampling = (body: JsonObject): string[] =>
  samplingIn(body, ['temperature', 'top_k', 'top_p']).filter((field) => valueAt(body, field.split('.')) !== 1);

function thinkingMode({ said, body }: Seen): Remedy {
  const path = thinkingPath(body);
  const mode = asString(valueAt(body, [...path, 'type']));
  const refusesMode =
    mode && new RegExp(`${mode}\\W{0,3}(thinking )?(is )?not supported|(tag|variant|value)\\W+${mode}`, 'i');
  if (refusesMode && (refusesMode.test(said) || /thinking\.type\W+(Input should|Invalid|must)/i.test(said))) {
    const other = mode === 'adaptive' ? 'enabled' : mode === 'enabled' && /adaptive/.test(said) ? 'adaptive' : 'off';
    const drop = other === 'off' ? [] : fixedSampling(body);
    return {
      path,
      problem: `does not take thinking of type "${mode}"`,
      limits: { thinking: other, ...(drop.length > 0 && { drop }) },
    };
  }
  if (mode === 'enabled' && /budget_tokens/.test(said) && /greater than|less than|at least/.test(said)) {
    return {
      path,
      problem: 'needs a thinking budget of 1024 or more, below max_tokens',
      limits: { thinking: 'enabled' },
    };
  }
  if (
    !/not support (thinking|reasoning)\b|thinking (budget )?is not (supported|enabled)|Budget \d+ is invalid/i.test(
      said,
    )
  )
    return null;
  const drop = THINKING_SWITCHES.filter((field) => pathsMatching(body, field).length);
  const first = mode ? patternOf(path) : drop[0];
  return first ? { path: first.split('.'), problem: 'cannot think as asked', limits: { thinking: 'off', drop } } : null;
}

function effort({ said, body }: Seen): Remedy {
  const path = EFFORT_PATHS.find((candidate) => typeof valueAt(body, candidate) === 'string');
  const wanted = String(path && valueAt(body, path)).toLowerCase();
  const quoted = new RegExp(`value\\W+${wanted}\\b`, 'i').test(said);
  if (!path || !(quoted || /effort|think(ing)?.?(level|value)/i.test(said))) return null;
  const listed =
    /(?:one of|supported (?:values|levels|efforts)|valid (?:values|levels)|should be|must be|expected)(.*)/i.exec(
      said,
    )?.[1] ?? '';
  const efforts = EFFORTS.filter((name) => name !== wanted && new RegExp(`\\b${name}\\b`, 'i').test(listed));
  if (!efforts.length) return { path, problem: 'has no such setting', limits: { drop: [patternOf(path)] } };
  return { path, problem: `has no effort "${wanted}", only ${efforts.join(', ')}`, limits: { efforts } };
}

function setting(seen: Seen): Remedy {
  const { said, body } = seen;
  const complaint =
    /may only|only.{0,30}(supported|allowed)|not support|unsupported|deprecated|must be unset|cannot both|must be (greater|1)/i;
  const mentioned = complaint.test(said)
    ? samplingIn(
        body,
        SAMPLING.filter((name) => said.includes(name)),
      )
    : [];
  const sampling = /cannot both/.test(said) ? mentioned.slice(1) : mentioned;
  const withThinking = sampling.length && /thinking/.test(said) ? fixedSampling(body) : [];
  const drop = [...new Set([...refusedOfKind(seen, 'control').map(patternOf), ...sampling, ...withThinking])];
  return drop[0]
    ? { path: drop[0].split('.'), problem: `does not let this request set ${drop.join(' or ')}`, limits: { drop } }
    : null;
}

export const reasoningControlRefused = defineFault({
  id: 'reasoning-control-refused',
  title: 'The model lacks a thinking mode, an effort or a sampling value',
  description: 'The client chose its settings for another model than the one that answers.',
  affects: 'Most servers, model by model',
  apis: ['chat', 'responses', 'anthropic', 'gemini', 'ollama', 'bedrock'],
  wording: /think|reasoning|effort|adaptive|temperature|top_[pk]|_penalty|Unsupported value/i,
  find(seen) {
    const remedy = thinkingMode(seen) ?? effort(seen) ?? setting(seen);
    if (!remedy) return null;
    const model = seen.subject.request.prompt?.model ?? undefined;
    return {
      path: remedy.path,
      message: `The server refuses ${formatPath(remedy.path)}: ${model ? `the model ${model}` : 'the model'} ${remedy.problem}.`,
      fix: [{ rule: 'adapt-reasoning-controls', options: { models: [{ ...(model && { model }), ...remedy.limits }] } }],
    };
  },
  examples: [
    {
      title: 'Adaptive thinking on an older model',
      api: 'anthropic',
      request: { model: 'small', max_tokens: 6000, thinking: { type: 'adaptive' }, messages: [ASK] },
      reply: refusing('adaptive thinking is not supported on this model'),
      finds: 'error',
      says: 'small does not take thinking of type "adaptive"',
    },
    {
      title: 'A budget on a newer model',
      api: 'anthropic',
      request: { thinking: { type: 'enabled', budget_tokens: 2000 }, messages: [ASK] },
      reply: refusing('"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive".'),
      finds: 'error',
      says: 'does not take thinking of type "enabled"',
    },
    {
      title: 'An effort that is not on the list',
      api: 'chat',
      request: { reasoning_effort: 'high', messages: [ASK] },
      reply: refusing('`reasoning_effort` must be one of `none` or `default`'),
      finds: 'error',
      says: 'only none, default',
    },
    {
      title: 'A temperature beside thinking',
      api: 'anthropic',
      request: { temperature: 0, thinking: { type: 'adaptive' }, messages: [ASK] },
      reply: refusing('`temperature` may only be set to 1 when thinking is enabled.'),
      finds: 'error',
    },
    {
      title: "On Bedrock's Converse",
      api: 'bedrock',
      request: {
        messages: [],
        inferenceConfig: { maxTokens: 6000, temperature: 0 },
        additionalModelRequestFields: { thinking: { type: 'adaptive' } },
      },
      reply: { status: 400, body: { message: 'adaptive thinking is not supported on this model' } },
      finds: 'error',
    },
    {
      title: 'A model that cannot think',
      api: 'ollama',
      request: { model: 'small', think: true, messages: [ASK] },
      reply: { status: 400, body: { error: '"small" does not support thinking' } },
      finds: 'error',
    },
  ],
});
