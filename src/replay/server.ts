import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import type { Capture } from '../model/capture';
import { UserError } from '../model/errors';
import { serveRequest } from './http';
import type { Miss } from './matcher';
import { type ReplayOptions, Script } from './script';
import { serveUpgrade } from './socket';

export interface ReplayServer {
  /** Its origin, with no path: `http://127.0.0.1:port`. */
  url: string;
  /** The requests so far that matched nothing. */
  misses: Miss[];
  close(): Promise<void>;
}

/** Serves captures as a model server, on loopback. */
export async function serveCaptures(captures: Capture[], options: ReplayOptions = {}): Promise<ReplayServer> {
  const script = new Script(captures, options);
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (incoming, outgoing) => {
    serveRequest(script, incoming, outgoing).catch(() => outgoing.destroy());
  });
  server.on('upgrade', (handshake, stream, head) => serveUpgrade(script, handshake, stream, head));
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE'
      ? new UserError(`Port ${options.port} is in use. Choose another, or 0 for a free one.`)
      : error;
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    misses: script.misses,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
