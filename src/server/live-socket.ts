import type { WebSocket } from 'ws';
import { asNumber, asObject, parseJson } from '../model/json';
import type { LiveFeed } from '../recorder/live-feed';

const BEHIND_BYTES = 1024 * 1024;

export type Feed = Pick<LiveFeed, 'subscribe'>;

export function serveLive(socket: WebSocket, feed: Feed): void {
  const subscription = feed.subscribe({
    send: (batch) => socket.send(JSON.stringify(batch)),
    isBehind: () => socket.bufferedAmount > BEHIND_BYTES,
  });
  socket.on('message', (data) => subscription.watch(asNumber(asObject(parseJson(String(data))).watch) ?? null));
  socket.on('error', () => socket.terminate());
  socket.on('close', subscription.close);
}
