import { WebSocket } from 'ws';

/** How much may wait to be sent to one end before the other end is paused. */
export const BACKLOG_BYTES = 1024 * 1024;
const NO_STATUS = 1005;
export const ABNORMAL_CLOSURE = 1006;

/** One end of a relayed WebSocket. */
export class Peer {
  /** Why the connection broke, if the library said. */
  error: Error | null = null;

  constructor(
    readonly socket: WebSocket,
    private readonly other: WebSocket,
    private readonly compress: boolean,
  ) {
    socket.on('error', (error) => {
      this.error = error;
    });
    socket.on('ping', (data) => other.readyState === WebSocket.OPEN && other.ping(data));
    socket.on('pong', (data) => other.readyState === WebSocket.OPEN && other.pong(data));
  }

  send(bytes: Uint8Array, binary: boolean): void {
    const { socket, other } = this;
    socket.send(bytes, { binary, compress: this.compress }, this.sent);
    if (socket.bufferedAmount > BACKLOG_BYTES && socket.readyState === WebSocket.OPEN) other.pause();
  }

  /** Closes this end the way that the other end was closed, after whatever is still to be sent. */
  closeLike(code: number, reason: Buffer): void {
    const { socket } = this;
    socket.resume();
    if (code === NO_STATUS) socket.close();
    else if (code !== ABNORMAL_CLOSURE) socket.close(code, reason);
    else if (socket.bufferedAmount === 0) socket.terminate();
    else this.whenSent = () => socket.terminate();
  }

  private whenSent = (): void => {};

  private readonly sent = (): void => {
    const waiting = this.socket.bufferedAmount;
    if (waiting <= BACKLOG_BYTES && this.other.isPaused) this.other.resume();
    if (waiting === 0) this.whenSent();
  };
}
