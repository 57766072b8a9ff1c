import type { Command } from 'commander';
import type { ExchangeFilter, ExchangeSummary } from '../../service/captures';
import { type CommonOptions, exchangeId, sessionId, subcommand, withService } from '../command';
import { allExchanges, describeDuration, describeStatus } from '../exchanges';
import { note, oneLine, printJson, printTable } from '../output';

type Options = CommonOptions & Omit<ExchangeFilter, 'session' | 'text'> & { session?: string; search?: string };

const NOTHING_YET = 'No exchanges. Capture an agent with `midstream run -- COMMAND`, or try `midstream demo`.';

function row(exchange: ExchangeSummary): string[] {
  const { id, conversation, api, model, method, url, duration, findings, error, tools, answered } = exchange;
  const faults = new Set(
    findings.filter(({ severity }) => severity !== 'info').map((found) => `${found.severity}: ${found.id}`),
  );
  const reply = error?.message ?? (tools.length ? `→ ${tools.join(', ')}` : answered);
  return [
    String(id),
    String(conversation ?? ''),
    describeStatus(exchange),
    api,
    oneLine(model ?? `${method} ${url}`, 40),
    describeDuration(duration),
    oneLine(reply, 40),
    [...faults].join(', '),
  ];
}

export function register(program: Command): void {
  subcommand(program, 'list', 'list exchanges, oldest first', [
    'midstream list --finding error',
    'midstream list --search "apply_patch" --session codex --json',
  ])
    .option('--search <words>', 'in prompts, reasoning, arguments and results')
    .option('--session <id or name>', 'of one session')
    .option('--conversation <id>', 'of one conversation', exchangeId)
    .option('--model <name>', 'to one model')
    .option('--host <host>', 'to one host')
    .option('--status <code>', 'a code, a class such as 4xx, or "failed"')
    .option('--tool <name>', 'that called a tool')
    .option('--finding <id or severity>', 'with a finding')
    .option('--rule <id>', 'that a rule changed')
    .action(({ dataDir, json, session, search, ...rest }: Options) =>
      withService({ dataDir }, async (service) => {
        const filter = { ...rest, text: search, session: session ? await sessionId(service, session) : undefined };
        const rows: string[][] = [];
        for await (const exchange of allExchanges(service, filter)) {
          if (json) printJson(exchange);
          else rows.push(row(exchange));
        }
        if (rows.length)
          printTable([['ID', 'CONV', 'STATUS', 'API', 'MODEL OR URL', 'TIME', 'REPLY', 'FINDINGS'], ...rows]);
        else if (!json) note(Object.values(filter).some(Boolean) ? 'No exchange matches.' : NOTHING_YET);
      }),
    );
}
