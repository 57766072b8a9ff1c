import { UserError } from '../../model/errors';
import { overridingSettings } from '../program';
import { type Agent, NO_KEY, outputTokens } from './agent';

const TOKEN = 'ANTHROPIC_AUTH_TOKEN';
const MODEL_VARIABLES = [
  'ANTHROPIC_MODEL',
  'CLAUDE_CODE_SUBAGENT_MODEL',
  ...['OPUS', 'SONNET', 'HAIKU'].map((family) => `ANTHROPIC_DEFAULT_${family}_MODEL`),
];

export const claude: Agent = {
  title: 'Claude Code',
  api: 'anthropic',
  promptTokens: 10_900,
  pointAt({ url, model, context, key }, { args, env }) {
    const own = overridingSettings('claude', env, [TOKEN]).find(({ name }) => name === TOKEN);
    // Only the command line beats that file, and other users can read a command line.
    if (own && key !== NO_KEY)
      throw new UserError(`${own.file} sets ${TOKEN}, so --key-env cannot apply. Take it out there.`);
    return {
      args,
      env: {
        ANTHROPIC_BASE_URL: url,
        // A token needs no approval, as a key does, and it keeps the user's own login away from this server.
        [TOKEN]: key,
        ANTHROPIC_API_KEY: undefined,
        ...Object.fromEntries(['BEDROCK', 'VERTEX', 'FOUNDRY'].map((cloud) => [`CLAUDE_CODE_USE_${cloud}`, undefined])),
        ...Object.fromEntries(MODEL_VARIABLES.map((name) => [name, model])),
        // That line changes with each request, and would defeat the server's prompt cache.
        CLAUDE_CODE_ATTRIBUTION_HEADER: '0',
        ...(context && {
          CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(context),
          CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(outputTokens(context)),
        }),
      },
    };
  },
};
