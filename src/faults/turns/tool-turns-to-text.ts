import { z } from 'zod';
import { allParts, type Message, type Part } from '../../model/prompt';
import { anyOf, defineConstraint, needed } from '../define';
import { isModelsDoing, UNREADABLE_OPENING } from '../streams/model-failed';
import { ASK, assistant, call, functionTool, result, system, text, tool, user } from '../support/sketch';
import { alternateRoles } from './alternate-roles';
import { inWords } from './orphan-results-to-text';
import { runsOf } from './support/messages';
import { isPlainCall, isPlainResult, pairingOf } from './support/pairing';
import { systemToUser } from './system-to-user';

const NO_TOOLS = /toolConfig field must be defined|without `?tools=?`? param/i;

const LOOP = [ASK, assistant('Running.', call('a')), tool(result('a'))];

export const toolTurnsToText = defineConstraint({
  id: 'tool-turns-to-text',
  title: 'Turn past calls and results into text',
  description:
    "For a template that has no tool role: each call becomes a line of the assistant's, and each result labelled user text. Such a model is unlikely to call tools well.",
  group: 'History',
  loses: 'Calls and results are sent as text',
  options: z.object({
    undeclared: z.boolean().default(false).describe('Only in a request that declares no tools, as a compaction may.'),
  }),
  find(prompt, { options: { undeclared } }) {
    if (prompt.held || (undeclared && prompt.tools.length > 0)) return [];
    return allParts(prompt)
      .filter((part) => isPlainCall(part) || isPlainResult(part))
      .map(({ path, kind }) => ({ path, what: kind === 'tool_call' ? 'is a tool call' : 'is a tool result' }));
  },
  repair(prompt, _, { api }) {
    const names = new Map(pairingOf(prompt, api).links.map(({ call, answer }) => [answer?.result, call.name]));
    const said = (part: Part): Part[] => {
      if (isPlainCall(part)) return [text(`[called ${part.name} with ${part.arguments}]`)];
      return isPlainResult(part) ? inWords(part, `output of ${names.get(part) ?? 'a tool'}`) : [part];
    };
    const isResult = ({ role, parts }: Message): boolean => role === 'tool' && parts.every(isPlainResult);
    const messages = runsOf(prompt.messages, (a, b) => isResult(a) && isResult(b)).map((run) => {
      const parts = run.flatMap((message) => message.parts.flatMap(said));
      if (isResult(run[0])) return user(...parts);
      return parts.some((part, at) => part !== run[0].parts[at]) ? { ...run[0], parts } : run[0];
    });
    return { ...prompt, messages };
  },
  finding: {
    id: 'tool-turns-refused',
    title: 'The server has no place for past calls and results',
    description:
      "The model's template knows only the user and the assistant, or the request has calls in its history and declares no tools.",
    affects: 'Gemma 2 and other templates without tools, and Bedrock',
    wording: anyOf(
      /Only (user|system|assistant|,| |and)+ roles are supported|(unknown|unsupported|invalid) role\W{1,4}tool\b/,
      /(variant|value|tag|got)\W{1,4}tool\W{1,4}(expected|Supported|$)|role\W{1,3}tool\W{1,3}is not (supported|allowed)/,
      NO_TOOLS,
      UNREADABLE_OPENING,
    ),
    because: 'which this server does not take here',
    options(seen) {
      // Templates that do have tools say this of a later system message.
      const isOfSystem = /initial optional system/.test(seen.said) && needed(seen, systemToUser.rule).length > 0;
      if (isOfSystem || isModelsDoing(seen.subject)) return null;
      return NO_TOOLS.test(seen.said) ? { undeclared: true } : {};
    },
    alongside: [alternateRoles.rule],
  },
  examples: {
    'A template without tools': {
      apis: ['chat', 'responses', 'anthropic', 'ollama', 'bedrock'],
      prompt: LOOP,
      refusal: 'Jinja Exception: Only user and assistant roles are supported!',
      becomes: [ASK, assistant('Running.', '[called run with {}]'), user('[output of run]\npassed')],
    },
    'A template whose answer behind a result llama.cpp cannot read': {
      apis: ['chat'],
      prompt: LOOP,
      refusal: 'Failed to parse input at pos 0: \n\n<think>',
      becomes: [ASK, assistant('Running.', '[called run with {}]'), user('[output of run]\npassed')],
    },
    "Gemini's results are objects": {
      apis: ['gemini'],
      prompt: LOOP,
      becomes: [ASK, assistant('Running.', '[called run with {}]'), user('[output of run]\n{"output":"passed"}')],
    },
    'A template that has a tool role, and refuses another': {
      apis: ['chat'],
      options: { undeclared: true },
      prompt: { tools: [functionTool('run')], messages: LOOP },
      refusal: 'Jinja Exception: Only user, assistant and tool roles are supported, got system.',
    },
    'The words of a template with tools, about a system message': {
      apis: ['chat'],
      options: { undeclared: true },
      prompt: { tools: [functionTool('run')], messages: [...LOOP, system('Be quick.')] },
      refusal: 'Only user and assistant roles are supported, with the exception of an initial optional system message!',
    },
    'Tools are declared, so Bedrock takes their calls': {
      options: { undeclared: true },
      prompt: { tools: [functionTool('run')], messages: LOOP },
      refusal: 'The toolConfig field must be defined when using toolUse and toolResult content blocks.',
    },
  },
});
