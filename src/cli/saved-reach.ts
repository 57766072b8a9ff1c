import { join } from 'node:path';
import { SettingsFile } from '../app/settings/file';
import type { Reach } from '../probe/http-sender';

/** The CA and the proxy that the user has saved, for a command that asks a server before any engine does. */
export function savedReach(dataDir: string): Reach {
  const file = new SettingsFile(join(dataDir, 'settings.json'));
  file.refresh();
  if (file.reading.state !== 'read') return {};
  const { upstreamCa, upstreamProxy } = file.reading.settings;
  return { upstreamCa, upstreamProxy: upstreamProxy ?? undefined };
}
