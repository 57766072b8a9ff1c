import { type Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '../model/errors';
import { FAIL_ON, type FailOn, MATCH_MODES, type MatchOn, RECORD_MODES, type RecordMode } from '../replay/modes';
import type { RecordOptions } from '../replay/session';
import { FIXTURE_DETAILS, FIXTURE_SIDES, type FixtureDetail } from '../service/fixtures';
import { repeated, wholeNumber } from './command';

export interface RedactionFlags {
  redactHome?: boolean;
  redactEmails?: boolean;
  redact?: string[];
}

export interface FixtureFlags extends RedactionFlags {
  upstream?: string;
  port?: number;
  record?: RecordMode;
  detail?: FixtureDetail;
  match?: MatchOn;
  ignore?: string[];
  ignoreText?: RegExp[];
  matchHeader?: string[];
  failOn?: FailOn;
  variation?: string;
  seed?: number;
}

function pattern(text: string): RegExp {
  try {
    return new RegExp(text);
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}.`);
  }
}

export const sideOption = (description: string): Option =>
  new Option('--side <side>', description).choices(FIXTURE_SIDES);

export const detailOption = (byDefault: string): Option =>
  new Option(
    '--detail <level>',
    `how much a fixture holds: timed adds times and chunks to stable, and full every header (default: ${byDefault})`,
  ).choices(FIXTURE_DETAILS);

export const withRedactionOptions = (command: Command): Command =>
  command
    .option('--redact-home', 'also replace the user name in home paths')
    .option('--redact-emails', 'also replace e-mail addresses')
    .option(
      '--redact <pattern>',
      'also replace what a regular expression matches',
      repeated((text) => pattern(text).source),
    );

/** The options that `replay` and `run --fixture` share. */
export function withFixtureOptions(command: Command, failOnByDefault: FailOn): Command {
  const choice = (flags: string, description: string, choices: readonly string[]): Option =>
    new Option(flags, description).choices(choices);
  command
    .addOption(choice('--record <mode>', 'what to record (default: once, or none where CI is set)', RECORD_MODES))
    .addOption(detailOption('stable'))
    .addOption(choice('--match <how>', 'how closely a request must match (default: request)', MATCH_MODES))
    .option('--ignore <place>', 'a place that need not match, such as seed or messages[*].name', repeated())
    .option('--ignore-text <pattern>', 'text that need not match, as a regular expression', repeated(pattern))
    .option('--match-header <name>', 'a header that must match too', repeated())
    .addOption(
      choice(
        '--fail-on <what>',
        `exit 1 on a miss, or on an unused exchange too (default: ${failOnByDefault})`,
        FAIL_ON,
      ),
    )
    .option('--variation <name>', 'send the replies in another legal way, or with a fault of servers')
    .option('--seed <n>', 'for the variations that choose at random (default: 1)', wholeNumber());
  return withRedactionOptions(command);
}

export function recordOptionsOf(flags: FixtureFlags): RecordOptions {
  const { upstream, port, record, detail, match, ignore = [], ignoreText = [], failOn, variation, seed } = flags;
  const { redactHome: homePaths = false, redactEmails: emails = false, redact: patterns = [] } = flags;
  return {
    upstream,
    port,
    record,
    detail,
    match,
    ignore: [...ignore, ...ignoreText],
    matchHeaders: flags.matchHeader,
    failOn,
    variation,
    seed,
    redaction: { homePaths, emails, patterns },
  };
}
