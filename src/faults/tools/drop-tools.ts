import { z } from 'zod';
import { defineConstraint } from '../define';
import { ASK, functionTool } from '../support/sketch';
import { removeTools, removing } from './remove-tools';

export const dropTools = defineConstraint({
  id: 'drop-tools',
  title: 'Remove tools by name',
  description: 'For a tool that the server refuses however its schema is written. The model can then no longer use it.',
  group: 'Tools',
  safety: 'lossy',
  options: z.object({ names: z.array(z.string()).default([]).describe('The names of the tools.') }),
  find: ({ tools }, { options: { names } }) =>
    tools.filter(({ name }) => names.includes(name)).map((tool) => removing('tool', tool)),
  repair: removeTools,
  examples: {
    'One tool of two': {
      options: { names: ['draw'] },
      prompt: { messages: [ASK], tools: [functionTool('read'), functionTool('draw')] },
      becomes: { messages: [ASK], tools: [functionTool('read')] },
    },
  },
});
