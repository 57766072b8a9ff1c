import { type Command, Option } from 'commander';
import { readUserText } from '../../fixtures/reading/user-file';
import type { Capture } from '../../model/capture';
import { messageOf, UserError } from '../../model/errors';
import { escapeControls } from '../../model/escape-controls';
import { AGENTS } from '../../probe/agents';
import type { Level } from '../../probe/grades';
import { type AgentResult, type ProbeReport, type ShapeResult, VERDICT_TITLES } from '../../service/probe';
import { type CommonOptions, dataDirOf, filePath, httpUrl, subcommand, withService } from '../command';
import { keyEnvOption, keyIn } from '../key-variable';
import { note, oneLine, paint, plural, print, printJson, progress } from '../output';
import { describeFix } from '../render';

interface Options extends CommonOptions {
  model?: string;
  keyEnv?: string;
  api?: string[];
  agent?: string[];
  format: 'text' | 'markdown' | 'json' | 'junit';
  failOn?: Level;
  baseline?: string;
  save: boolean;
}

const VERDICT_COLOURS = { works: 'green', repaired: 'yellow', fails: 'red', inconclusive: 'cyan' } as const;
const INDENT = ' '.repeat(20);

function printResult({ api, title, accepted, detail, fix }: ShapeResult): void {
  const verdict = accepted ? (fix ? paint('yellow', 'lost   ') : paint('green', 'ok     ')) : paint('red', 'refused');
  print(`${verdict}  ${api.padEnd(9)}  ${title}`);
  if (detail) print(paint('dim', `${INDENT}${oneLine(detail, 160)}`));
}

function printAgent({ title, verdict, problems, repairs, warnings }: AgentResult): void {
  print(`\n${paint(VERDICT_COLOURS[verdict], VERDICT_TITLES[verdict].padEnd(INDENT.length))}${paint('bold', title)}`);
  for (const { message } of problems) print(INDENT + oneLine(message, 200));
  if (repairs.length > 0) print(`${INDENT}Repairs: ${repairs.map(describeFix).join(', ')}`);
  for (const warning of warnings) print(paint('dim', `${INDENT}Warning: ${oneLine(warning, 200)}`));
}

function printAdvice({ needed, profile }: ProbeReport, server: string): void {
  print(needed.length ? '\nThe rules that this server needs:' : '\nNo rule was found to help.');
  for (const rule of needed) print(`  ${describeFix(rule)}`);
  print(`\nProbed ${oneLine(server, 200)}.${profile ? ` Try --profile ${profile}.` : ''}`);
}

/** A store that cannot be written does not cost the report. */
async function save(captures: Capture[], host: string, options: Options): Promise<void> {
  try {
    const { fixtureText } = await import('../../fixtures/format/write');
    const order = { name: `probe ${host}`, base64: Buffer.from(fixtureText(captures)).toString('base64') };
    const { session } = await withService(options, (service) => service.importFile(order));
    note(`Saved ${plural(captures.length, 'exchange')}: midstream list --session ${session}`);
  } catch (error) {
    note(`The exchanges were not saved: ${escapeControls(messageOf(error))}`);
  }
}

async function runProbe(url: string, options: Options, isText: boolean): Promise<ProbeReport> {
  const { model, api: apis, agent: agents } = options;
  const key = keyIn(options.keyEnv);
  const [{ KeyRefused, PROBE_COST, probe }, { httpSender }, { savedReach }] = await Promise.all([
    import('../../probe'),
    import('../../probe/http-sender'),
    import('../saved-reach'),
  ]);
  const { host } = new URL(url);
  const { requests, outputTokens, turnTokens } = PROBE_COST;
  note(
    `This spends tokens: up to ${requests} tiny requests go to ${host}, each for at most ${outputTokens} output tokens, or ${turnTokens} in an agent's tool loop.`,
  );
  const stop = new AbortController();
  const { signal } = stop;
  process.once('SIGINT', () => stop.abort());
  const line = isText ? null : progress('Probing');
  const shown = isText ? { onResult: printResult, onAgent: printAgent } : { onProgress: line?.update };
  const send = httpSender(savedReach(await dataDirOf(options)), signal);
  const { report, captures } = await probe(url, send, { model, key, apis, agents, signal, ...shown })
    .catch((error) => {
      if (error instanceof KeyRefused) error.message += ' Name the variable that holds one with --key-env.';
      throw error;
    })
    .finally(() => line?.end());
  if (options.save && captures.length > 0) await save(captures, host, options);
  return report;
}

async function run(url: string, options: Options): Promise<void> {
  const [{ gradesOf, readBaseline }, { describeServer, markdownReport }, { junitReport }] = await Promise.all([
    import('../../probe/grades'),
    import('../../probe/markdown'),
    import('../../probe/junit'),
  ]);
  const { baseline: path, failOn = path ? 'shapes' : 'fails' } = options;
  const baseline = path ? readBaseline(await readUserText(path), path) : undefined;
  const format = options.json ? 'json' : options.format;
  const report = await runProbe(url, options, format === 'text');
  const grades = gradesOf(report, failOn, baseline);
  const isUsable = report.results.some(({ accepted, fix }) => accepted || fix);

  if (format === 'json') printJson(report);
  else if (format === 'markdown') print(markdownReport(report));
  else if (format === 'junit') print(junitReport(describeServer(report), grades));
  else if (isUsable) printAdvice(report, describeServer(report));

  if (report.stopped) {
    const tried = `${plural(report.results.length, 'shape')} and ${plural(report.agents.length, 'agent')}`;
    throw new UserError(`It was stopped after ${tried}. The others were not tried. ${report.failure ?? ''}`.trim());
  }
  if (!isUsable)
    throw new UserError(`The server refused even a plain request for ${report.model}. Check the URL and --model.`);
  const failed = grades.filter(({ outcome }) => outcome === 'failed');
  if (failed.length > 0)
    throw new UserError(`These failed: ${failed.map(({ group, id }) => `${group}/${id}`).join(', ')}.`);
}

export function register(program: Command): void {
  const failOn = 'what gives exit code 1 (default: fails, or shapes with a baseline)';
  subcommand(program, 'probe', 'tell which agents work with a server, and with which repairs (spends tokens)', [
    'midstream probe http://localhost:8080',
    'midstream probe http://localhost:8080 --format markdown > report.md',
    'midstream probe http://localhost:8080 --format junit --baseline known.json > probe.xml',
    'midstream probe https://api.mistral.ai --model mistral-small-latest --key-env MISTRAL_API_KEY',
  ])
    .argument('<url>', "the server's base URL", httpUrl)
    .option('--model <name>', 'by default, the first that the server lists')
    .addOption(keyEnvOption())
    .addOption(new Option('--api <names...>', 'only these APIs').choices([...new Set(AGENTS.map(({ api }) => api))]))
    .addOption(new Option('--agent <names...>', 'only these agents, and no shapes').choices(AGENTS.map(({ id }) => id)))
    .addOption(
      new Option('--format <name>', 'of the report').choices(['text', 'markdown', 'json', 'junit']).default('text'),
    )
    .addOption(new Option('--fail-on <level>', failOn).choices(['fails', 'repairs', 'shapes']))
    .option('--baseline <file>', 'an earlier JSON report, whose failures are known', filePath)
    .option('--no-save', 'keep the exchanges out of the store')
    .action(run);
}
