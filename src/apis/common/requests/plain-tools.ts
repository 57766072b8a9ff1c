import { createHash } from 'node:crypto';
import { asObject, asString, type Json, type JsonObject } from '../../../model/json';
import type { Prompt, ToolSpec } from '../../../model/prompt';

export const NAME_LIMIT = 64;
const HASH_LENGTH = 8;

/** The start of a name and a hash of `identity`, within the limit. */
function withHash(name: string, identity: string, limit: number): string {
  const hash = createHash('sha256').update(identity).digest('hex').slice(0, HASH_LENGTH);
  return `${name.slice(0, limit - HASH_LENGTH - 1)}_${hash}`;
}

export const shortName = (name: string, limit: number): string =>
  name.length > limit ? withHash(name, name, limit) : name;

/** Every provider takes such a name, and some take no other. */
export const isPlainName = (name: string): boolean => /^[A-Za-z_][\w-]*$/.test(name);

export function plainName(name: string, limit: number): string {
  if (isPlainName(name) || !name) return shortName(name, limit);
  return withHash(name.replace(/[^\w-]/g, '_').replace(/^(?=[\d-])/, '_'), name, limit);
}

/** Codex's prompts name the tools of this namespace without it. */
const DEFAULT_NAMESPACE = 'functions';

export type NamedTool = Pick<ToolSpec, 'name' | 'namespace' | 'description' | 'namespaceDescription'>;

/** One name for each tool, in a namespace or not, and the way back. Names may contain `__`, so it takes a table. */
export class FlatNames<Tool extends NamedTool> {
  /** Of two declarations of one tool, the later counts. */
  readonly tools = new Map<string, Tool>();
  private readonly flat = new Map<string, string>();
  private readonly described = new Set<string>();

  constructor(tools: Tool[]) {
    const plain = new Set(tools.filter(({ namespace }) => !namespace).map(({ name }) => name));
    for (const tool of tools) {
      const key = JSON.stringify({ namespace: tool.namespace, name: tool.name });
      const wanted = this.of(tool);
      const isTaken = tool.namespace && !this.flat.has(key) && (plain.has(wanted) || this.tools.has(wanted));
      const name = isTaken ? withHash(wanted, key, NAME_LIMIT) : wanted;
      this.flat.set(key, name);
      this.tools.set(name, tool);
    }
  }

  of({ namespace, name }: NamedTool): string {
    if (!namespace) return name;
    const joined = namespace === DEFAULT_NAMESPACE ? name : shortName(`${namespace}__${name}`, NAME_LIMIT);
    return this.flat.get(JSON.stringify({ namespace, name })) ?? joined;
  }

  /** A namespace's own description has no other place to go, so the first of its tools that is asked for has it. */
  describe({ namespace, namespaceDescription, description }: Tool): string | undefined {
    if (!namespace || !namespaceDescription || namespace === DEFAULT_NAMESPACE || this.described.has(namespace)) {
      return description;
    }
    this.described.add(namespace);
    return [description, `About the ${namespace} tools: ${namespaceDescription}`].filter(Boolean).join('\n\n');
  }
}

/** The arguments of the function that stands for a freeform tool. */
export const FREEFORM_SCHEMA: JsonObject = {
  type: 'object',
  properties: { input: { type: 'string', description: 'The whole raw text that the tool takes.' } },
  required: ['input'],
  additionalProperties: false,
};

/** A function cannot enforce a grammar, but the model can read one. */
export function describeFreeform(description: Json | undefined, format: Json | undefined): string {
  const { syntax, definition } = asObject(asObject(format).grammar ?? format);
  const grammar = asString(definition) && `The input must follow this ${syntax} grammar:\n${definition}`;
  return [description, 'Pass the raw text as the string "input".', grammar].filter(Boolean).join('\n\n');
}

export const wrapInput = (input: Json | undefined): string => JSON.stringify({ input: input ?? '' });

/** For servers that can be made to call one tool, but not be kept to several: those alone are declared. */
export function withAllowedTools(prompt: Prompt): Prompt {
  const { mode = 'auto', names } = prompt.generation.toolChoice ?? {};
  if (!names || (mode === 'required' && names.length === 1)) return prompt;
  const tools = prompt.tools.filter(({ name }) => names.includes(name));
  return { ...prompt, tools, generation: { ...prompt.generation, toolChoice: { mode } } };
}
