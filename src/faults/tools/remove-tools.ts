import type { Prompt, ToolSpec } from '../../model/prompt';
import type { Breach } from '../rule';
import { quoted } from '../support/answer';
import { replacing, withReplacements } from '../support/replace';

/** `kind` is what the finding calls it. */
export const removing = (kind: string, tool: ToolSpec): Breach => ({
  ...replacing(`is the ${kind} ${quoted(tool.name)}`, tool),
  loses: `The model can no longer use ${tool.name}.`,
});

/** Removes the tools from the choice too. What was allowed beside them stays all that is allowed. */
export function removeTools(prompt: Prompt, breaches: Breach[]): Prompt {
  const { tools } = withReplacements(prompt, breaches);
  const { toolChoice: choice, parallelCalls, ...others } = prompt.generation;
  // Servers refuse these settings without any tools.
  if (tools.length === 0) return { ...prompt, tools, generation: others };
  const left = new Set(tools.map(({ name }) => name));
  const gone = new Set(prompt.tools.flatMap(({ name }) => (left.has(name) ? [] : name)));
  const names = choice?.names?.filter((name) => !gone.has(name));
  const isEmptied = names?.length === 0;
  const narrowed = isEmptied && choice?.mode === 'auto' ? { mode: 'none' as const } : choice && { ...choice, names };
  const toolChoice = isEmptied && choice?.mode === 'required' ? undefined : narrowed;
  return { ...prompt, tools, generation: { ...prompt.generation, toolChoice } };
}
