// Preloaded into the engine. In the recorder thread it acts on the word in the file that RECORDER_FAULT names.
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

if (workerData?.supervisor) setInterval(obey, 20).unref();
