import type { RuleChoice } from '../../model/finding';
import { formatPath, type JsonObject } from '../../model/json';
import { ASK } from '../../rules/requests/history/examples';
import { betaFlags, patternOf } from '../../rules/requests/history/fields';
import { nameTools, REFUSES_FIELD } from '../refusals';
import { anyOf, defineFault, refusing } from './support/fault';
import { refusedOfKind } from './support/refused-fields';

const dropping = (options: JsonObject): RuleChoice => ({ rule: 'drop-request-fields', options });

export const unknownRequestField = defineFault({
  id: 'unknown-request-field',
  title: 'The server does not know a field',
  description:
    'The client sends an option that only OpenAI or Anthropic has, such as `store` or `context_management`, or a beta flag that the server lacks.',
  affects: "Gemini's compatible endpoint, Mistral, Bedrock, Vertex and gateways",
  apis: ['chat', 'responses', 'anthropic', 'gemini', 'ollama', 'bedrock'],
  wording: anyOf(REFUSES_FIELD, /beta/),
  find(seen) {
    const paths = refusedOfKind(seen, 'other');
    const [path] = paths;
    if (path) {
      const fields = [...new Set(paths.map(patternOf))];
      const places = fields.map((field) => formatPath(paths.find((each) => patternOf(each) === field) ?? []));
      const message = `${nameTools(`The server does not know ${places.join(', ')}`, seen.subject.request.prompt)}.`;
      // One choice a field, so that the harmless ones count as safe.
      return { path, message, fix: fields.map((field) => dropping({ fields: [field] })) };
    }
    const flags = betaFlags(seen.headers);
    const betas = /invalid beta flag/i.test(seen.said) ? flags : flags.filter((flag) => seen.said.includes(flag));
    if (!betas.length || !/unexpected|unknown|unsupported|invalid beta/i.test(seen.said)) return null;
    return {
      message: `The server refuses these anthropic-beta flags: ${betas.join(', ')}.`,
      fix: [dropping({ betas })],
    };
  },
  examples: [
    {
      title: 'Google names two fields',
      api: 'chat',
      request: { messages: [ASK], store: false, seed: 7 },
      reply: refusing(
        'Invalid JSON payload received. Unknown name "store": Cannot find field.\nInvalid JSON payload received. Unknown name "seed": Cannot find field.',
      ),
      finds: 'error',
      says: 'does not know store, seed',
    },
    {
      title: 'A beta field of a tool',
      api: 'anthropic',
      request: { messages: [ASK], tools: [{ name: 'read' }, { name: 'run', input_examples: [{}] }] },
      reply: refusing('tools.1.custom.input_examples: Extra inputs are not permitted'),
      finds: 'error',
      says: 'tools[1].input_examples (tool "run")',
    },
    {
      title: 'A beta flag',
      api: 'anthropic',
      headers: [['anthropic-beta', 'effort-2025-11-24, fast-mode-2026-02-01']],
      request: { messages: [ASK] },
      reply: refusing('Unexpected value(s) `fast-mode-2026-02-01` for the `anthropic-beta` header.'),
      finds: 'error',
    },
    {
      title: 'A field that the request cannot do without',
      api: 'responses',
      request: { input: [ASK], previous_response_id: 'resp_a' },
      reply: refusing('Unsupported parameter: previous_response_id'),
      finds: null,
    },
  ],
});
