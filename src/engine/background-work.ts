// Makes V8's background compilers and collectors give way to forwarding. In Electron the threads and flags are Chromium's.
import { readdirSync } from 'node:fs';
import { constants, setPriority } from 'node:os';
import { setFlagsFromString } from 'node:v8';

/**
 * Call it before any worker starts. Most of the helpers' work is for the recorder. They are not put last, because a full
 * collection in the proxy waits for them, on a busy machine too. Only Linux gives each thread its own priority.
 */
export function lowerHelperThreads(): void {
  if (process.versions.electron || process.platform !== 'linux') return;
  // Or the proxy would wait, in each small collection, for helpers that everything else goes before.
  setFlagsFromString('--no-parallel-scavenge');
  try {
    const helpers = readdirSync('/proc/self/task').filter((thread) => Number(thread) !== process.pid);
    for (const thread of helpers) setPriority(Number(thread), constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // A sandbox may forbid it, and forwarding works without it.
  }
}

/**
 * Call it once the workers have started. With any of these flags V8 refuses the compiled code that Node ships for its
 * own modules, which costs each worker 60 ms.
 */
export function lessenBackgroundWork(): void {
  if (process.versions.electron) return;
  // undici's parser is WebAssembly. Optimizing it takes 30 MB and most of a core during the first streams, for no gain.
  setFlagsFromString('--liftoff-only');
  // Dead buffers count as growth, so with V8's own factor every third large request would cause a full collection.
  // More than this raises the peak, and saves little.
  setFlagsFromString('--heap-growing-percent=70');
  // Compiling is the largest cost of the first streams. This takes a third off it, and the code runs as fast.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');
}
