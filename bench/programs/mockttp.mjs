// mockttp as an inspector uses it: it forwards everything, and its subscribers keep each body.
import { createRequire } from 'node:module';
import { join } from 'node:path';

const [upstream, peers] = process.argv.slice(2);
const { getLocal } = createRequire(join(peers, 'package.json'))('mockttp');

const bodies = [];
const server = getLocal({ recordTraffic: false });
await server.start();
for (const leg of ['request', 'response']) await server.on(leg, ({ body }) => bodies.push(body.buffer));
await server.forAnyRequest().thenForwardTo(upstream);
console.log(JSON.stringify({ url: `http://127.0.0.1:${server.port}` }));
