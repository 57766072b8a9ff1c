/** Work under way that can be stopped by its name, as well as by its caller's signal. */
export class StoppableWork<Name> {
  readonly #running = new Map<AbortController, Name>();

  async run<Result>(
    name: Name,
    signal: AbortSignal | undefined,
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    signal?.throwIfAborted();
    const stopping = new AbortController();
    signal?.addEventListener('abort', () => stopping.abort());
    this.#running.set(stopping, name);
    return work(stopping.signal).finally(() => this.#running.delete(stopping));
  }

  stop(name: Name): void {
    for (const [stopping, running] of this.#running) if (running === name) stopping.abort();
  }
}
