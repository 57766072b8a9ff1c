import type { ResourceLimits } from 'node:worker_threads';

/** Both make V8 collect sooner, which lowers the peak of memory in a long conversation. */
export const THREAD_LIMITS: ResourceLimits = {
  // A dead buffer is freed only by a collection, and both threads go through far more buffers than objects.
  maxYoungGenerationSizeMb: 6,
  // With a limit of 2 GiB or more, V8 lets the heap grow fourfold between collections, and otherwise twofold.
  maxOldGenerationSizeMb: 2000,
};
