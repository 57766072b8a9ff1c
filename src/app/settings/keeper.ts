import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf, UserError } from '../../model/errors';
import { DEFAULT_SETTINGS, type Redaction, type Settings } from '../../model/settings';
import type { Notices } from '../../recorder/notices';
import { keptOffDisk, unmasked } from './credentials';
import { SettingsFile } from './file';
import { placed } from './flags';
import { editedByHand, effective, type Layers, type Overrides, patched, reverted } from './layers';
import { followingRoutes } from './routes';
import { describeProblem } from './salvage';
import { validPatch } from './schema';

const MOST_UNDOS = 100;
const MOST_PROBLEMS_TOLD = 5;
const FILE_NOTICE = 'settings-damaged';
const REFUSED_NOTICE = 'settings-refused';

/** Until the user's own limits can be read, nothing is deleted. */
const WHILE_UNREADABLE: Settings = { ...DEFAULT_SETTINGS, retention: { maxMegabytes: null, maxDays: null } };

/** The settings in force. They have a file of their own, so they outlive a damaged store. */
export class SettingsKeeper {
  readonly #file: SettingsFile;
  readonly #listeners: ((settings: Settings) => void)[] = [];
  readonly #undos = new Map<string, { before: Layers; after: Layers }>();
  #layers: Layers;
  #current: Settings;
  #lastTurn: Promise<unknown> = Promise.resolve();

  /** `apply` hands settings to the proxy, which may refuse them. */
  constructor(
    dataDir: string,
    overrides: Overrides,
    private readonly notices: Notices,
    private readonly apply: (settings: Settings) => Promise<void>,
  ) {
    this.#file = new SettingsFile(join(dataDir, 'settings.json'));
    this.#file.refresh();
    const { reading } = this.#file;
    const fallback = reading.state === 'absent' ? DEFAULT_SETTINGS : WHILE_UNREADABLE;
    const saved = reading.state === 'read' ? reading.settings : fallback;
    this.#layers = { saved, overrides: placed(overrides, saved) };
    this.#current = effective(this.#layers);
    this.#reportFile();
  }

  get path(): string {
    return this.#file.path;
  }

  get current(): Settings {
    return this.#current;
  }

  get overrides(): Overrides {
    return this.#layers.overrides;
  }

  get wasEdited(): boolean {
    return this.#file.hasChanged();
  }

  /** Throws a UserError while the file may hold a pattern that is not in use, so that nothing leaves without it. */
  redaction(): Redaction {
    const { reading } = this.#file;
    const problems = reading.state === 'read' ? reading.problems : [];
    const problem = problems.find(({ path }) => /reda|pattern/i.test(String(path[0])));
    const why = reading.state === 'unreadable' ? reading.why : problem && describeProblem(problem);
    if (!why) return this.#current.redaction;
    throw new UserError(
      `Your redaction settings cannot be read, and this would go without them. Correct ${this.path}. ${why}`,
    );
  }

  /** Calls `listener` now, and after each change. */
  follow(listener: (settings: Settings) => void): void {
    this.#listeners.push(listener);
    listener(this.current);
  }

  /** Gives the proxy its first settings. */
  start(): Promise<void> {
    return this.#inTurn(() => this.#adopt(this.#layers, DEFAULT_SETTINGS));
  }

  /** Takes any edit that was made to the file. */
  reread(): Promise<void> {
    return this.#inTurn(() => this.#takeEdits());
  }

  async update(patch: Partial<Settings>): Promise<Settings> {
    await this.change(() => patch);
    return this.current;
  }

  /**
   * Each change is made from what the one before it left. Resolves once the proxy has it, with a ticket for `undo`, or
   * with null if nothing changed. What is `named` is saved even if an option of this process had that value already.
   */
  change(
    patchOf: (settings: Settings) => Partial<Settings> | Promise<Partial<Settings>>,
    named?: Overrides,
  ): Promise<string | null> {
    return this.#inTurn(async () => {
      await this.#takeEdits();
      const [before, now] = [this.#layers, this.#current];
      const patch = validPatch(unmasked(await patchOf(now), now));
      const given = Object.entries(patch).filter(([, value]) => value !== undefined);
      const wanted = followingRoutes(now, { ...now, ...Object.fromEntries(given) });
      await this.#commit(keptOffDisk(patched(before, wanted, named), before.saved));
      if (isDeepStrictEqual([now, before.saved], [this.#current, this.#layers.saved])) return null;
      const ticket = randomUUID();
      this.#undos.set(ticket, { before, after: this.#layers });
      const [oldest = ''] = this.#undos.keys();
      if (this.#undos.size > MOST_UNDOS) this.#undos.delete(oldest);
      return ticket;
    });
  }

  /** Takes one change back, and leaves those made since. */
  undo(ticket: string): Promise<void> {
    return this.#inTurn(async () => {
      await this.#takeEdits();
      const change = this.#undos.get(ticket);
      if (!change) throw new UserError('That change can no longer be undone.');
      await this.#commit(reverted(this.#layers, change.after, change.before));
      this.#undos.delete(ticket);
    });
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#lastTurn.then(work);
    this.#lastTurn = result.catch(() => undefined);
    return result;
  }

  async #commit(next: Layers): Promise<void> {
    await this.apply(effective(next));
    try {
      const copy = this.#file.write(next.saved);
      const message = `This change replaced a value that could not be used. The file as it was is kept as ${copy}.`;
      if (copy) this.notices.raise('settings-replaced', 'warning', message);
    } catch (error) {
      await this.apply(this.#current);
      throw error;
    }
    this.#reportFile();
    this.#become(next);
  }

  async #takeEdits(): Promise<void> {
    if (!this.#file.refresh()) return;
    this.#reportFile();
    const { reading } = this.#file;
    // A file that is half saved, broken or gone leaves what is in force.
    if (reading.state !== 'read') return;
    await this.#adopt(editedByHand(this.#layers, reading.settings), this.#layers.saved).catch((error) =>
      this.notices.raise(REFUSED_NOTICE, 'error', `The edit of ${this.path} is not in use. ${messageOf(error)}`),
    );
  }

  /** Only the proxy can tell that a CA file has gone, or that a proxy is itself. Such a value falls back alone. */
  async #adopt({ saved, overrides }: Layers, { upstreamCa, upstreamProxy }: Settings): Promise<void> {
    const refusals: unknown[] = [];
    for (const fallback of [{}, { upstreamCa }, { upstreamProxy }, { upstreamCa, upstreamProxy }]) {
      const next = { saved: { ...saved, ...fallback }, overrides };
      try {
        await this.apply(effective(next));
      } catch (error) {
        refusals.push(error);
        continue;
      }
      if (refusals.length === 0) this.notices.dismiss(REFUSED_NOTICE);
      else this.notices.raise(REFUSED_NOTICE, 'error', `A saved setting is not in use. ${messageOf(refusals[0])}`);
      this.#file.standIn(fallback);
      this.#become(next);
      return;
    }
    throw refusals.at(-1);
  }

  #become(layers: Layers): void {
    this.#layers = layers;
    this.#current = effective(layers);
    for (const listener of this.#listeners) listener(this.#current);
  }

  #reportFile(): void {
    const { reading } = this.#file;
    if (reading.state === 'unreadable') {
      const effect = 'Until it is corrected or deleted, nothing is exported and no setting can be changed.';
      this.notices.raise(FILE_NOTICE, 'error', `${this.path} cannot be read. ${reading.why} ${effect}`);
    } else if (reading.state === 'read' && reading.problems.length > 0) {
      const told = reading.problems.slice(0, MOST_PROBLEMS_TOLD).map(describeProblem);
      const more = reading.problems.length - told.length;
      const list = [...told, ...(more ? [`There are ${more} more.`] : [])].join(' ');
      this.notices.raise(FILE_NOTICE, 'warning', `Part of ${this.path} is not in use, and the rest is. ${list}`);
    } else this.notices.dismiss(FILE_NOTICE);
  }
}
