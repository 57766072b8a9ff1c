// Preloaded into each thread of the engine, so that its peak of memory is near what it holds. Left to itself, V8 lets
// dead buffers pile up by an amount that depends on how busy the machine is.
const { getHeapStatistics, setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');

const MOST_GROWTH = 16 * 2 ** 20;

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');
let least = 0;

setInterval(() => {
  const held = getHeapStatistics().external_memory;
  least = Math.min(least, held);
  if (held - least < MOST_GROWTH) return;
  collect();
  least = held;
}, 2).unref();
