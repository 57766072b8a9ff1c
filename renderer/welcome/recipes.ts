export type Shell = 'posix' | 'powershell';

export const SHELL: Shell = globalThis.navigator?.platform.startsWith('Win') ? 'powershell' : 'posix';

interface Recipe {
  title: string;
  /** What follows `midstream run --`. */
  program: string;
  /** The variables that lead it to a proxy that is already running. */
  variables(proxy: string, ca: string): Record<string, string>;
}

const viaProxy: Recipe['variables'] = (proxy, ca) => ({
  HTTPS_PROXY: proxy,
  HTTP_PROXY: proxy,
  NODE_EXTRA_CA_CERTS: ca,
});

export const RECIPES = {
  codex: {
    title: 'Codex',
    program: 'codex',
    variables: (proxy, ca) => ({ HTTPS_PROXY: proxy, HTTP_PROXY: proxy, CODEX_CA_CERTIFICATE: ca }),
  },
  claude: { title: 'Claude Code', program: 'claude', variables: viaProxy },
  opencode: { title: 'opencode', program: 'opencode', variables: viaProxy },
  pi: { title: 'pi', program: 'pi', variables: viaProxy },
  gemini: { title: 'Gemini CLI', program: 'gemini', variables: viaProxy },
  sdk: {
    title: 'Your own code',
    program: 'python agent.py',
    variables: (proxy) => ({ OPENAI_BASE_URL: `${proxy}/v1`, ANTHROPIC_BASE_URL: proxy }),
  },
} satisfies Record<string, Recipe>;

export type Agent = keyof typeof RECIPES;

function quoted(value: string, shell: Shell): string {
  if (shell === 'powershell') return `'${value.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
  return /^[\w:/.-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`;
}

/** Runs an agent on a local model. The server and the model are found, unless they are given. */
export function localCommand(agent: Agent, shell: Shell, chosen?: { url: string; model: string }): string {
  const flags = chosen ? ` --upstream ${quoted(chosen.url, shell)} --model ${quoted(chosen.model, shell)}` : '';
  return `midstream run --local${flags} -- ${RECIPES[agent].program}`;
}

/** Lines to paste into a terminal, which point an agent at the proxy. */
export function manualCommand(agent: Agent, shell: Shell, proxy: string, ca: string): string {
  const { variables, program } = RECIPES[agent];
  const settings = Object.entries(variables(new URL(proxy).origin, ca)).map(([name, value]) =>
    shell === 'powershell' ? `$env:${name} = ${quoted(value, shell)}` : `${name}=${quoted(value, shell)} \\`,
  );
  return [...settings, program].join('\n');
}
