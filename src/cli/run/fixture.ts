import { UsageError } from '../../model/errors';
import { type Authority, openAuthority } from '../../proxy/tls/authority';
import { loadAll } from '../../replay/load';
import { proxying } from '../../replay/recording/proxying';
import { openSession, type RecordOptions } from '../../replay/session';
import { chooseVariations } from '../../replay/torture/choose';
import { baseUrlsIn, wire } from '../../run/environment';
import { trustVariables } from '../../run/trust';
import { type FixtureFlags, recordOptionsOf } from '../fixture-options';
import { plural } from '../output';
import { inTemporaryFolder } from '../temporary-folder';
import { say } from './report';
import { runCommand } from './run-command';

export interface FixtureRunFlags extends FixtureFlags {
  fixture: string[];
  intercept?: string[];
  torture?: boolean;
  serverFaults?: boolean;
  skip?: string[];
}

/** SDKs refuse to start without a key, and a replay needs none. */
const STAND_IN_KEYS = { OPENAI_API_KEY: 'replayed', ANTHROPIC_API_KEY: 'replayed', GEMINI_API_KEY: 'replayed' };

/** The exit codes of a command that Ctrl-C or SIGTERM ended. */
const INTERRUPTED = [130, 143];

interface Run {
  argv: string[];
  flags: FixtureRunFlags;
  authority: Authority;
  trust: Record<string, string>;
}

/** Gives the command's exit code, or 1 where it passed in spite of a miss. */
async function runOnce({ argv, flags, authority, trust }: Run, options: RecordOptions): Promise<number> {
  const [command = ''] = argv;
  const hosts = [...(flags.intercept ?? []), ...baseUrlsIn(process.env), flags.upstream ?? []].flat();
  const proxy = proxying(authority, hosts);
  const session = await openSession(flags.fixture, options, { proxy });
  const { url, recording } = session;
  const upstream = flags.upstream && url + new URL(flags.upstream).pathname;
  const { args, env } = wire(argv, { proxy: url, trust, upstream });
  const { code } = await runCommand(command, args, { ...(!recording && STAND_IN_KEYS), ...env, MIDSTREAM_URL: url });
  const { recorded, saved, complaints } = await session.end(code !== 0).finally(proxy.close);
  for (const complaint of complaints) say(complaint);
  if (saved) say(`recorded ${plural(recorded, 'exchange')} in ${flags.fixture[0]}`);
  else if (recorded > 0)
    say(
      `the run failed, so its recording of ${plural(recorded, 'exchange')} was not saved. With --record new it would be.`,
    );
  return code || Number(complaints.length > 0);
}

async function runTortured(run: Run, options: RecordOptions): Promise<number> {
  const { fixture, serverFaults, skip, seed = 1 } = run.flags;
  const plain = await runOnce(run, options);
  if (plain !== 0) return plain;
  const variations = chooseVariations(await loadAll(fixture), { serverFaults, skip });
  const failed = [];
  for (const variation of variations) {
    say(`variation ${variation.name}: ${variation.description}`);
    const code = await runOnce(run, { ...options, record: 'none', variation: variation.name });
    if (INTERRUPTED.includes(code)) return code;
    if (code !== 0) failed.push(variation);
  }
  say(`${failed.length} of ${plural(variations.length, 'variation')} failed, with the seed ${seed}`);
  for (const { name, description } of failed)
    say(`failed ${name}: ${description}. To see it alone: --variation ${name}`);
  return Number(failed.length > 0);
}

/** Runs a command with its model traffic recorded into a fixture, or replayed from one. No store is involved. */
export async function runWithFixture(argv: string[], flags: FixtureRunFlags): Promise<number> {
  if (flags.torture && flags.variation)
    throw new UsageError('--torture tries every variation, so it takes no --variation.');
  // Its certificate authority lasts for this run only.
  return inTemporaryFolder(async (folder) => {
    const authority = await openAuthority(folder);
    const run = { argv, flags, authority, trust: trustVariables(process.env, authority.path, folder) };
    return (flags.torture ? runTortured : runOnce)(run, recordOptionsOf(flags));
  });
}
