import { asObject, type JsonObject } from '../../model/json';
import { type Message, mapParts, NEW, type Part, type Prompt, type ToolSpec } from '../../model/prompt';
import { writeChatTool } from '../chat/write-request';
import { defined, resultText, text } from '../common/content';
import { splitMessage } from '../common/requests/arrange';
import { effortOf } from '../common/requests/generation';
import { shortName } from '../common/requests/plain-tools';
import type { RequestWriter, Source } from '../common/requests/request-writer';
import { joinTexts } from '../common/requests/spelling';
import { writeResponsesGeneration } from './generation';
import { isItem, writeItem } from './write-item';

/** The reader joins the model's items into one message. This finds the items again. */
function itemsOf(message: Message, source: Source): Message[] {
  const pieces = splitMessage(message, isItem);
  if (message.role !== 'assistant') return pieces;
  const homeOf = ({ path }: Part): number | undefined =>
    path.length > 2 && asObject(source.sent({ path: path.slice(0, 2) })).role === 'assistant'
      ? Number(path[1])
      : undefined;
  return pieces.flatMap((piece) => {
    if (piece.parts.length === 0 || piece.parts.some(isItem)) return [piece];
    const items: Message[] = [];
    for (const part of piece.parts) {
      const [home, last] = [homeOf(part), items.at(-1)];
      if (last && (home === undefined || home === last.path[1])) last.parts.push(part);
      else items.push({ role: 'assistant', parts: [part], path: home === undefined ? NEW : ['input', home] });
    }
    return items;
  });
}

function writeTool(tool: ToolSpec, sent: JsonObject): JsonObject {
  const { type, name, description, schema, strict } = tool;
  if (sent.function) return writeChatTool(tool, sent);
  const isNamed = type === 'function' || type === 'custom';
  return defined({
    type,
    name: isNamed ? name : undefined,
    description,
    [type === 'custom' ? 'format' : 'parameters']: schema,
    strict,
  });
}

/** The tools of `additional_tools` are among the prompt's own, and what one agent writes to another is text. */
function leave(prompt: Prompt): Prompt {
  return mapParts(prompt, (part) => {
    if (part.kind !== 'other') return part;
    if (part.type !== 'agent_message') return part.type === 'additional_tools' ? [] : part;
    const said = [asObject(part.wire).content].flat().map((each) => asObject(each).encrypted_content ?? each ?? '');
    return { ...text(resultText(said), part.type), path: part.path };
  });
}

/** These reason whether they are asked to or not. */
const OPENAI_REASONER = /(^|\/)(gpt-[5-9](?!.*chat)|o\d|codex)/;

/** OpenAI's bounds. */
const [LEAST_LIMIT, LONGEST_ID] = [16, 64];

/** OpenAI refuses reasoning that it did not seal. Other servers of this API, which run open models, want the text. */
function forOpenAi(prompt: Prompt): Prompt {
  if (!/(^|\/)(gpt-\d|o\d|codex)/.test(prompt.model ?? '')) return prompt;
  const fitted = mapParts(prompt, (part) => {
    if (part.kind === 'reasoning') return part.encrypted ? part : [];
    const id = ('callId' in part && part.callId) || '';
    return id.length > LONGEST_ID ? { ...part, callId: shortName(id, LONGEST_ID) } : part;
  });
  const { maxTokens } = prompt.generation;
  return { ...fitted, generation: { ...prompt.generation, maxTokens: maxTokens && Math.max(maxTokens, LEAST_LIMIT) } };
}

/** JSON mode is refused unless the word is in the input, and `instructions` do not count. */
function withJsonWord(prompt: Prompt): Prompt {
  const {
    system,
    messages,
    generation: { output },
  } = prompt;
  const hasWord = (parts: Part[]): boolean => parts.some((part) => part.kind === 'text' && /json/i.test(part.text));
  if (!output || output.schema || !hasWord(system) || messages.some(({ parts }) => hasWord(parts))) return prompt;
  return { ...prompt, system: [], messages: [{ role: 'system', parts: system, path: NEW }, ...messages] };
}

function enter(asked: Prompt): Prompt {
  const { generation, ...prompt } = withJsonWord(forOpenAi(asked));
  return {
    ...prompt,
    // Here a tool is strict unless it says otherwise, which would make its optional arguments required.
    tools: prompt.tools.map((tool) => ({ ...tool, strict: tool.strict ?? false })),
    generation: {
      ...generation,
      effort: effortOf(generation) ?? (generation.reasons ? 'medium' : undefined),
      showsReasoning: generation.showsReasoning ?? generation.reasons,
      output: generation.output && { ...generation.output, strict: generation.output.strict ?? false },
    },
  };
}

export const responsesWriter: RequestWriter = {
  path: () => '/v1/responses',
  historyAt: () => ['input'],
  toolsAt: () => ['tools'],
  head: (prompt) =>
    defined({
      model: prompt.model ?? undefined,
      stream: prompt.stream,
      previous_response_id: prompt.previousResponseId ?? undefined,
      ...writeResponsesGeneration(prompt),
      instructions: prompt.system.length > 0 ? joinTexts(prompt.system) : undefined,
    }),
  arrange: ({ messages }, source) => messages.flatMap((message) => itemsOf(message, source)),
  message: writeItem,
  tool: writeTool,
  has: {
    socketCalls: true,
    resultMedia: true,
    emptyResults: true,
    runningCalls: true,
    systemField: true,
    laterSystem: true,
  },
  leave,
  enter,
  // The client keeps the history, so the server need not, and its reasoning has to come back sealed.
  finish: (body, { model, generation: { effort } }) =>
    defined({
      ...body,
      store: false,
      include: effort || OPENAI_REASONER.test(model ?? '') ? ['reasoning.encrypted_content'] : undefined,
    }),
};
