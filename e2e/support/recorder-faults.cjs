// Preloaded into the engine. Its threads act on the word in the file that RECORDER_FAULT names.
const { existsSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { workerData } = require('node:worker_threads');

const path = process.env.RECORDER_FAULT;

function obey() {
  const fault = existsSync(path) && readFileSync(path, 'utf8');
  if (fault === 'crash') {
    rmSync(path);
    throw new Error('a planted crash');
  }
  if (fault !== 'stall') return;
  writeFileSync(path, 'stalled');
  while (existsSync(path)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
}

function obeyInProxy() {
  if (!existsSync(path) || readFileSync(path, 'utf8') !== 'end the proxy') return;
  rmSync(path);
  process.exit(1);
}

if (workerData?.supervisor) {
  setInterval(obey, 20).unref();
  // A thread that is terminated runs no such listener.
  process.on('exit', () => writeFileSync(`${path}.exited`, ''));
} else if (workerData?.dataDir) setInterval(obeyInProxy, 20).unref();
