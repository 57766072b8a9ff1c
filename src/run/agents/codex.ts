import { type Agent, KEY_VARIABLE } from './agent';

const isSetting = (arg: string): boolean => /^(-c|--config)(=|$)/.test(arg);

function withSettings(args: string[], settings: Record<string, unknown>): string[] {
  // A JSON string is a TOML string too.
  const added = Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${JSON.stringify(value)}`]);
  // Settings that follow a subcommand replace all that come before it, so ours join the user's.
  return args.toSpliced(Math.max(0, args.findLastIndex(isSetting)), 0, ...added);
}

export const codex: Agent = {
  title: 'Codex',
  api: 'responses',
  promptTokens: 8100,
  pointAt({ url, model, context, key }, { args }) {
    const settings = {
      model,
      model_provider: 'midstream',
      'model_providers.midstream.name': 'Local',
      'model_providers.midstream.base_url': `${url}/v1`,
      'model_providers.midstream.env_key': KEY_VARIABLE,
      'model_providers.midstream.wire_api': 'responses',
      ...(context && { model_context_window: context }),
    };
    return { args: withSettings(args, settings), env: { [KEY_VARIABLE]: key } };
  },
  withBaseUrl: (args, { OPENAI_BASE_URL }) =>
    args.some((arg) => arg.includes('openai_base_url='))
      ? args
      : withSettings(args, { openai_base_url: OPENAI_BASE_URL }),
};
