import { onDemand } from './on-demand';

/** Fills its column. JSON is indented first, and what did not change is left out. */
export const DiffView = onDemand(async () => (await import('./diff-editor')).DiffEditor);
