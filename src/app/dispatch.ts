import { messageOf, UserError } from '../model/errors';
import type { Call, Service } from '../service/service';
import { faultOf } from '../store/database';
import type { Core } from './core';

type Part = Partial<Service>;

/** A proxy thread that is stuck in a user's rule must not take the page with it. */
const FLUSH_PATIENCE_MS = 10_000;

const STORE_FAULTS = {
  busy: 'Another program is using the store',
  damaged: 'The store is damaged',
  full: 'The disk is full',
};

/** Waits for everything that the proxy has already forwarded. */
export async function catchUp({ options, intake }: Core): Promise<void> {
  const flushed = options.proxy?.control.flush() ?? Promise.resolve();
  await new Promise<void>((resolve) => {
    const timer = setTimeout(resolve, FLUSH_PATIENCE_MS);
    void flushed.then(resolve, () => resolve()).finally(() => clearTimeout(timer));
  });
  intake.describe();
}

/** An answer never rests on settings that the file no longer has. Most calls find it unchanged, and wait for nothing. */
const takeEdits = ({ settings }: Core): Promise<void> | undefined =>
  settings.wasEdited ? settings.reread() : undefined;

export function dispatcher(core: Core, loaders: (() => Promise<Part>)[]): Call {
  const parts: Promise<Part>[] = [];
  async function find(method: string): Promise<(argument: unknown, signal?: AbortSignal) => Promise<unknown>> {
    for (const [index, load] of loaders.entries()) {
      parts[index] ??= load();
      const part = await parts[index];
      if (Object.hasOwn(part, method)) return Reflect.get(part, method).bind(part);
    }
    throw new UserError(`Midstream has no method ${JSON.stringify(method)}.`);
  }
  return async (method, argument, signal) => {
    const [run] = await Promise.all([find(method), catchUp(core), takeEdits(core)]);
    await core.archive.serverModels.settled();
    try {
      return await run(argument ?? {}, signal);
    } catch (error) {
      // It may quote a server that repeats a key.
      if (error instanceof UserError) error.message = core.masker.text(error.message);
      const fault = faultOf(error);
      throw fault ? new UserError(`${STORE_FAULTS[fault]} (${messageOf(error)}).`) : error;
    }
  };
}
