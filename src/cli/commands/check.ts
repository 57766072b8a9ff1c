import { type Command, Option } from 'commander';
import { filesIn } from '../../fixtures/reading/folders';
import { escapeControls } from '../../model/escape-controls';
import type { Finding, Severity } from '../../model/finding';
import type { Service } from '../../service/service';
import { type CommonOptions, repeated, subcommand, withService } from '../command';
import { allExchanges } from '../exchanges';
import { importFiles } from '../import-files';
import { note, paint, plural, print, printJson } from '../output';
import { printFindings } from '../render';
import { inTemporaryFolder } from '../temporary-folder';

interface Options extends CommonOptions {
  failOn: Severity;
  ignore?: string[];
}

const GRAVEST_FIRST: Severity[] = ['error', 'warning', 'info'];

/** Prints the findings of one file, and gives them by exchange. */
async function checkFile(service: Service, path: string, { ignore = [], json }: Options): Promise<Finding[][]> {
  const checked: Finding[][] = [];
  for await (const { file, session, problems } of importFiles(service, [path])) {
    // An entry that could not be read was not checked.
    if (problems.length > 0) process.exitCode = 1;
    for await (const { id: exchange, method, url, findings: all } of allExchanges(service, { session })) {
      const findings = all.filter((finding) => !ignore.includes(finding.id));
      checked.push(findings);
      if (json) for (const finding of findings) printJson({ ...finding, file, exchange, method, url });
      else if (findings.length > 0) {
        print(paint('bold', escapeControls(`${file}, exchange ${exchange}: ${method} ${url}`)));
        printFindings(findings);
      }
    }
  }
  return checked;
}

/**
 * Each file gets a store of its own. That links its turns as the inspector would, and to no other file's. Findings then
 * name exchanges by their numbers in the file, and the user's captures are left alone.
 */
async function check(paths: string[], options: Options): Promise<void> {
  const checked: Finding[][] = [];
  for (const file of filesIn(paths)) {
    const found = await inTemporaryFolder((dataDir) =>
      withService({ dataDir }, (service) => checkFile(service, file, options)),
    );
    for (const findings of found) checked.push(findings);
  }
  const failing = GRAVEST_FIRST.slice(0, GRAVEST_FIRST.indexOf(options.failOn) + 1);
  const faults = checked.flat().filter(({ severity }) => failing.includes(severity)).length;
  if (faults > 0) process.exitCode = 1;
  if (checked.length === 0) return;
  note(
    `Checked ${plural(checked.length, 'exchange')}: ${plural(faults, 'finding')} of severity ${failing.join(' or ')}.`,
  );
}

export function register(program: Command): void {
  subcommand(program, 'check <file...>', 'report the findings in fixtures or recordings, and exit 1 if there are any', [
    'midstream check test/fixtures/*.midstream',
    'midstream check --fail-on error recording.har',
  ])
    .addOption(
      new Option('--fail-on <severity>', 'the mildest severity that fails').choices(GRAVEST_FIRST).default('warning'),
    )
    .option('--ignore <finding>', 'leave out the findings with this id', repeated())
    .action(check);
}
