// The least that a proxy in Node can cost: bytes pass between two sockets unread.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const { hostname: host, port } = new URL(process.argv[2]);
const server = createServer({ noDelay: true }, (client) => {
  pipeline(client, connect({ host, port, noDelay: true }), client, () => {});
});
await once(server.listen(0, '127.0.0.1'), 'listening');
console.log(JSON.stringify({ url: `http://127.0.0.1:${server.address().port}` }));
