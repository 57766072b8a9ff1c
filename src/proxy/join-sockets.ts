import type { Socket } from 'node:net';

/** Joins two sockets unread. Each end's bytes are delivered before the other is closed. */
export function joinSockets(client: Socket, server: Socket): void {
  const join = (from: Socket, to: Socket): void => {
    from.on('error', () => to.destroy());
    if (from.destroyed) to.destroy();
    else from.once('close', () => to.destroySoon()).pipe(to);
  };
  join(client, server);
  join(server, client);
}
