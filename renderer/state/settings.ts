import type { Settings } from '../../src/model/settings';
import { refresh } from './engine';
import { service } from './service';

let lastChange: Promise<unknown> = Promise.resolve();

/** Each change is made from the settings that the one before it left, so two quick ones both count. */
export function changeSettings(change: (settings: Settings) => Partial<Settings>): Promise<void> {
  const done = lastChange.then(async () => {
    await service.updateSettings(change((await service.getState()).settings));
    await refresh.state();
  });
  lastChange = done.catch(() => undefined);
  return done;
}
