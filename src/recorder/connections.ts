import type { ConnectionEvent } from '../model/copy-feed';
import { Recent } from '../model/recent';
import type { ConnectionRow } from '../service/engine';

const MAX_ROWS = 200;

/** Connections that gave no exchange, counted by host. Only the most recent hosts are kept, and only in memory. */
export class ConnectionLog {
  readonly #rows = new Recent<string, ConnectionRow>(MAX_ROWS);

  add(event: ConnectionEvent): void {
    const key = `${event.kind} ${event.session} ${event.host}`;
    const count = (this.#rows.get(key)?.count ?? 0) + 1;
    this.#rows.set(key, { ...event, count });
  }

  list(session?: number): ConnectionRow[] {
    return this.#rows
      .values()
      .reverse()
      .filter((row) => session === undefined || row.session === session);
  }
}
