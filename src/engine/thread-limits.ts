import type { ResourceLimits } from 'node:worker_threads';

/**
 * A dead buffer is freed only by a collection, and both threads go through far more buffers than objects. With V8's
 * usual 48 MB for young objects, collections are so rare that the process grows by tens of megabytes.
 */
export const THREAD_LIMITS: ResourceLimits = { maxYoungGenerationSizeMb: 6 };
