import { movedServer } from '../../model/server';
import { type Settings, upstreamOf } from '../../model/settings';
import { withChoices } from '../../servers/edits';

/**
 * A route's layers follow it to a new name and go when it goes. When it is pointed at another host, it forgets what
 * the old one taught and which key that took.
 */
export function followingRoutes(before: Settings, after: Settings): Settings {
  let settings = after;
  for (const { name, url } of before.routes) {
    const now = after.routes.find((route) => route.name === name);
    if (!now) {
      const renamed = after.routes.find(
        (route) => route.url === url && !before.routes.some((old) => old.name === route.name),
      );
      settings = movedServer(settings, name, renamed?.name ?? null);
    } else if (upstreamOf(now.url) !== upstreamOf(url)) {
      const learned = settings.learned.filter(({ upstream }) => upstream !== name);
      settings = withChoices({ ...settings, learned }, name, { keyVariable: null, keyHost: null });
    }
  }
  return settings;
}
