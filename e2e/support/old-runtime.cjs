// Loaded by a test Electron that is older than the product supports.

// Playwright reaches the main process with this.
process.getBuiltinModule ??= (name) => require(name);

// Before Node 18.17, closing an HTTP server gave nothing back.
const { prototype } = require('node:http').Server;
const { close } = prototype;
prototype.close = function (...args) {
  close.apply(this, args);
  return this;
};
