import { isDeepStrictEqual } from 'node:util';
import type { ToolSpec } from '../../model/prompt';
import { defineConstraint, replacing } from '../define';
import { quoted } from '../support/answer';
import { ASK, functionTool } from '../support/sketch';

const run = functionTool('run');
const newer = { ...run, description: 'Runs a command.' };

export const uniqueToolNames = defineConstraint({
  id: 'unique-tool-names',
  title: 'Declare each tool once',
  description:
    'Of the tools that share a name, this keeps the last. The client could not tell their calls apart anyway.',
  group: 'Tools',
  safety: 'lossy',
  find({ tools }) {
    const keyOf = ({ namespace, name }: ToolSpec): string => `${namespace ?? ''} ${name}`;
    const functions = tools.filter(({ type }) => type === 'function');
    const last = new Map(functions.map((tool) => [keyOf(tool), tool]));
    return functions.flatMap((tool) => {
      const kept = last.get(keyOf(tool));
      if (kept === tool) return [];
      const isSame = isDeepStrictEqual([kept?.description, kept?.schema], [tool.description, tool.schema]);
      const loses = isSame ? undefined : `An earlier tool named ${tool.name} is no longer declared.`;
      return { ...replacing(`is one of several tools named ${quoted(tool.name)}`, tool), loses };
    });
  },
  finding: {
    id: 'tool-name-repeated',
    title: 'Two tools have one name',
    description: 'It happens when an MCP server is configured twice, or has a tool named like one of the agent.',
    affects: 'Every request fails.',
    wording:
      /(tool|function) names? must be unique|duplicated? (function|tool)(?!.{0,12}(id|call|use|result))|tool \S+ is already defined/i,
  },
  examples: {
    'Declared twice': {
      prompt: { messages: [ASK], tools: [run, newer] },
      becomes: { messages: [ASK], tools: [newer] },
      refusal: 'tools: Tool names must be unique.',
    },
  },
});
