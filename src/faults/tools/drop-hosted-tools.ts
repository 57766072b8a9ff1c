import { z } from 'zod';
import { NEW, type ToolSpec } from '../../model/prompt';
import { defineConstraint } from '../define';
import { ASK, functionTool } from '../support/sketch';
import { removeTools, removing } from './remove-tools';

const search: ToolSpec = { type: 'web_search', name: 'web_search', path: NEW };
const read = functionTool('read');
const WITH_TYPED_TOOLS = ['responses', 'anthropic', 'chat'] as const;

/** Anthropic dates its types, and OpenAI has previews of some. */
const isOneOf = (types: string[], { type }: ToolSpec): boolean =>
  types.some((each) => each === type || each === type.replace(/(_preview)?(_[\d_]{8,})?$/, ''));

export const dropHostedTools = defineConstraint({
  id: 'drop-hosted-tools',
  title: 'Remove hosted tools',
  description:
    'Removes built-in tools that only some servers have, such as web_search, image_generation and tool_search, ' +
    'and a tool_choice that points at one. The model can then no longer use them.',
  group: 'Tools',
  apis: [...WITH_TYPED_TOOLS, 'gemini'],
  safety: 'lossy',
  options: z.object({
    keep: z.array(z.string()).default([]).describe('Tool types that the server does have, such as mcp.'),
    only: z.array(z.string()).default([]).describe('The tool types to remove. Without any, all are removed.'),
  }),
  find: ({ tools }, { options: { keep, only } }) =>
    tools
      .filter(({ type }) => type !== 'function' && type !== 'custom')
      .filter((tool) => !isOneOf(keep, tool) && (only.length === 0 || isOneOf(only, tool)))
      .map((tool) => removing('built-in tool', tool)),
  repair: removeTools,
  examples: {
    'A forced search': {
      apis: WITH_TYPED_TOOLS,
      prompt: {
        messages: [ASK],
        tools: [read, search],
        generation: { toolChoice: { mode: 'required', names: ['web_search'] } },
      },
      becomes: { messages: [ASK], tools: [read] },
    },
    'The only tool': {
      apis: WITH_TYPED_TOOLS,
      prompt: {
        messages: [ASK],
        tools: [search],
        generation: { toolChoice: { mode: 'required' }, parallelCalls: false },
      },
      becomes: [ASK],
    },
    "Gemini's search, beside a function in its own entry and in another": {
      api: 'gemini',
      request: { tools: [{ functionDeclarations: [{ name: 'read' }], urlContext: {} }, { googleSearch: {} }] },
      becomes: { tools: [{ functionDeclarations: [{ name: 'read' }] }] },
    },
    'A type that is not listed': { options: { only: ['file_search'] }, prompt: { messages: [ASK], tools: [search] } },
  },
});
