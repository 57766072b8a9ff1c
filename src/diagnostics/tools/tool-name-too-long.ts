import { chatTool, refusal } from '../../rules/replies/support/example-parts';
import { NAME_LIMIT } from '../../rules/tools/support/short-name';
import type { Check } from '../check';
import { refusedWith } from '../refusals';
import { reportTools } from './support/tool-report';

const WORDING =
  /^(?=.*\bname\b)(?=.*\b(tool|function)).*?(?:max(?:imum)?[ _]length(?: of| is)?|at most|less than or equal to|longer than|exceeds?|\{1,) ?(\d{2,3})\b/is;
const LOOSE_WORDING = /name.{0,60}too long|at most \d+ characters/i;
const name = (length: number): string => 'mcp__browser__'.padEnd(length, 'x');

export const toolNameTooLong: Check = {
  id: 'tool-name-too-long',
  title: 'A tool name over the length limit',
  description: 'MCP clients put the name of the server before each tool, and many providers allow only 64 characters.',
  affects: 'One such tool makes every request fail.',
  apis: ['chat', 'responses', 'anthropic'],
  run(subject) {
    const stated = Number(refusedWith(subject, WORDING)?.[2]);
    const limit = stated >= 16 ? stated : NAME_LIMIT;
    return reportTools(subject, {
      describe: (tool) => (tool.name.length > limit ? `has a name of ${tool.name.length} characters` : null),
      wording: stated ? WORDING : LOOSE_WORDING,
      elsewhere: `OpenAI and Bedrock allow ${NAME_LIMIT}.`,
      fix: [{ rule: 'shorten-tool-names', ...(limit !== NAME_LIMIT && { options: { limit } }) }],
    });
  },
  examples: [
    {
      title: 'Over 64',
      api: 'chat',
      request: { tools: [chatTool(name(70))] },
      reply: refusal("Invalid 'tools[0].function.name': string too long. Expected a string with maximum length 64."),
      finds: 'error',
      says: '70 characters',
    },
    {
      title: "Over the server's own limit",
      api: 'anthropic',
      request: { tools: [{ name: name(50), input_schema: {} }] },
      reply: refusal('tools.0.custom.name: String should have at most 48 characters'),
      finds: 'error',
    },
    { title: 'Exactly 64', api: 'chat', request: { tools: [chatTool(name(64))] }, finds: null },
  ],
};
