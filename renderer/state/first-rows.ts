import { reloadList, useList } from './list';

const PATIENCE_MS = 150;

/** Resolves once the list has its rows, or has kept the window blank for long enough. Importing this asks for them. */
export const firstRows = new Promise<void>((resolve) => {
  useList.subscribe(({ loaded }) => loaded && resolve());
  setTimeout(resolve, PATIENCE_MS);
  void reloadList();
});
