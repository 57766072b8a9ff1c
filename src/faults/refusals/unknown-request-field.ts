import type { RuleChoice } from '../../model/finding';
import { formatPath, type JsonObject, type JsonPath } from '../../model/json';
import { anyOf, defineRequestCheck, type Seen } from '../define';
import { ASK } from '../examples/requests';
import { betaFlags, patternOf } from '../support/fields';
import { OPENAI_ONLY } from './drop-request-fields';
import { fieldsOf } from './mentions';
import { nameTools } from './paths';
import { REFUSES_FIELD, refusedOfKind } from './refused-fields';

const dropping = (options: JsonObject): RuleChoice => ({ rule: 'drop-request-fields', options });

/** The refused fields and those that would be refused next, each as a pattern. */
function withTheirLike({ body, said }: Seen, paths: JsonPath[]): string[] {
  // What a cache marker may not hold in one place, it may not hold in any.
  const inMarker = (path: JsonPath): string => (path.at(-2) === 'cache_control' ? String(path.at(-1)) : '');
  const marks = paths.map(inMarker).filter(Boolean);
  const inMarkers = fieldsOf(body).flatMap(({ path }) => (marks.includes(inMarker(path)) ? [path] : []));
  // A validator names every field at once. Other servers stop at the first, and one without `store` is not OpenAI.
  const isNotOpenAi = 'messages' in body && paths.some(([first]) => first === 'store') && !/Extra inputs/.test(said);
  const next = isNotOpenAi ? OPENAI_ONLY.filter((field) => field in body) : [];
  return [...new Set([...[...paths, ...inMarkers].map(patternOf), ...next])];
}

export const unknownRequestField = defineRequestCheck({
  id: 'unknown-request-field',
  title: 'The server does not know a field',
  description:
    'The client sends an option that only OpenAI or Anthropic has, such as `store` or `context_management`, or a beta flag that the server lacks.',
  affects: "Gemini's compatible endpoint, Mistral, Bedrock, Vertex and gateways",
  wording: anyOf(REFUSES_FIELD, /beta/),
  find(seen) {
    const paths = refusedOfKind(seen, 'other');
    const [path] = paths;
    if (path) {
      const places = [...new Map(paths.map((each) => [patternOf(each), formatPath(each)])).values()];
      const message = `${nameTools(`The server does not know ${places.join(', ')}`, seen.subject.request.prompt)}.`;
      // One choice a field, so that the harmless ones count as safe.
      return { path, message, fix: withTheirLike(seen, paths).map((field) => dropping({ fields: [field] })) };
    }
    const flags = betaFlags(seen.headers);
    const betas = /invalid beta flag/i.test(seen.said) ? flags : flags.filter((flag) => seen.said.includes(flag));
    if (!betas.length || !/unexpected|unknown|unsupported|invalid|not supported/i.test(seen.said)) return null;
    return {
      message: `The server refuses these anthropic-beta flags: ${betas.join(', ')}.`,
      fix: [dropping({ betas })],
    };
  },
  examples: {
    'Google names two fields': {
      request: { messages: [ASK], store: false, seed: 7 },
      refusal:
        'Invalid JSON payload received. Unknown name "store": Cannot find field.\nInvalid JSON payload received. Unknown name "seed": Cannot find field.',
      says: 'does not know store, seed',
    },
    'A beta field of a tool': {
      api: 'anthropic',
      request: { messages: [ASK], tools: [{ name: 'read' }, { name: 'run', input_examples: [{}] }] },
      refusal: 'tools.1.custom.input_examples: Extra inputs are not permitted',
      says: 'tools[1].input_examples (tool "run")',
    },
    'A beta flag': {
      api: 'anthropic',
      headers: [['anthropic-beta', 'effort-2025-11-24, fast-mode-2026-02-01']],
      request: { messages: [ASK] },
      refusal: 'Unexpected value(s) `fast-mode-2026-02-01` for the `anthropic-beta` header.',
    },
    'A field that the request cannot do without': {
      api: 'responses',
      request: { input: [ASK], previous_response_id: 'resp_a' },
      refusal: 'Unsupported parameter: previous_response_id',
      finds: null,
    },
  },
});
