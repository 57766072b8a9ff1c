import { createInterface } from 'node:readline/promises';
import { type Command, InvalidArgumentError } from 'commander';
import { UserError } from '../../model/errors';
import { escapeControls } from '../../model/escape-controls';
import type { HeaderList } from '../../model/headers';
import { upstreamOf } from '../../model/settings';
import { LEAST_SHRINK_BUDGET, type ShrinkResult } from '../../service/fixtures';
import type { Service } from '../../service/service';
import { type CommonOptions, exchangeId, filePath, repeated, subcommand, wholeNumber, withEngine } from '../command';
import { saveExport } from '../export-files';
import { note, plural, print, printJson, progress } from '../output';

interface Options extends CommonOptions {
  budget?: number;
  finding?: string;
  yes?: boolean;
  header?: HeaderList;
  output?: string;
  report?: string;
}

const DEFAULT_BUDGET = 100;

function header(text: string): HeaderList[number] {
  const [, name, value = ''] = /^([\w-]+):\s*(.*)$/.exec(text) ?? [];
  if (name) return [name, value];
  throw new InvalidArgumentError("It must read 'Name: value'.");
}

/** Requests can cost money, so the user names a budget or agrees to the default. */
async function confirmedBudget(service: Service, id: number, { budget, yes }: Options): Promise<number> {
  if (budget !== undefined || yes) return budget ?? DEFAULT_BUDGET;
  const { url } = await service.getExchange({ id });
  const plan = `Shrinking sends up to ${DEFAULT_BUDGET} requests to ${escapeControls(upstreamOf(url))}, which may charge for them.`;
  if (!process.stdin.isTTY) throw new UserError(`${plan} Confirm with --budget N or --yes.`);
  const terminal = createInterface(process.stdin, process.stderr);
  const answer = await terminal.question(`${plan} Go on? [y/N] `).finally(() => terminal.close());
  if (/^y/i.test(answer.trim())) return DEFAULT_BUDGET;
  throw new UserError('Nothing was sent.');
}

function printResult(result: ShrinkResult, request: string, { output, report, finding }: Options): void {
  const { id, before, after, requests, exhausted, stopped } = result;
  print(escapeControls(request));
  note(`Shrunk from ${before} to ${after} bytes in ${plural(requests, 'request')}. It is exchange ${id}.`);
  if (exhausted || stopped)
    note(
      `${stopped ? 'It was stopped' : 'The budget ran out'}. To go on: midstream shrink ${id}${finding ? ` --finding ${finding}` : ''}`,
    );
  if (!output) note(`As a fixture:    midstream export ${id} -o bug.midstream`);
  if (!report) note(`As a bug report: midstream export ${id} --format markdown -o bug.md`);
}

async function shrink(service: Service, id: number, options: Options): Promise<void> {
  const budget = await confirmedBudget(service, id, options);
  const line = progress('Shrinking (Ctrl-C keeps the smallest so far)');
  // A second Ctrl-C finds no listener, and ends the process.
  const stop = (): void => void service.stopShrink({ id }).catch(() => {});
  process.once('SIGINT', stop);
  const result = await service.shrink({ id, budget, headers: options.header, finding: options.finding }).finally(() => {
    process.off('SIGINT', stop);
    line.end();
  });
  const { content } = await service.getBody({ id: result.id, side: 'request' });
  // First, so that a path that cannot be written does not hide what the requests found.
  if (options.json) printJson({ ...result, request: content });
  else printResult(result, content, options);
  for (const [format, path] of Object.entries({ midstream: options.output, markdown: options.report })) {
    if (!path) continue;
    const files = await saveExport(await service.exportCaptures({ selection: { ids: [result.id] }, format }), path);
    if (files.length > 0) note(`Saved ${path}.`);
  }
}

export function register(program: Command): void {
  subcommand(program, 'shrink', 'find the smallest request that gets the same refusal or finding', [
    'midstream shrink 12',
    'midstream shrink 12 --finding tool-call-in-text',
    'midstream shrink 12 --budget 60 -o bug.midstream --report bug.md',
  ])
    .argument('<id>', 'an exchange that failed, or has a finding', exchangeId)
    .option('--finding <id>', 'keep this finding, and not a refusal')
    .option(
      '--budget <requests>',
      `the most requests to send (default: ask, for ${DEFAULT_BUDGET})`,
      wholeNumber(LEAST_SHRINK_BUDGET),
    )
    .option('-y, --yes', 'agree to the default budget')
    .option('--header <name: value>', 'add a header, such as a key that is no longer in memory', repeated(header))
    .option('-o, --output <path>', 'save the result as a fixture', filePath)
    .option('--report <path>', 'save the result as a Markdown bug report', filePath)
    .action((id: number, options: Options) => withEngine(options, (service) => shrink(service, id, options)));
}
