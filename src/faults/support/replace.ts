import type { Message, Part, Prompt, ToolSpec } from '../../model/prompt';
import type { Breach, Replacement } from '../rule';

/** A breach at a message, a part or a tool, which is mended by what follows it. With nothing there, it goes. */
export function replacing(what: string, ...replacement: Replacement): Breach {
  return { path: replacement[0].path, what, replacements: [replacement] };
}

/** Makes the breaches' replacements. Of two for one node, the later counts. A message left with no part goes too. */
export function withReplacements(prompt: Prompt, breaches: readonly Pick<Breach, 'replacements'>[]): Prompt {
  const all = breaches.flatMap(({ replacements = [] }) => replacements);
  const becomes = new Map<object, object[]>(all.map(([node, ...others]) => [node, others]));
  const replaced = <Node extends Message | Part | ToolSpec>(nodes: Node[]): Node[] =>
    nodes.some((node) => becomes.has(node)) ? (nodes.flatMap((node) => becomes.get(node) ?? node) as Node[]) : nodes;
  const messages = prompt.messages.flatMap((message): Message[] => {
    const parts = replaced(message.parts);
    if (becomes.has(message) || parts === message.parts) return replaced<Message>([message]);
    return parts.length ? [{ ...message, parts }] : [];
  });
  return { ...prompt, system: replaced(prompt.system), tools: replaced(prompt.tools), messages };
}

/** The prompt with each message that was found replaced by any number of others. Of two findings, the later counts. */
export function replaceMessages<Found extends { message: Message }>(
  prompt: Prompt,
  found: readonly Found[],
  becomes: (found: Found) => Message[],
): Prompt {
  const replacements = new Map(found.map((each) => [each.message, becomes(each)]));
  return { ...prompt, messages: prompt.messages.flatMap((message) => replacements.get(message) ?? message) };
}

/** The same for parts, those of the system field included. A message that is left with none goes too. */
export function replaceParts<Found extends { part: Part }>(
  prompt: Prompt,
  found: readonly Found[],
  becomes: (found: Found) => Part[],
): Prompt {
  const replacements = new Map(found.map((each) => [each.part, becomes(each)]));
  const replaced = (parts: Part[]): Part[] =>
    parts.some((part) => replacements.has(part)) ? parts.flatMap((part) => replacements.get(part) ?? part) : parts;
  const messages = prompt.messages.flatMap((message) => {
    const parts = replaced(message.parts);
    if (parts === message.parts) return message;
    return parts.length ? { ...message, parts } : [];
  });
  return { ...prompt, system: replaced(prompt.system), messages };
}

export const dropParts = (prompt: Prompt, found: readonly { part: Part }[]): Prompt =>
  replaceParts(prompt, found, () => []);
