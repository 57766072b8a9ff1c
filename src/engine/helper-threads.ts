import { readdirSync } from 'node:fs';
import { constants, setPriority } from 'node:os';

/**
 * Makes V8's background compilers and collectors give way to forwarding. Most of their work is for the recorder. Call
 * it before any worker starts. Only Linux gives each thread its own priority, and Electron's threads are Chromium's.
 */
export function lowerHelperThreads(): void {
  if (process.platform !== 'linux' || process.versions.electron) return;
  try {
    const helpers = readdirSync('/proc/self/task').filter((thread) => Number(thread) !== process.pid);
    for (const thread of helpers) setPriority(Number(thread), constants.priority.PRIORITY_LOW);
  } catch {
    // A sandbox may forbid it, and forwarding works without it.
  }
}
