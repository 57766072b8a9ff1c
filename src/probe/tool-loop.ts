import { isClientCall } from '../conversation/content';
import { isModelsDoing } from '../faults/streams/model-failed';
import { result } from '../faults/support/sketch';
import type { Block, ToolCall } from '../model/block';
import type { Decoded } from '../model/decoded';
import type { Finding, RuleChoice } from '../model/finding';
import { parseJson } from '../model/json';
import { type Message, NEW, type Part, type Prompt } from '../model/prompt';
import { upstreamOf } from '../model/settings';
import { type AgentShape, TOOL_OUTPUT } from './agents';
import { endpoint } from './base-url';
import { editedBody } from './edited-body';
import type { Call, Line, Trial } from './line';

/** What ended a loop early. `clues` are findings whose fixes may get it further. */
export interface Stop {
  blame: 'server' | 'model';
  message: string;
  trial: Trial;
  clues: Finding[];
}

export interface Loop {
  trials: Trial[];
  stop: Stop | null;
}

const blocksOf = ({ response }: Decoded): Block[] => response?.reply.choices[0].blocks ?? [];

function edited({ call, subject }: Trial, change: (prompt: Prompt) => Prompt): Call {
  const { prompt } = subject.sent;
  if (!prompt) return call;
  return { ...call, body: editedBody({ ...call, api: subject.api }, prompt, change(prompt)) };
}

/** The reply passed back as this agent does, with a result for each call. */
function secondTurn(agent: AgentShape, first: Trial): Call {
  const blocks = blocksOf(first.subject);
  const parts = blocks.map((block): Part => ({ ...block, path: NEW })).map((part) => agent.passBack?.(part) ?? part);
  const results = blocks.filter(isClientCall).map(({ callId, name, style }): Message => {
    const type = style === 'freeform' ? 'custom_tool_call_output' : 'tool_result';
    return { role: 'tool', parts: [result('', { callId, name, type, text: TOOL_OUTPUT })], path: NEW };
  });
  const said: Message = { role: 'assistant', parts, path: NEW };
  const served = first.subject.serverLeg ?? first.subject;
  const reply = { turn: 0, exchange: 1, api: served.api, upstream: upstreamOf(first.sentTo), blocks: blocksOf(served) };
  return {
    ...edited(first, (prompt) => ({ ...prompt, messages: [...prompt.messages, said, ...results] })),
    recall: { replies: [reply], toolOrder: [] },
  };
}

const cluesIn = ({ findings }: Trial): Finding[] => findings.filter(({ severity, fix }) => severity !== 'info' && fix);

/** Findings about what the model wrote, which no server could have prevented. */
const MODELS_FAULTS = /^(model-.*|tool-arguments-(broken|mistyped)|tool-call-name|output-cut-by-limit)$/;

function faultIn(trial: Trial): Stop | null {
  const { refusal, findings, subject } = trial;
  if (refusal) {
    const blame = isModelsDoing(subject) ? 'model' : 'server';
    return { blame, message: `The server answers ${refusal.status}: ${refusal.sentence}`, trial, clues: [] };
  }
  const errors = findings.filter(({ severity }) => severity === 'error');
  const worst = errors.find(({ id }) => !MODELS_FAULTS.test(id)) ?? errors[0];
  if (!worst) return null;
  const blame = MODELS_FAULTS.test(worst.id) ? 'model' : 'server';
  const repairable = errors.filter(({ fix }) => fix);
  return { blame, message: worst.message, trial, clues: repairable.length > 0 ? repairable : cluesIn(trial) };
}

const promptTokens = ({ subject }: Trial): number | undefined => subject.response?.reply.usage?.input;

/** A model that was shown the tools is weak. If the prompt is no longer with them than without, it never was. */
async function whyNoCall(line: Line, agent: AgentShape, trial: Trial, steps: RuleChoice[]): Promise<Stop> {
  const stop = { trial, clues: cluesIn(trial) };
  const blocks = blocksOf(trial.subject);
  const wrong = blocks.find(isClientCall);
  if (wrong) {
    const what =
      wrong.name === agent.tool ? `calls ${agent.tool} with unusable arguments` : `calls ${JSON.stringify(wrong.name)}`;
    return {
      ...stop,
      blame: wrong.name ? 'model' : 'server',
      message: `Asked to use ${agent.tool}, the reply ${what}.`,
    };
  }
  const bare = await line.try(
    edited(trial, (prompt) => ({ ...prompt, tools: [], generation: { maxTokens: 16 } })),
    steps,
  );
  const tokens = promptTokens(trial);
  if (tokens && tokens === promptTokens(bare)) {
    const message = `The tools never reach the model: its prompt has ${tokens} tokens with them and without.`;
    return { ...stop, blame: 'server', message };
  }
  if (blocks.length === 0) return { ...stop, blame: 'server', message: 'The reply is empty.' };
  const shown = tokens && promptTokens(bare) ? 'was shown the tools, and ' : '';
  return { ...stop, blame: 'model', message: `The model ${shown}did not call ${agent.tool} when asked to.` };
}

const isUsable = (call: ToolCall, tool: string): boolean =>
  call.name === tool && (call.style === 'freeform' || parseJson(call.arguments) !== undefined);

/** A streamed call, and then its result with the reasoning passed back. */
export async function playLoop(line: Line, agent: AgentShape, steps: RuleChoice[]): Promise<Loop> {
  const url = endpoint(line.base, agent.path(line.model));
  const first = await line.try({ url, headers: agent.headers, body: agent.body(line.model) }, steps);
  const hasCalled = blocksOf(first.subject).some((block) => isClientCall(block) && isUsable(block, agent.tool));
  const stop = faultIn(first) ?? (hasCalled ? null : await whyNoCall(line, agent, first, steps));
  if (stop) return { trials: [first], stop };
  const second = await line.try(secondTurn(agent, first), steps);
  return { trials: [first, second], stop: faultIn(second) };
}
