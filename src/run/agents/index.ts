import { programName } from '../program';
import type { Agent } from './agent';
import { claude } from './claude';
import { codex } from './codex';
import { gemini } from './gemini';
import { opencode } from './opencode';
import { pi } from './pi';

const AGENTS = new Map(Object.entries({ codex, claude, opencode, pi, gemini }));

/** Any other program gets the variables that the official SDKs read. */
const anyProgram: Agent = {
  title: 'the command',
  api: 'chat',
  promptTokens: 0,
  pointAt: ({ url, key }, { args }) => ({
    args,
    env: {
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: key,
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      // Anthropic's SDKs would send the user's own token beside the key.
      ANTHROPIC_AUTH_TOKEN: undefined,
    },
  }),
};

export const agentFor = (command: string): Agent => AGENTS.get(programName(command)) ?? anyProgram;
