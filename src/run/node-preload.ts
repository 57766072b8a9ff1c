// Loaded into every Node process under `midstream run`, whose `fetch` would otherwise ignore the proxy variables.
import http from 'node:http';
import type { Dispatcher } from 'undici';

const { setGlobalProxyFromEnv } = http as { setGlobalProxyFromEnv?(): void };
const GLOBAL_DISPATCHER = Symbol.for('undici.globalDispatcher.1');

/** Most processes never fetch, so undici is loaded by the first request. */
function lazyDispatcher(): object {
  let agent: Dispatcher | undefined;
  const load = (): Dispatcher => {
    const { EnvHttpProxyAgent } = require('undici') as typeof import('undici');
    agent ??= new EnvHttpProxyAgent();
    return agent;
  };
  return new Proxy(
    {},
    {
      get(_target, name) {
        const member: unknown = Reflect.get(load(), name);
        return typeof member === 'function' ? member.bind(agent) : member;
      },
    },
  );
}

try {
  if (setGlobalProxyFromEnv) setGlobalProxyFromEnv();
  else if (!(GLOBAL_DISPATCHER in globalThis) && Number.parseInt(process.versions.node, 10) >= 20)
    Object.defineProperty(globalThis, GLOBAL_DISPATCHER, { value: lazyDispatcher(), writable: true });
} catch {
  // The agent may give a command proxy variables that Node refuses. That command must still start.
}
