import { type Agent, KEY_VARIABLE } from './agent';

const isSetting = (arg: string): boolean => /^(-c|--config)(=|$)/.test(arg);

export const codex: Agent = {
  title: 'Codex',
  api: 'responses',
  promptTokens: 8100,
  pointAt({ url, model, context, key }, { args }) {
    // A JSON string is a TOML string too.
    const settings = Object.entries({
      model,
      model_provider: 'midstream',
      'model_providers.midstream.name': 'Local',
      'model_providers.midstream.base_url': `${url}/v1`,
      'model_providers.midstream.env_key': KEY_VARIABLE,
      'model_providers.midstream.wire_api': 'responses',
      ...(context && { model_context_window: context }),
    }).flatMap(([name, value]) => ['-c', `${name}=${JSON.stringify(value)}`]);
    // Settings that follow a subcommand replace all that come before it, so ours join the user's.
    const at = Math.max(0, args.findLastIndex(isSetting));
    return { args: args.toSpliced(at, 0, ...settings), env: { [KEY_VARIABLE]: key } };
  },
};
