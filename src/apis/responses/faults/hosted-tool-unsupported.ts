import { defineCheck } from '../../../faults/define';
import { refusedWith } from '../../../faults/refusals';
import { reportToolKind } from './tool-kinds';

const request = { tools: [{ type: 'function', name: 'read' }, { type: 'web_search' }] };

export const hostedToolUnsupported = defineCheck({
  id: 'hosted-tool-unsupported',
  title: 'Hosted tools that the server refuses or drops',
  description:
    'Tools such as web_search and image_generation are built into OpenAI, and other servers do not have them.',
  affects: 'The request fails, or the model is told of a tool that it cannot use.',
  apis: ['responses'],
  run(subject) {
    const hasMcp = refusedWith(subject, /(expected|supported|one of).{0,400}\bmcp\b/i);
    const fix = { rule: 'drop-hosted-tools', ...(hasMcp && { options: { keep: ['mcp'] } }) };
    return reportToolKind(subject, 'hosted', [fix]);
  },
  examples: {
    Refused: { request, refusal: "Invalid discriminator value. Expected 'function' | 'mcp'", says: '"web_search"' },
    'Used by the server': {
      request,
      reply: { body: { status: 'completed', output: [{ type: 'web_search_call', id: 'ws_1' }] } },
    },
  },
});
