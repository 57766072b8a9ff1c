import { reloadList } from './list';

const PATIENCE_MS = 150;

/** Resolves once the list has its rows, or has kept the window blank for long enough. Importing this asks for them. */
export const firstRows = Promise.race([reloadList(), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
