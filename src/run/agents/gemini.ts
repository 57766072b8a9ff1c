import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { asObject, type JsonObject } from '../../model/json';
import type { Agent } from './agent';

/** Gemini CLI takes every model to have this context, and compresses its history at a share of it. */
const ASSUMED_CONTEXT = 1_048_576;
const COMPRESS_AT = 0.75;

/** The user's settings, less the MCP servers that may hold keys, which are not to be copied. */
function settingsIn(folder: string): JsonObject {
  const file = join(folder, 'settings.json');
  const settings = asObject(existsSync(file) ? parse(new TextDecoder().decode(readFileSync(file))) : {});
  const keyless = Object.entries(asObject(settings.mcpServers)).filter(([, server]) => {
    const { env, headers, oauth } = asObject(server);
    return !env && !headers && !oauth;
  });
  return { ...settings, mcpServers: Object.fromEntries(keyless) };
}

/** Everything of the user's but the settings and the login, such as GEMINI.md and extensions, is linked in. */
function linkEntries(from: string, into: string): void {
  const names = existsSync(from)
    ? readdirSync(from).filter((name) => !/^settings\.json|creds|accounts|^\.env$/.test(name))
    : [];
  for (const name of names) {
    try {
      symlinkSync(join(from, name), join(into, name), 'junction');
    } catch {
      // It is there from an earlier run, or this is Windows, which links only folders.
    }
  }
}

/** No variable or argument sets the kind of login or the context, so Gemini CLI gets a home of its own. */
export const gemini: Agent = {
  title: 'Gemini CLI',
  api: 'gemini',
  promptTokens: 10_000,
  rootVariable: 'GOOGLE_GEMINI_BASE_URL',
  pointAt({ url, model, context, key }, { args, env, folder }) {
    const [users, ours] = [join(env.GEMINI_CLI_HOME ?? homedir(), '.gemini'), join(folder, '.gemini')];
    mkdirSync(ours, { recursive: true });
    linkEntries(users, ours);
    const settings = settingsIn(users);
    const threshold = context && { compressionThreshold: (context * COMPRESS_AT) / ASSUMED_CONTEXT };
    const changed = {
      ...settings,
      security: { ...asObject(settings.security), auth: { selectedType: 'gemini-api-key' } },
      model: { ...asObject(settings.model), ...threshold },
    };
    writeFileSync(join(ours, 'settings.json'), JSON.stringify(changed, null, 2), { mode: 0o600 });
    return {
      args,
      env: {
        GEMINI_CLI_HOME: folder,
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_API_KEY: key,
        GOOGLE_API_KEY: undefined,
        GEMINI_MODEL: model,
      },
    };
  },
};
