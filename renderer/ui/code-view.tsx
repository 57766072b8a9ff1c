import { onDemand } from './on-demand';

/** Fills its column, and draws only the text in view. */
export const CodeView = onDemand(async () => (await import('./code-editor')).CodeEditor);
