const CHECK_EVERY_MS = 1000;

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Calls `listener` once a process has gone. One that cannot be seen from here, as in a container, is not watched. */
export function whenGone(pid: number, listener: () => void): void {
  if (!isAlive(pid)) return;
  const timer = setInterval(() => {
    if (isAlive(pid)) return;
    clearInterval(timer);
    listener();
  }, CHECK_EVERY_MS).unref();
}
