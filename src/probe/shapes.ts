import { readPrompt, writeRequest } from '../apis';
import { isConstraint } from '../faults/define/constraint';
import { writtenIn } from '../faults/examples/constraints';
import { faults } from '../faults/registry';
import { asFix, findRule, mergeChoices } from '../faults/rules';
import { user } from '../faults/support/sketch';
import type { RuleChoice } from '../model/finding';
import type { HeaderList } from '../model/headers';
import type { JsonObject } from '../model/json';
import type { Prompt } from '../model/prompt';
import type { ServerApi } from '../model/server';
import { isServerFix } from '../model/server-fix';
import type { ShapeResult } from '../service/probe';
import { endpoint } from './base-url';
import { editedBody } from './edited-body';
import type { Call, Line, Trial } from './line';

/** The least that OpenAI allows. */
export const OUTPUT_LIMIT = 16;

/** One thing that agents send and some servers refuse. The request is the first example of `rule`. */
export interface Shape {
  id: string;
  title: string;
  rule?: string;
  /** For what no rule has an example of: more members for the plain request. */
  fields?: JsonObject;
}

export interface ProbedApi {
  api: ServerApi;
  headers: HeaderList;
  shapes: Shape[];
}

export const PLAIN: Shape = { id: 'plain', title: 'A plain request' };

const shape = (id: string, title: string, rule: string): Shape => ({ id, title, rule });

/** In the order of preference as the target of a translation. */
export const PROBED: ProbedApi[] = [
  {
    api: 'chat',
    headers: [],
    shapes: [
      { id: 'openai-fields', title: 'store and prompt_cache_key', fields: { store: false, prompt_cache_key: 'probe' } },
      shape('developer-role', 'A developer message', 'developer-to-system'),
      shape('late-system', 'Several system messages', 'merge-system-messages'),
      shape('no-reasoning', 'A past call without its reasoning', 'fill-missing-reasoning'),
      shape('foreign-id', "Another provider's call id", 'hash-tool-ids'),
      shape('role-order', 'Roles that do not alternate', 'alternate-roles'),
      shape('cut-arguments', 'A past call with broken arguments', 'repair-history-arguments'),
      shape('empty-turn', 'An empty message', 'drop-empty-content'),
    ],
  },
  {
    api: 'responses',
    headers: [],
    shapes: [
      shape('text-part', 'A chat-style text part', 'responses-text-parts'),
      shape('bare-assistant', 'An assistant message with no type or id', 'responses-assistant-items'),
      shape('developer-items', 'Several system messages', 'merge-system-messages'),
      shape('empty-reasoning', 'A reasoning item with no content', 'plain-reasoning-items'),
      shape('additional-tools', "Codex's additional_tools item", 'hoist-additional-tools'),
      shape('namespace-tool', 'A namespace of tools', 'flatten-namespace-tools'),
      shape('custom-tool', 'A freeform tool', 'custom-tools-as-functions'),
    ],
  },
  {
    api: 'anthropic',
    headers: [['anthropic-version', '2023-06-01']],
    shapes: [
      shape('system-role', 'A system message in the conversation', 'merge-system-messages'),
      shape('unsigned-thinking', 'Thinking with no signature', 'drop-unsigned-thinking'),
      shape('interrupted-call', 'A call with no result', 'pair-tool-results'),
    ],
  },
  { api: 'gemini', headers: [], shapes: [] },
];

/** The first request in this API that the rule changes. */
export function breakingRequest(
  id: string,
  api: ServerApi,
): { request?: JsonObject; options?: JsonObject } | undefined {
  const rule = findRule(id);
  const constraint = faults.filter(isConstraint).find((fault) => fault.rule === rule);
  if (!constraint) return rule.examples.find((example) => example.api === api && example.becomes.request);
  const example = constraint.examples.find((each) => each.becomes && !each.recall && each.apis.includes(api));
  return example && writtenIn(api, example);
}

/** An example says only what its rule is about, so the plain request supplies the rest. */
function callOf(line: Line, { api, headers }: ProbedApi, members: JsonObject): Call {
  const generation = { maxTokens: OUTPUT_LIMIT };
  const plain: Prompt = {
    model: line.model,
    stream: false,
    system: [],
    tools: [],
    previousResponseId: null,
    parameters: {},
    messages: [user('Hi')],
    generation,
  };
  const written = writeRequest(api, plain);
  const url = endpoint(line.base, written.path);
  const body = { ...written.body, ...members };
  const before = readPrompt(api, body, url) ?? plain;
  const asks = before.messages.some(({ role }) => role === 'user');
  const after = {
    ...before,
    model: line.model,
    generation: { ...before.generation, ...generation },
    messages: asks ? before.messages : [...before.messages, ...plain.messages],
  };
  return { url, headers, body: editedBody({ api, url, body }, before, after) };
}

/** A fix is reported for a refusal only once the server has taken the repaired request. */
export async function tryShape(
  line: Line,
  probed: ProbedApi,
  { id, title, rule, fields }: Shape,
  standing: RuleChoice[],
): Promise<{ result: ShapeResult; trial: Trial }> {
  const example = rule ? breakingRequest(rule, probed.api) : undefined;
  const call = callOf(line, probed, example?.request ?? fields ?? {});
  const trial = await line.try(call, standing);
  const { refusal } = trial;
  // A reply cut after a few tokens says nothing about the server's streams, so only the request is judged.
  const found = trial.findings.filter(
    ({ severity, place, fix }) =>
      fix &&
      !fix.some(isServerFix) &&
      (refusal ? severity !== 'info' : severity === 'warning' && place?.leg === 'request'),
  );
  const named = mergeChoices(found.flatMap(({ fix }) => fix ?? []));
  const own = rule ? [{ rule, ...(example?.options && { options: example.options }) }] : [];
  const result = { id, title, api: probed.api, accepted: !refusal };
  if (!refusal)
    return {
      trial,
      result: { ...result, detail: found[0]?.message ?? '', fix: named.length ? named.map(asFix) : null },
    };

  const certain = mergeChoices(found.flatMap(({ severity, fix }) => (severity === 'error' && fix) || []));
  let fix: ShapeResult['fix'] = null;
  for (const rules of [certain, own, named.length > certain.length ? named : []]) {
    if (!fix && rules.length > 0 && !(await line.try(call, [...standing, ...rules])).refusal) fix = rules.map(asFix);
  }
  const detail = `${refusal.status} ${refusal.sentence}`.trim();
  return { trial, result: { ...result, detail, fix, curl: line.curl(trial) } };
}
