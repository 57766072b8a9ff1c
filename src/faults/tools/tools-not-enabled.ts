import { anyOf, defineRequestCheck } from '../define';
import { ASK, functionTool } from '../support/sketch';

const prompt = { messages: [ASK], tools: [functionTool('run')] };

export const NO_TOOLS = anyOf(
  /\btools?\b.{0,40}(requires|needs) --\w/,
  /((not|n't) support(ed for this model:)?|endpoints found that support) (tools|(tool|function).(use|calling))([.,]|$)/,
  /(^|: )(tools|(tool|function).(use|calling)) (is|are) not (supported|enabled)( (for|by|with) (this |the )?model|\.|$)/,
);

export const toolsNotEnabled = defineRequestCheck({
  id: 'tools-not-enabled',
  title: 'The server or the model cannot call tools',
  description: 'An agent can do nothing without its tools, so no rule removes them all.',
  affects: 'vLLM and llama.cpp without their options for tools, and models whose template has none',
  wording: NO_TOOLS,
  unrepairable: true,
  find({ prompt: { tools }, said }) {
    const flags = said.match(/(?<!\w)--[a-z][\w-]+/g);
    const message = flags
      ? `The request declares tools, which this server takes only if it is started with ${[...new Set(flags)].join(' and ')}.`
      : 'The request declares tools, and this model cannot call any. Choose one that can.';
    return tools.length > 0 ? { path: ['tools'], message } : null;
  },
  examples: {
    'A server that was started without an option': {
      prompt,
      refusal: 'tools param requires --jinja flag',
      says: 'with --jinja',
    },
    'A model without tools': { prompt, refusal: 'gemma3:4b does not support tools', says: 'Choose one' },
  },
});
