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
