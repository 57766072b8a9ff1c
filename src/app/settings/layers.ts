// What is saved, and above it what holds for one process only.
import { isDeepStrictEqual } from 'node:util';
import { mergeChoices } from '../../faults/rules';
import { UserError } from '../../model/errors';
import type { RuleSetting, ServerChoices } from '../../model/server';
import { DEFAULT_SETTINGS, type Settings } from '../../model/settings';
import { ownChoices, ownRule, withChoices } from '../../servers/edits';

const LISTS = ['profiles', 'learned', 'rules', 'formRules', 'ruleModules', 'intercept', 'routes'] as const;
const SINGLES = ['upstream', 'upstreamProxy', 'upstreamCa'] as const;

type List = (typeof LISTS)[number];
type Item = Settings[List | 'servers' | 'breakpoints'][number];

/** What the command line asked for, and addresses with credentials. They hold for one process and are never saved. */
export type Overrides = Partial<Pick<Settings, List | 'servers' | (typeof SINGLES)[number]>> & {
  /** Only until the saved settings have been read, and the upstream is known. */
  forUpstream?: ServerChoices;
};

export interface Layers {
  saved: Settings;
  overrides: Overrides;
}

/** An override hides a saved item of the same name. */
function nameOf(item: Item): string {
  if (typeof item === 'string') return item;
  if ('name' in item) return item.name;
  if ('id' in item) return item.id;
  if ('rule' in item) return `${item.rule} ${item.upstream}`;
  return `${'profile' in item ? item.profile : ''} ${item.upstream}`;
}

const byName = (items: Item[] = []): Map<string, Item> => new Map(items.map((item) => [nameOf(item), item]));

function notNamedIn(items: Item[]): (item: Item) => boolean {
  const names = byName(items);
  return (item) => !names.has(nameOf(item));
}

/** A rule with no options and one with empty options are the same. */
const plain = (item?: Item): unknown =>
  typeof item === 'object' ? { ...item, options: ('options' in item && item.options) || {} } : item;

const same = (a?: Item, b?: Item): boolean => isDeepStrictEqual(plain(a), plain(b));

/** The options of a rule that is on already add to those that it has. */
function aboveSaved(setting: RuleSetting, saved: Settings): RuleSetting {
  const own = ownRule(saved, setting.rule, setting.upstream);
  return own?.options && own.enabled !== false ? { ...setting, ...mergeChoices([own, setting])[0] } : setting;
}

export function effective({ saved, overrides: given }: Layers): Settings {
  const overrides = { ...given, rules: given.rules?.map((setting) => aboveSaved(setting, saved)) };
  let settings = { ...saved };
  for (const { upstream, ...choices } of overrides.servers ?? []) settings = withChoices(settings, upstream, choices);
  for (const key of SINGLES) settings[key] = overrides[key] ?? saved[key];
  for (const key of LISTS) {
    const added: Item[] = overrides[key] ?? [];
    Object.assign(settings, { [key]: [...saved[key].filter(notNamedIn(added)), ...added] });
  }
  return settings;
}

/** The overrides on which two settings agree. */
function untouched(overrides: Overrides, a: Settings, b: Settings): Overrides {
  const kept: Overrides = {};
  for (const key of SINGLES) if (a[key] === b[key]) kept[key] = overrides[key];
  for (const key of LISTS) {
    const [inA, inB] = [byName(a[key]), byName(b[key])];
    const added: Item[] = overrides[key] ?? [];
    Object.assign(kept, { [key]: added.filter((item) => same(inA.get(nameOf(item)), inB.get(nameOf(item)))) });
  }
  kept.servers = overrides.servers?.map(({ upstream, ...choices }) => {
    const agree = (key: keyof ServerChoices): boolean =>
      isDeepStrictEqual(ownChoices(a, upstream)[key], ownChoices(b, upstream)[key]);
    return {
      upstream,
      ...Object.fromEntries(Object.entries(choices).filter(([key]) => agree(key as keyof ServerChoices))),
    };
  });
  return kept;
}

/**
 * The layers that give `wanted`. An override that it leaves as it was stays one, and is not saved. One that it changes
 * or removes stops being an override, and so does one that is `named`: the user has asked for that very value.
 */
export function patched(layers: Layers, wanted: Settings, named: Overrides = {}): Layers {
  const unchanged = untouched(layers.overrides, effective(layers), wanted);
  const overrides = untouched(unchanged, DEFAULT_SETTINGS, { ...DEFAULT_SETTINGS, ...named });
  let saved = { ...wanted };
  for (const key of SINGLES) if (overrides[key]) saved[key] = layers.saved[key];
  for (const key of LISTS) {
    const isFree = notNamedIn(overrides[key] ?? []);
    const hidden = layers.saved[key].filter((item) => !isFree(item));
    Object.assign(saved, { [key]: [...wanted[key].filter(isFree), ...hidden] });
  }
  for (const { upstream, ...choices } of overrides.servers ?? []) {
    const hidden = ownChoices(layers.saved, upstream);
    const restored = Object.keys(choices).map((key) => [key, hidden[key as keyof ServerChoices] ?? null]);
    saved = withChoices(saved, upstream, Object.fromEntries(restored));
  }
  return { saved, overrides };
}

/** A value that was edited in the file counts from then on, also where an override hid it. */
export const editedByHand = (layers: Layers, saved: Settings): Layers => ({
  saved,
  overrides: untouched(layers.overrides, layers.saved, saved),
});

function revertedPart<Part extends object>(now: Part, after: Part, before: Part): Part {
  const conflict = (): never => {
    throw new UserError('That setting has been changed again since, so this change cannot be undone.');
  };
  const revert = (key: keyof Part): unknown => {
    const [is, was, wasBefore] = [now[key], after[key], before[key]];
    if (isDeepStrictEqual(was, wasBefore)) return is;
    if (isDeepStrictEqual(is, was)) return wasBefore;
    if (!Array.isArray(is)) return conflict();
    const [items, made, old] = [byName(is), byName(was as Item[]), byName(wasBefore as Item[])];
    for (const name of new Set([...made.keys(), ...old.keys()])) {
      const item = old.get(name);
      if (same(made.get(name), item)) continue;
      if (!same(items.get(name), made.get(name))) conflict();
      if (item) items.set(name, item);
      else items.delete(name);
    }
    return [...items.values()];
  };
  const keys = Object.keys({ ...now, ...before }) as (keyof Part)[];
  return Object.fromEntries(keys.map((key) => [key, revert(key)])) as Part;
}

/** `now` without the change that led from `before` to `after`. */
export const reverted = (now: Layers, after: Layers, before: Layers): Layers => ({
  saved: revertedPart(now.saved, after.saved, before.saved),
  overrides: revertedPart(now.overrides, after.overrides, before.overrides),
});
