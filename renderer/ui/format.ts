const trimmed = (value: number): string => String(Number(value.toPrecision(3)));

export function formatDuration(ms: number): string {
  if (ms < 10) return `${Number(ms.toFixed(1))} ms`;
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${trimmed(ms / 1000)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB'];
  let value = bytes;
  for (; value >= 999.5 && units.length > 1; value /= 1000) units.shift();
  return `${trimmed(value)} ${units[0]}`;
}

/** The first formatter takes a browser 30 ms to make, and the list needs none. */
function whenNeeded<Made>(make: () => Made): () => Made {
  let made: Made | undefined;
  return () => (made ??= make());
}

const whole = whenNeeded(() => new Intl.NumberFormat('en'));
const compact = whenNeeded(() => new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 }));
const calendar = whenNeeded(
  () => new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' }),
);

export const formatCount = (count: number): string => whole().format(count);
/** `12.3K` */
export const formatCompact = (count: number): string => compact().format(count);
export const formatPercent = (share: number): string => `${Math.round(share * 100)}%`;
/** `14:05:09` */
export const formatClock = (epochMs: number): string => new Date(epochMs).toTimeString().slice(0, 8);
export const formatDate = (epochMs: number): string => calendar().format(epochMs);
export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

export function formatCost(dollars: number): string {
  if (dollars > 0 && dollars < 0.0001) return '<$0.0001';
  return `$${dollars.toFixed(dollars < 1 ? 4 : 2)}`;
}

/** A URL's path and query, or the text itself when it is no URL. */
export function pathOf(url: string): string {
  return url.replace(/^[a-z]+:\/\/[^/]*/i, '') || '/';
}
