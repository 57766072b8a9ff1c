import { z } from 'zod';
import { MEDIA_TYPES, resultText } from '../../apis/common/content';
import { featuresOf } from '../../apis/features';
import type { Content } from '../../model/block';
import { asObject } from '../../model/json';
import { NEW, type Part, type Prompt } from '../../model/prompt';
import { anyOf, type Context, defineConstraint, type RuleRequest, replacing, type Seen } from '../define';
import { requestOf } from '../examples/constraints';
import { ASK, assistant, call, IMAGE, NEXT, result, text, tool, user } from '../support/sketch';
import { sayBehindResults } from './support/media';
import { sentAt } from './support/messages';
import { isPlainResult, NO_CALL, type PairedCall, pairingOf, type Result } from './support/pairing';

const options = z.object({
  drop: z.boolean().default(false).describe('Remove the result instead of keeping its text.'),
  further: z
    .boolean()
    .default(false)
    .describe('Also take the further results with which a running call reports its progress.'),
  standalone: z
    .boolean()
    .default(false)
    .describe('In Responses, also take an output with no call id, as which Codex sends a message from another thread.'),
});
type Options = z.infer<typeof options>;

/** A result as the user's parts. The label keeps a tool's output from passing for the user's own words. */
export function inWords({ text: output, content = [], isError }: Result, label: string): Part[] {
  const files = content.filter((each) => each.kind === 'other' && (each.media || MEDIA_TYPES.test(each.type)));
  const said = (each: Content): string => (each.kind === 'text' ? each.text : resultText([each.wire ?? null]));
  const words = files.length ? content.filter((each) => !files.includes(each)).map(said) : [output];
  const heading = `[${label}${isError ? ', which failed' : ''}]`;
  return [text([heading, ...words].join('\n')), ...files.map((each) => ({ ...each, path: NEW }))];
}

/** Whether a call may be answered again: the API allows that of every call, or its first result says so. */
function runsOn({ answer }: PairedCall, { api, body }: RuleRequest): boolean {
  const { status, functionResponse } = answer ? sentAt(body, answer.result) : {};
  return Boolean(featuresOf(api).runningCalls || status === 'running' || asObject(functionResponse).willContinue);
}

function strays(prompt: Prompt, context: Context<Options>): Result[] {
  const {
    api,
    options: { further, standalone },
  } = context;
  const { links, orphans } = pairingOf(prompt, api);
  const { runningCalls } = featuresOf(api);
  const repeated = links
    .flatMap((link) => (further || !runsOn(link, context) ? link.further : []))
    .filter(isPlainResult);
  // Where calls may run on, a result with no id is a report that answers none.
  const takesAll = standalone || !runningCalls;
  const uncalled = prompt.held ? [] : orphans.filter(({ callId }) => takesAll || callId !== undefined);
  return uncalled.concat(repeated);
}

const WANTS_CALL_ID = anyOf(
  /missing field `(tool_)?call_id`|call_id\W{1,3}(empty|Field required)|(requires|must have) (tool_)?call_id/,
  /Missing required parameter: '\S+call_id'|Cannot determine type of 'item'/,
);

function optionsFor(seen: Seen): Partial<Options> | null {
  const { said, api, prompt } = seen;
  if (!said) return {};
  const { links, orphans } = pairingOf(prompt, api);
  const { runningCalls } = featuresOf(api);
  if (!WANTS_CALL_ID.test(said))
    return links.some((link) => link.further.length > 0 && runsOn(link, seen)) ? { further: true } : {};
  if (orphans.every(({ callId }) => callId)) return null;
  return runningCalls && orphans.some(({ callId }) => callId === undefined) ? { standalone: true } : {};
}

const REPORT = { input: [{ type: 'function_call_output', name: 'notify', output: 'Check the build.' }] };
const ANSWERED = [ASK, assistant(call('a')), tool(result('a'))];
const WITH_IDS = ['chat', 'responses', 'anthropic', 'ollama', 'bedrock'] as const;

export const orphanResultsToText = defineConstraint({
  id: 'orphan-results-to-text',
  title: 'Turn results without a call into text',
  description:
    'A tool result whose call was cut from the history, as by compaction, becomes labelled user text. A request that continues a history which the server holds is left alone.',
  group: 'History',
  safety: 'lossy',
  options,
  loses: ({ drop }) => (drop ? "A tool's result" : "A tool's result is sent as the user's text"),
  find: (prompt, context) =>
    strays(prompt, context).map((part) => {
      const label = `output of an earlier tool call ${part.callId ?? part.name ?? ''}`.trim();
      const what = `is a tool result with no call before it that waits for ${part.callId || part.name || 'one'}`;
      return { ...replacing(what, part), part, said: context.options.drop ? [] : inWords(part, label) };
    }),
  repair: sayBehindResults,
  finding: {
    id: 'orphan-tool-result',
    title: 'A tool result has no call before it',
    description: 'The history was cut between a call and its result, or holds the same result twice.',
    affects: 'Anthropic, OpenAI and most hosted APIs',
    wording: anyOf(NO_CALL, WANTS_CALL_ID, /number of function/),
    unprompted: true,
    local: true,
    options: optionsFor,
  },
  examples: {
    'A history cut after the call': {
      apis: WITH_IDS,
      prompt: [tool(result('a'))],
      refusal: "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'",
      becomes: [user('[output of an earlier tool call a]\npassed')],
    },
    'A result with an image': {
      apis: ['chat', 'responses', 'anthropic', 'bedrock'],
      prompt: [tool(result('a', { content: [text('Saved'), IMAGE] }))],
      becomes: [user('[output of an earlier tool call a]\nSaved', IMAGE)],
    },
    'Dropping a stray result among real ones': {
      options: { drop: true },
      prompt: [...ANSWERED, tool(result('b')), assistant('Done'), NEXT],
      becomes: [...ANSWERED, assistant('Done'), NEXT],
    },
    'A running call reports twice': { apis: ['responses'], prompt: [...ANSWERED, tool(result('a'))] },
    'The same, toward a server that takes one result a call': {
      apis: ['responses'],
      options: { further: true },
      prompt: [...ANSWERED, tool(result('a'))],
      refusal: 'Kiro tool result has no matching tool use "a"',
      becomes: [...ANSWERED, user('[output of an earlier tool call a]\npassed')],
    },
    'An output that answers no call': { api: 'responses', request: REPORT },
    'The same, toward a server that wants a call id': {
      api: 'responses',
      options: { standalone: true },
      request: REPORT,
      refusal: 'input: missing field `call_id` at line 1 column 80',
      becomes: requestOf('responses', [user('[output of an earlier tool call]\nCheck the build.')]),
    },
    'The server holds the call': {
      api: 'anthropic',
      request: {
        thread: { type: 'continue', previous_message_id: 'msg_a' },
        messages: [{ role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: 'passed' }] }],
      },
      refusal: 'unexpected `tool_use_id` found in `tool_result` blocks',
    },
  },
});
