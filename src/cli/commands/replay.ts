import { type Command, InvalidArgumentError } from 'commander';
import { UsageError, UserError } from '../../model/errors';
import { escapeControls } from '../../model/escape-controls';
import type { Faults } from '../../replay/playback';
import type { FixtureSide } from '../../service/fixtures';
import { type CommonOptions, httpUrl, portNumber, repeated, subcommand, wholeNumber } from '../command';
import { type FixtureFlags, recordOptionsOf, sideOption, withFixtureOptions } from '../fixture-options';
import { noteProblems } from '../import-files';
import { note, plural, print, printJson, printTable } from '../output';
import { askedToStop } from '../signals';

type Options = CommonOptions & FixtureFlags & Faults & { speed: number; side?: FixtureSide; variations?: boolean };

function speedFactor(text: string): number {
  const speed = text === 'recorded' ? 1 : Number(text || Number.NaN);
  if (Number.isFinite(speed) && speed >= 0) return speed;
  throw new InvalidArgumentError(
    'It must be a number: 1 for the recorded pace, 2 for twice as fast, 0 for no waiting.',
  );
}

async function listVariations(files: string[], { json }: Options): Promise<void> {
  const [{ loadAll }, { variationsFor }] = await Promise.all([
    import('../../replay/load'),
    import('../../replay/torture/variations'),
  ]);
  const variations = variationsFor(await loadAll(files));
  if (json) for (const variation of variations) printJson(variation);
  else
    printTable([
      ['Variation', 'Kind', ''],
      ...variations.map(({ name, kind, description }) => [name, kind, description]),
    ]);
}

async function replay(files: string[], flags: Options): Promise<void> {
  const { speed, side, json, upstream, record, failOn = 'nothing' } = flags;
  const { cutAfter, stallAfter, stallMs, rateLimit, chunkSize, splitAt } = flags;
  if (stallMs !== undefined && stallAfter === undefined)
    throw new UsageError('--stall-ms needs --stall-after, which says where to stall.');
  if (!upstream && (record === 'new' || record === 'all'))
    throw new UsageError(`--record ${record} needs --upstream, the server to record from.`);
  const { openSession } = await import('../../replay/session');
  const session = await openSession(
    files,
    {
      ...recordOptionsOf(flags),
      record: upstream ? record : 'none',
      failOn,
      speed,
      side,
      faults: { cutAfter, stallAfter, stallMs, rateLimit, chunkSize, splitAt },
      onMiss: ({ message }) => note(escapeControls(message)),
    },
    { onProblem: (file = '', problem) => noteProblems(file, [problem]), saveEarly: true, replayOnly: !upstream },
  );
  const { url, exchanges, recording } = session;
  if (exchanges === 0 && !recording) {
    await session.end();
    throw new UserError(`${files.join(', ')} holds no exchanges to replay.`);
  }
  const stopped = askedToStop();
  if (json) printJson({ url, exchanges, recording });
  else if (!recording) print(`Replaying ${plural(exchanges, 'exchange')} at ${url}`);
  else
    print(
      `${exchanges > 0 ? `Replaying ${plural(exchanges, 'exchange')}, and recording others,` : 'Recording'} at ${url}`,
    );
  await stopped;
  const { recorded, saved, complaints } = await session.end();
  if (saved) note(`Recorded ${plural(recorded, 'exchange')} in ${files[0]}.`);
  for (const complaint of complaints) note(escapeControls(complaint));
  if (complaints.length > 0) process.exitCode = 1;
}

export function register(program: Command): void {
  const command = subcommand(program, 'replay <file...>', 'serve fixtures as a model server, or record one', [
    'midstream replay bug.midstream --port 8080',
    'midstream replay test/fixtures --match exact',
    'midstream replay chat.midstream --upstream localhost:8080 --record once',
    'midstream replay bug.midstream --speed 1 --cut-after 5',
  ])
    .option('--upstream <url>', 'the server to record from', httpUrl)
    .option('--port <n>', 'the port; 0 picks one', portNumber, 0)
    .option('--speed <factor>', '1 keeps the recorded pace, 0 does not wait', speedFactor, 0)
    .addOption(sideOption('which reply of a changed exchange to serve'))
    .option('--cut-after <events>', 'drop the connection after this many events', wholeNumber())
    .option('--stall-after <events>', 'stop sending after this many events', wholeNumber())
    .option('--stall-ms <ms>', 'go on after this long (default: never)', wholeNumber(1, 2 ** 31 - 1))
    .option('--rate-limit <requests>', 'answer this many requests with 429 first', wholeNumber())
    .option('--chunk-size <bytes>', 'send chunks of this size in place of the recorded ones', wholeNumber(1))
    .option('--split-at <byte>', 'also end a chunk at this offset', repeated(wholeNumber(1)));
  withFixtureOptions(command, 'nothing')
    .option('--variations', 'list the variations of these files, and serve nothing')
    .action((files: string[], flags: Options) => (flags.variations ? listVariations : replay)(files, flags));
}
