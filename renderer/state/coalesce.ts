/**
 * Makes a task safe to ask for at any rate. Calls made while it runs share one further run, `pause` milliseconds
 * later, so answers never arrive out of order and the last one is never stale.
 */
export function coalesce(task: () => Promise<void>, pause = 0): () => Promise<void> {
  let running: Promise<void> | null = null;
  let wanted = false;
  const drain = async (): Promise<void> => {
    try {
      while (wanted) {
        wanted = false;
        await task();
        if (wanted && pause) await new Promise((resolve) => setTimeout(resolve, pause));
      }
    } finally {
      running = null;
    }
  };
  return () => {
    wanted = true;
    running ??= drain();
    return running;
  };
}
