import type { Command } from 'commander';
import { UsageError, UserError } from '../../model/errors';
import { escapeControls } from '../../model/escape-controls';
import type { Difference } from '../../probe/difference';
import type { ExchangeSummary } from '../../service/captures';
import type { Service } from '../../service/service';
import { type CommonOptions, exchangeId, repeated, sessionId, subcommand, withEngine } from '../command';
import { allExchanges } from '../exchanges';
import { importFiles } from '../import-files';
import { keyEnvOption, keyIn } from '../key-variable';
import { note, oneLine, paint, plural, print, printJson } from '../output';
import { inTemporaryFolder } from '../temporary-folder';

interface Options extends CommonOptions {
  upstream: string;
  session?: string;
  conversation?: number;
  model?: string;
  keyEnv?: string;
  withRules?: boolean;
  finding?: string[];
  ignore?: string[];
}

/** `git bisect run` skips a commit on this code. */
const CANNOT_TELL = 125;

const isId = (word: string): boolean => /^#?\d+$/.test(word);

async function chosen(service: Service, words: string[], options: Options): Promise<ExchangeSummary[]> {
  const exchanges: ExchangeSummary[] = [];
  for (const word of words.filter(isId)) exchanges.push(await service.getExchange({ id: exchangeId(word) }));
  const filters: { session?: number; conversation?: number }[] = [];
  if (options.session) filters.push({ session: await sessionId(service, options.session) });
  if (options.conversation) {
    const { conversation, id } = await service.getExchange({ id: options.conversation });
    filters.push({ conversation: conversation ?? id });
  }
  const files = words.filter((word) => !isId(word));
  for await (const { session, problems } of importFiles(service, files)) {
    if (problems.length > 0) process.exitCode = CANNOT_TELL;
    filters.push({ session });
  }
  if (process.exitCode) throw new UserError('Nothing was sent, since not all of the recording could be read.');
  for (const filter of filters) {
    for await (const exchange of allExchanges(service, filter))
      if (exchange.api !== 'http' && exchange.resendOf === null) exchanges.push(exchange);
  }
  if (exchanges.length === 0) throw new UserError('There is no model call to send.');
  return [...new Map(exchanges.map((exchange) => [exchange.id, exchange])).values()];
}

function printDifference({ id, status, appeared, gone, stayed, differs, failed }: Difference): void {
  if (!differs && !failed) return;
  const statuses =
    status.before === status.after ? `${status.after}` : `${status.before ?? 'no reply'} → ${status.after}`;
  print(paint('bold', `#${id}  ${statuses}`));
  for (const { id, message } of appeared) print(`  ${paint('red', `+ ${id}`)}  ${oneLine(message, 200)}`);
  for (const { id } of gone) print(`  ${paint('green', `- ${id}`)}`);
  for (const { id } of stayed) print(paint('dim', `  = ${id}`));
}

async function play(service: Service, words: string[], options: Options): Promise<void> {
  const { resendAndCompare } = await import('../../probe/difference');
  const order = { ...options, key: keyIn(options.keyEnv) };
  const differences: Difference[] = [];
  for (const exchange of await chosen(service, words, options)) {
    const difference = await resendAndCompare(service, exchange, order);
    differences.push(difference);
    if (options.json) printJson(difference);
    else printDifference(difference);
  }
  const count = (which: 'differs' | 'failed'): number => differences.filter((each) => each[which]).length;
  note(`Sent ${plural(differences.length, 'request')}: ${count('differs')} differed, ${count('failed')} failed.`);
  if (count('failed') > 0) process.exitCode = 1;
}

/** Files get a store of their own, unless something of the user's store is needed too. */
function inEngine(words: string[], options: Options): Promise<void> {
  const needsStore = words.some(isId) || options.session || options.conversation || options.withRules;
  const isRoute = /^@|^(?!localhost$|\d+$)[\w-]+$/.test(options.upstream);
  const work = (service: Service): Promise<void> => play(service, words, options);
  if (needsStore || isRoute) return withEngine(options, work);
  return inTemporaryFolder((dataDir) => withEngine({ dataDir }, work));
}

async function run(words: string[], options: Options): Promise<void> {
  if (words.length === 0 && !options.session && !options.conversation)
    throw new UsageError('Name what to send: exchanges, fixtures, --session or --conversation.');
  await inEngine(words, options).catch((error) => {
    if (!(error instanceof UserError) || error instanceof UsageError) throw error;
    note(`midstream: ${escapeControls(error.message)}`);
    process.exitCode = CANNOT_TELL;
  });
}

export function register(program: Command): void {
  subcommand(program, 'resend', 'send captured requests to another server, and print what differs (spends tokens)', [
    'midstream resend --session codex --upstream localhost:8081',
    'git bisect run sh -c "./start.sh && midstream resend bug.midstream --upstream localhost:8080"',
  ])
    .argument('[id-or-file...]', 'exchanges, or fixtures and other recordings')
    .requiredOption('--upstream <url>', "the server's base URL, or a route's name")
    .option('--session <id-or-name>', 'every model call of this session')
    .option('--conversation <id>', "every turn of this exchange's conversation", exchangeId)
    .option('--model <name>', 'ask for this model')
    .addOption(keyEnvOption())
    .option('--with-rules', 'apply the rules that are on for that server')
    .option('--finding <id>', 'fail only on this finding', repeated())
    .option('--ignore <finding>', 'leave out the findings with this id', repeated())
    .action(run);
}
