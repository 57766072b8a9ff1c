import spawn from 'cross-spawn';
import { hasDisplay } from './electron';

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** Asks `BROWSER`, or else the system, to open the page. The caller also prints its URL, so a failure is silent. */
export function openBrowser(url: string): void {
  const chosen = process.env.BROWSER;
  if (chosen === 'none' || (!chosen && !hasDisplay())) return;
  const [command = 'xdg-open', ...args] = chosen ? [chosen] : (OPENERS[process.platform] ?? []);
  spawn(command, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
