// The least that a proxy on Midstream's two HTTP libraries can do: it forwards, and keeps nothing.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Agent } from 'undici';

const [origin] = process.argv.slice(2);
const agent = new Agent();

const server = createServer({ keepAliveTimeout: 0, highWaterMark: 256 * 1024 }, (request, response) => {
  const { method, url: path, headers } = request;
  agent.dispatch(
    { origin, method, path, headers, body: request },
    {
      onRequestStart() {},
      onResponseStart: (_, status, replyHeaders) => response.writeHead(status, replyHeaders),
      onResponseData: (_, chunk) => response.write(chunk),
      onResponseEnd: () => response.end(),
      onResponseError: () => response.destroy(),
    },
  );
});
await once(server.listen(0, '127.0.0.1'), 'listening');
console.log(JSON.stringify({ url: `http://127.0.0.1:${server.address().port}` }));
