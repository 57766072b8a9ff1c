import { UserError } from '../../model/errors';
import { mapParts, type Prompt, type ToolSpec } from '../../model/prompt';
import { describeFreeform, FlatNames, FREEFORM_SCHEMA, wrapInput } from '../common/requests/plain-tools';
import type { Losses } from './losses';

/** A built-in tool that comes with a schema, as Codex's `tool_search` does, is one that the client runs. */
const isRunByClient = ({ type, schema }: ToolSpec): boolean =>
  type === 'function' || type === 'custom' || schema !== undefined;

/** Some servers insist on a schema. */
const NO_ARGUMENTS = { type: 'object', properties: {} };

/** Makes a plain function of every tool that the client runs. `declared` has the client's tool for each new name. */
export function asFunctions(prompt: Prompt, losses: Losses): { prompt: Prompt; declared: Map<string, ToolSpec> } {
  const names = new FlatNames(prompt.tools.filter(isRunByClient));
  const tools = [...names.tools].map(([name, tool]): ToolSpec => {
    const { path, schema, strict } = tool;
    const description = names.describe(tool);
    const plain = { type: 'function', name, description, schema: schema ?? NO_ARGUMENTS, path };
    if (tool.type !== 'custom') return { ...plain, strict };
    return { ...plain, description: describeFreeform(description, schema), schema: FREEFORM_SCHEMA };
  });

  const hosted = prompt.tools.filter((tool) => !isRunByClient(tool));
  for (const { path, name } of hosted) {
    losses.add(path, `The built-in tool ${name} is not one that another API has.`, true);
  }
  const { toolChoice, parallelCalls, ...generation } = prompt.generation;
  const chosen = toolChoice?.names?.flatMap((wanted) =>
    [...names.tools].filter(([, { name }]) => name === wanted).map(([flat]) => flat),
  );
  if (toolChoice?.mode === 'required' && prompt.tools.length > 0 && (chosen ?? tools).length === 0) {
    const wanted = toolChoice.names?.[0] ?? hosted[0]?.name;
    const why =
      hosted.length > 0
        ? `built-in tool ${wanted}, which this server's API does not have`
        : `tool ${wanted}, which it does not declare`;
    throw new UserError(`The request insists on the ${why}.`);
  }
  const choice = toolChoice && { ...toolChoice, names: chosen?.length ? chosen : undefined };

  const renamed = mapParts(prompt, (part) => {
    if (part.kind !== 'tool_call' || part.style === 'server' || !(part.style || part.namespace)) return part;
    const { style, namespace, ...call } = part;
    return { ...call, name: names.of(part), arguments: style ? wrapInput(part.arguments) : part.arguments };
  });
  // Servers refuse a choice among no tools.
  const settings = tools.length > 0 ? { ...generation, toolChoice: choice, parallelCalls } : generation;
  return { prompt: { ...renamed, tools, generation: settings }, declared: names.tools };
}
