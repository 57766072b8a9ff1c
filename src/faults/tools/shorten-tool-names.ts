import { z } from 'zod';
import { isPlainName, NAME_LIMIT, plainName, shortName } from '../../apis/common/requests/plain-tools';
import type { Content } from '../../model/block';
import { asObject, asString, isObject, type Json, type JsonPath } from '../../model/json';
import { allParts, mapParts, type Prompt } from '../../model/prompt';
import { defineConstraint, type Seen, unlessProviderTookIt } from '../define';
import type { Sketch } from '../examples/constraints';
import { mapPayloads } from '../streams/support/payloads';
import { quoted } from '../support/answer';
import { ASK, assistant, call, functionTool, result, tool } from '../support/sketch';

const options = z.object({
  limit: z.int().min(16).default(NAME_LIMIT).describe('The longest name that the server takes.'),
  plain: z
    .boolean()
    .default(false)
    .describe('Also rename a tool that begins with a digit, or has a dot, a space or the like.'),
  reserved: z.array(z.string()).default([]).describe('Also rename these, which the server keeps for its own tools.'),
});
type Options = z.infer<typeof options>;

function fitted(name: string, { limit, plain, reserved }: Options): string {
  if (reserved.includes(name)) return plainName(`${name} tool`, limit);
  return (plain ? plainName : shortName)(name, limit);
}

const toolsAndCalls = (prompt: Prompt): { name: string; path: JsonPath }[] => [
  ...prompt.tools,
  ...allParts(prompt).filter((part) => part.kind === 'tool_call'),
];

/** Each name that does not fit, with the first place that has it. */
function misfits(prompt: Prompt, chosen: Options): Map<string, JsonPath> {
  const found = new Map<string, JsonPath>();
  for (const { name, path } of toolsAndCalls(prompt)) {
    if (!found.has(name) && fitted(name, chosen) !== name) found.set(name, path);
  }
  return found;
}

/** A short name ends in a hash, so any `name` in a reply that is one means that tool, in any API. */
function withFullNames<Value extends Json | undefined>(value: Value, full: Map<string, string>): Value {
  if (Array.isArray(value)) return value.map((each) => withFullNames(each, full)) as Value;
  if (!isObject(value)) return value;
  const members = Object.entries(value).map(([key, member]) => [
    key,
    (key === 'name' && full.get(asString(member) ?? '')) || withFullNames(member, full),
  ]);
  return Object.fromEntries(members);
}

const LIMIT =
  /(?:max(?:imum)?[ _]length(?: of| is)?|at most|less than or equal to|longer than|exceeds?|\{[01],) ?(?<limit>\d{2,3})\b/i;
const PATTERN =
  /match(es)? (the )?(pattern|regular)|regular expression|invalid (function|tool) name|name.{0,120}(must (be a-z|start with)|is invalid)/i;

function optionsFor(seen: Seen): Partial<Options> | null {
  const limit = Number(LIMIT.exec(seen.said)?.groups?.limit);
  const plain = PATTERN.test(seen.said) && toolsAndCalls(seen.prompt).some(({ name }) => name && !isPlainName(name));
  return (
    unlessProviderTookIt(seen) && { ...(limit >= 16 && limit !== NAME_LIMIT && { limit }), ...(plain && { plain }) }
  );
}

const LONG = 'mcp__browser_automation_for_end_to_end_tests__list_network_requests_by_page';
const using = (name: string): Sketch => ({
  tools: [functionTool(name)],
  messages: [ASK, assistant(call('a', { name })), tool(result('a', { name }))],
});

export const shortenToolNames = defineConstraint({
  id: 'shorten-tool-names',
  title: 'Shorten long tool names',
  description:
    'Cuts a name that is over the limit and ends it with a hash, in the declarations, in tool_choice and in earlier ' +
    'calls. Calls in the reply get the full name back.',
  group: 'Tools',
  options,
  find: (prompt, context) =>
    [...misfits(prompt, context.options)].map(([name, path]) => {
      const { limit, reserved } = context.options;
      const flaw = reserved.includes(name) ? 'which this server refuses' : 'that is not plain letters, digits, _ and -';
      const fault = name.length > limit ? `of ${name.length} characters` : flaw;
      return { path, what: `has the tool name ${quoted(name, 200)}, ${fault}` };
    }),
  repair(prompt, _, context) {
    const fit = (name: string): string => fitted(name, context.options);
    const renamed = <Named extends { name?: string }>(node: Named): Named =>
      node.name && fit(node.name) !== node.name ? { ...node, name: fit(node.name) } : node;
    // Anthropic's tool search answers with references to tools.
    const referring = (piece: Content): Content => {
      const name = asString(asObject(piece.wire).tool_name);
      return name ? { ...piece, wire: { ...asObject(piece.wire), tool_name: fit(name) } } : piece;
    };
    const { toolChoice } = prompt.generation;
    return {
      ...mapParts(prompt, (part) => {
        if (part.kind === 'tool_result' && part.content)
          return { ...renamed(part), content: part.content.map(referring) };
        return part.kind === 'tool_call' || part.kind === 'tool_result' ? renamed(part) : part;
      }),
      tools: prompt.tools.map(renamed),
      generation: {
        ...prompt.generation,
        toolChoice: toolChoice && { ...toolChoice, names: toolChoice.names?.map(fit) },
      },
    };
  },
  reply({ prompt }, chosen) {
    const full = new Map([...misfits(prompt, chosen).keys()].map((name) => [fitted(name, chosen), name]));
    return full.size > 0 ? mapPayloads((payload) => withFullNames(payload, full)) : null;
  },
  finding: {
    id: 'tool-name-too-long',
    title: 'A tool name over the length limit, or with characters that are refused',
    description:
      'MCP clients put the name of the server before each tool, and many providers allow only 64 letters, digits, `_` and `-`.',
    affects: 'One such tool makes every request fail.',
    wording: new RegExp(`^(?=.*(name\\b|characters))(?=.*(${LIMIT.source}|${PATTERN.source}|too long))`, 'is'),
    unprompted: true,
    local: true,
    options: optionsFor,
  },
  examples: {
    'A long MCP name': {
      prompt: using(LONG),
      becomes: using(shortName(LONG, NAME_LIMIT)),
      refusal: "Invalid 'tools[0].function.name': string too long. Expected a string with maximum length 64.",
      says: '75 characters',
    },
    "Over the server's own limit": {
      options: { limit: 48 },
      prompt: using(LONG.slice(0, 50)),
      becomes: using(shortName(LONG.slice(0, 50), 48)),
      refusal: 'tools.0.custom.name: String should have at most 48 characters',
    },
    'A name with a slash': {
      options: { plain: true },
      prompt: using('git/log'),
      becomes: using(plainName('git/log', NAME_LIMIT)),
    },
    'Exactly 64 characters': { prompt: using(LONG.slice(0, 64)) },
  },
});
