import { activate } from '../../faults/rules';
import { messageOf, UserError } from '../../model/errors';
import type { ProxyControl } from '../../model/proxy-control';
import { findProfile } from '../../servers/profiles';
import { loadRules } from '../../user-rules';
import { watchModules } from '../../user-rules/watch';
import type { Core } from '../core';

/** Gives the proxy its first settings, and gives them again whenever their file or a rule module is saved. */
export async function configureProxy(
  { settings, notices, feed }: Core,
  control: ProxyControl,
  isRestart: boolean,
): Promise<void> {
  const refused = (error: unknown): void =>
    notices.raise('settings-refused', 'error', `A saved setting is not in use. ${messageOf(error)}`);

  // A mistyped --rule is an error, where a saved rule that no longer fits is only skipped.
  const { rules = [], profiles = [], ruleModules = [] } = settings.overrides;
  for (const { profile } of profiles) findProfile(profile);
  if (rules.length && !isRestart) {
    const book = await loadRules(settings.current);
    const failed = book.modules.find(({ path, error }) => error && ruleModules.includes(path));
    if (failed && rules.some(({ rule }) => !book.rules.some(({ id }) => id === rule)))
      throw new UserError(`${failed.path} did not load. ${failed.error}`);
    for (const choice of rules) activate([choice], book.rules);
  }
  await settings.start();
  watchModules(() => void settings.reread())([settings.path]);

  const watch = watchModules(() => void control.configure(settings.current).then(() => feed.stale('rules'), refused));
  settings.follow((now) => watch(now.ruleModules));
}
