import { constants, copyFileSync, existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import { messageOf, orElse, UserError } from '../../model/errors';
import { asObject, isObject, type JsonObject } from '../../model/json';
import { DEFAULT_SETTINGS, type Settings } from '../../model/settings';
import { decodeTextFile } from '../../model/text-file';
import { rulesFromVersion1 } from '../../servers/version-1';
import { writePrivateFile } from '../../store/files';
import { withExactValues } from '../../user-rules/rule-set';
import { parseTypedJson } from '../../user-rules/typed-json';
import { type Problem, salvage } from './salvage';

/** Version 1 had no `version`, and no `servers`, `profiles` or `learned`. Those start empty. */
const VERSION = 2;
const LARGEST_FILE = 20e6;

export type Reading =
  | { state: 'absent' }
  | { state: 'unreadable'; why: string }
  | { state: 'read'; text: string; settings: Settings; problems: Problem[] };

const FORMAT = { formattingOptions: { insertSpaces: true, tabSize: 2 } };

const withValue = (text: string, key: string, value: unknown): string =>
  applyEdits(text, modify(text, [key], value, FORMAT));

/** The text that the next change is written into, so that it saves this too. */
function upgraded(text: string): string {
  const json = asObject(parseTypedJson(text));
  if (['version', 'servers', 'profiles', 'learned'].some((key) => key in json)) return text;
  const rules = rulesFromVersion1(json);
  return isDeepStrictEqual(rules, json.rules) ? text : withValue(text, 'rules', rules);
}

function parseSettings(text: string): JsonObject {
  const parsed = parseTypedJson(text);
  if (!isObject(parsed)) throw new Error('It is not a JSON object.');
  const { version, ...json } = parsed;
  if (typeof version === 'number' && version > VERSION)
    throw new Error(`It has version ${version}, from a newer Midstream. Upgrade to read it.`);
  return withExactValues(json, text);
}

/** Empty if there is no file. */
const stampOf = (path: string): string =>
  orElse(() => {
    const { ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
    return [ino, size, mtimeNs, ctimeNs].join();
  }, '');

/** `settings.json`, which the user may edit at any time. */
export class SettingsFile {
  #stamp = '';
  #reading: Reading = { state: 'absent' };

  constructor(readonly path: string) {}

  get reading(): Reading {
    return this.#reading;
  }

  hasChanged(): boolean {
    return stampOf(this.path) !== this.#stamp;
  }

  /** Reads the file if it has changed, and says whether it had. */
  refresh(): boolean {
    const stamp = stampOf(this.path);
    if (stamp === this.#stamp) return false;
    this.#stamp = stamp;
    this.#reading = stamp ? this.#read() : { state: 'absent' };
    return true;
  }

  /**
   * Rewrites only the settings that differ, so that comments and the user's other values stay as they were typed. If
   * a value that could not be used has to go, gives the path of a copy that still has it.
   */
  write(settings: Settings): string | null {
    const reading = this.#reading;
    if (reading.state === 'unreadable')
      throw new UserError(
        `${this.path} cannot be read, so nothing is saved over it. ${reading.why} Correct it, or delete it.`,
      );
    const old = reading.state === 'read' ? reading : null;
    const changed = (Object.keys(DEFAULT_SETTINGS) as (keyof Settings)[]).filter(
      (key) => !old || !isDeepStrictEqual(old.settings[key], JSON.parse(JSON.stringify(settings[key]))),
    );
    if (changed.length === 0) return null;
    const values = [['version', VERSION] as const, ...changed.map((key) => [key, settings[key]] as const)];
    const text = values.reduce((now, [key, value]) => withValue(now, key, value), old?.text ?? '{}\n');

    const losing = old?.problems.some(({ path }) => path.length > 1 && changed.some((key) => key === path[0])) ?? false;
    const copy = losing ? `${this.path}.before-${new Date().toISOString().replace(/[:.]/g, '-')}` : null;
    if (copy) copyFileSync(this.path, copy, constants.COPYFILE_EXCL);
    // The file may be a link into the user's dotfiles.
    writePrivateFile(existsSync(this.path) ? realpathSync(this.path) : this.path, text);
    this.refresh();
    this.standIn(settings);
    return copy;
  }

  /** Takes these values for the file's own, so that the ones that it really has are not written over. */
  standIn(values: Partial<Settings>): void {
    if (this.#reading.state === 'read')
      this.#reading = { ...this.#reading, settings: { ...this.#reading.settings, ...values } };
  }

  #read(): Reading {
    try {
      if (statSync(this.path).size > LARGEST_FILE) throw new Error(`It is larger than ${LARGEST_FILE / 1e6} MB.`);
      const text = upgraded(decodeTextFile(readFileSync(this.path)));
      return { state: 'read', text, ...salvage(parseSettings(text)) };
    } catch (error) {
      return { state: 'unreadable', why: messageOf(error) };
    }
  }
}
