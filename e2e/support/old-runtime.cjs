// Loaded by a test Electron that is older than the product supports.

// Playwright reaches the main process with this.
process.getBuiltinModule ??= (name) => require(name);
