import { existsSync } from 'node:fs';
import { isFolder } from '../fixtures/reading/folders';
import { openRecordingFile } from '../fixtures/reading/recording';
import { parseBaseUrl } from '../model/base-url';
import { UsageError, UserError } from '../model/errors';
import { DEFAULT_SETTINGS, type Redaction } from '../model/settings';
import type { FixtureDetail } from '../service/fixtures';
import { writeUserFile } from '../store/user-file';
import { exchangesOf, loadAll, type OnProblem } from './load';
import { type FailOn, RECORD_MODES, type RecordMode } from './modes';
import type { Recorder } from './recording/recorder';
import type { ReplayOptions } from './script';
import { type Extras, type ReplayServer, serveExchanges } from './server';
import type { Recorded } from './takes';

export interface RecordOptions extends ReplayOptions {
  /** The real server. Requests through `fetch` name their own, and need none. */
  upstream?: string;
  /** By default the variable MIDSTREAM_RECORD, or else `none` where CI is set, or else `once`. */
  record?: RecordMode;
  /** The default is `stable`. */
  detail?: FixtureDetail;
  /** What to redact besides credentials. */
  redaction?: Partial<Redaction>;
  /** The default is `miss`. With `unused`, an exchange that nothing asked for fails too. */
  failOn?: FailOn;
}

export interface Session extends Omit<ReplayServer, 'close'> {
  /** Whether requests can reach the real server. */
  recording: boolean;
  /** How many exchanges there are to replay. */
  exchanges: number;
  /**
   * Stops the server and saves what it recorded. `complaints` are the reasons to fail. The recording of a run that
   * `failed` is saved only under `new`, since it would otherwise be replayed from then on.
   */
  end(failed?: boolean): Promise<{ recorded: number; saved: boolean; complaints: string[] }>;
}

export interface SessionHooks extends Pick<Extras, 'proxy'> {
  onProblem?: OnProblem;
  /** Saves after each exchange too, for a process that may be killed. */
  saveEarly?: boolean;
  /** There is no server to record from, so a miss gets no advice to record it. */
  replayOnly?: boolean;
}

const RECORD_ADVICE =
  'To record it, set MIDSTREAM_RECORD=new. To record the whole fixture again, set MIDSTREAM_RECORD=all.';

function defaultMode({ MIDSTREAM_RECORD: chosen, CI = '' } = process.env): RecordMode {
  if (!chosen) return /^(?:0|false|)$/i.test(CI) ? 'once' : 'none';
  const mode = RECORD_MODES.find((name) => name === chosen.trim().toLowerCase());
  if (mode) return mode;
  throw new UsageError(`MIDSTREAM_RECORD must be one of ${RECORD_MODES.join(', ')}, and is "${chosen}".`);
}

/** What a file holds before it is recorded into. Nothing but a fixture is ever overwritten. */
async function loadForRecording(file: string, mode: RecordMode): Promise<Recorded[]> {
  if (!existsSync(file)) return [];
  const recording = await openRecordingFile(file);
  if (recording.format === 'midstream') return exchangesOf(recording, file, mode === 'all' ? () => {} : undefined);
  throw new UserError(
    `${file} is in the format ${recording.format}, which is only replayed. Record into another file.`,
  );
}

/** Writes one version at a time. Early writes are spaced so that they take a tenth of the time at most. */
function saver(file: string, text: () => string): { soon(): void; now(): Promise<void>; cancel(): void } {
  let writing = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  let pause = 0;
  const cancel = (): void => {
    clearTimeout(timer);
    timer = undefined;
  };
  async function write(): Promise<void> {
    const start = performance.now();
    await writeUserFile(file, text());
    pause = 10 * (performance.now() - start);
  }
  function now(): Promise<void> {
    cancel();
    writing = writing.then(write, write);
    return writing;
  }
  // A failure of an early write comes again with the last, which reports it.
  function soon(): void {
    timer ??= setTimeout(() => now().catch(() => {}), pause);
  }
  return { soon, now, cancel };
}

/** Replays fixtures, and records into one where the mode says so. */
export async function openSession(paths: string[], options: RecordOptions, hooks: SessionHooks = {}): Promise<Session> {
  const { record: mode = defaultMode(), failOn = 'miss', detail = 'stable' } = options;
  const [file = ''] = paths;
  const isMissing = paths.length === 1 && !file.includes('*') && !existsSync(file);
  const recording = mode === 'new' || mode === 'all' || (mode === 'once' && isMissing);
  if (recording && (paths.length > 1 || isFolder(file)))
    throw new UsageError('A recording goes into one file. Several files, or a folder, can only be replayed.');
  if (isMissing && !recording && !hooks.replayOnly) {
    const why = options.record || process.env.MIDSTREAM_RECORD ? 'the mode is none' : 'CI is set';
    throw new UserError(
      `There is no fixture ${file}, and ${why}, so none is recorded. Record it first, and commit it.`,
    );
  }
  const upstream = options.upstream === undefined ? undefined : parseBaseUrl(options.upstream, 'The upstream');
  const held = recording ? await loadForRecording(file, mode) : await loadAll(paths, hooks.onProblem);
  const [kept, replaced] = mode === 'all' ? [[], held] : [held, []];

  const save = saver(file, () => recorder?.text() ?? '');
  const recorder: Recorder | null = recording
    ? new (await import('./recording/recorder')).Recorder({
        ...options,
        upstream,
        detail,
        redaction: { ...DEFAULT_SETTINGS.redaction, ...options.redaction },
        kept,
        replaced,
        onRecorded: hooks.saveEarly ? save.soon : undefined,
      })
    : null;
  const advice = hooks.replayOnly ? undefined : RECORD_ADVICE;
  const { close, ...server } = await serveExchanges(kept, options, {
    record: recorder?.record,
    advice,
    proxy: hooks.proxy,
  });

  async function end(failed = false): ReturnType<Session['end']> {
    await close();
    await recorder?.close();
    save.cancel();
    const { count: recorded = 0, failures = [] } = recorder ?? {};
    const sound = !failed && failures.length === 0;
    const saved = recorded > 0 && (sound || mode === 'new' || Boolean(hooks.saveEarly));
    if (saved) await save.now();
    const misses = failOn === 'nothing' ? [] : server.misses.map(({ message }) => message);
    const unused = failOn === 'unused' ? server.unused().map((name) => `No request asked for ${name}.`) : [];
    return { recorded, saved, complaints: [...new Set([...failures, ...misses, ...unused])] };
  }
  return { ...server, recording, exchanges: kept.length, end };
}
