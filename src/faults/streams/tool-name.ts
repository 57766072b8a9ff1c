import { filled } from '../../apis/common/content';
import { fixesForToolKinds } from '../../apis/responses/faults/tool-kinds';
import type { JsonObject } from '../../model/json';
import type { Report } from '../check';
import { defineReplyCheck, defineReplyRule, faultOf, tried, whole } from '../define/reply-check';
import { callChunk, chatTool, finishedCall } from '../examples/replies';
import type { ExampleReply } from '../rule';
import { atBlock, quoted } from '../support/answer';
import { MODELS_DOING } from './model-failed';
import { finishedCalls, isClients } from './support/argument-text';
import { callsIn, schemasOf } from './support/call-markup';
import { declaredNames, declaredTools } from './support/declared-tools';
import { mendBlocks } from './support/mend-blocks';

const loosely = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, '');

/** Models leave out the name of a tool's MCP server, and gateways that disguise tools put a word of their own first. */
const isSpeltAs = (declared: string, name: string): boolean =>
  loosely(declared) === loosely(name.replace(/^(proxy|mcp)_(?!_)/, '')) ||
  loosely(declared) === loosely(name) ||
  declared.endsWith(`__${name}`);

/** The one declared tool that a name means, once a template's markup, a prefix, repeats and its spelling are set aside. */
function meantBy(name: string, declared: string[]): string {
  if (declared.includes(name)) return name;
  const bare = (name.split(/[<([{"]/)[0] ?? '').trim().replace(/^(functions?|tools?|default_api)[.:]|:\d+$/g, '');
  const once = declared.find((each) => each && bare && bare.replaceAll(each, '') === '');
  const [only, another] = declared.includes(bare) ? [bare] : declared.filter((each) => isSpeltAs(each, bare));
  return only && !another ? only : (once ?? name);
}

const request = { tools: [chatTool('read_file')] };
const calling = (name: string): JsonObject[] => [callChunk(0, 'a', name, '{}')];
const responding = (name: string): ExampleReply => whole({ status: 'completed', output: [finishedCall(name, '{}')] });
const tool = { type: 'function', name: 'read_file' };
const flat = { api: 'responses' as const, request: { tools: [tool] } };

export const cleanToolNames = defineReplyRule({
  id: 'clean-tool-names',
  title: 'Cut markup from tool names',
  description:
    'Gives a call such as read<|channel|>commentary, functions.read or Read the name of the one declared tool that it ' +
    'can mean. Any other name stays.',
  group: 'Tools',
  reply: (reply) =>
    mendBlocks(reply, {
      see({ spots }) {
        for (const spot of spots) {
          const name = spot.role === 'name' && isClients(spot.block) && filled(spot.value);
          if (!name) continue;
          spot.becomes = meantBy(name, declaredNames(reply));
          // The arguments may have run into the name too.
          const empty = spots.find(
            ({ role, holder, value }) => role !== 'name' && holder === spot.holder && value === '{}',
          );
          if (empty && spot.becomes !== name)
            empty.becomes = callsIn(
              `<tool_call>${name}</tool_call>`,
              schemasOf(declaredTools(reply)),
            )?.calls[0]?.arguments;
        }
      },
    }),
});

const unknown = defineReplyCheck({
  id: 'tool-not-declared',
  title: 'A call of a tool that the request does not have',
  description: "The model made the name up or misspelt it, or the server's tool parser let markup run into it.",
  affects: 'The agent finds no such tool.',
  rule: cleanToolNames,
  run(subject) {
    const tools = subject.request.prompt?.tools ?? [];
    const declared = tools.map(({ name }) => name);
    // Other kinds of tool are called under other names, or bring more tools.
    const knowsAll = tools.length > 0 && tools.every(({ type, namespace }) => type === 'function' && !namespace);
    return finishedCalls(subject).flatMap((call): Report[] => {
      // gpt-oss markup has a finding of its own.
      if (!call.name || declared.includes(call.name) || call.name.includes('<|')) return [];
      const meant = meantBy(call.name, declared);
      if (meant === call.name && !knowsAll) return [];
      const cause = meant === call.name ? MODELS_DOING : `It must mean ${quoted(meant)}.`;
      const message = `The reply calls ${quoted(call.name)}, which is not one of the request's tools. ${cause}`;
      const fix = meant === call.name ? undefined : tried(subject, cleanToolNames).fix;
      return [{ severity: 'warning', message, place: atBlock(call), fix }];
    });
  },
  examples: [
    ["A template's token", 'warning', calling('read_file</arg_value>'), { request, becomes: calling('read_file') }],
    [
      'A prefix and another case',
      'warning',
      responding('functions.ReadFile'),
      { ...flat, says: 'must mean "read_file"', becomes: responding('read_file') },
    ],
    ['The attributes of its tag', 'warning', calling('read_file" string="true'), { request }],
    ['A name that a gateway joined to itself', 'warning', calling('read_fileread_file'), { request }],
    [
      'Arguments in the name',
      'warning',
      calling('read_file(path="a")'),
      { request, becomes: [callChunk(0, 'a', 'read_file', '{"path":"a"}')] },
    ],
    [
      "Without its server's name",
      'warning',
      calling('status'),
      { request: { tools: [chatTool('mcp__vcs__status')] }, becomes: calling('mcp__vcs__status') },
    ],
    [
      'A name that two servers have',
      'warning',
      calling('status'),
      { request: { tools: [chatTool('mcp__vcs__status'), chatTool('mcp__ci__status')] }, unrepairable: true },
    ],
    ['A made-up tool', 'warning', calling('browse'), { request, says: "the model's doing", unrepairable: true }],
    ['A declared tool', null, calling('read_file'), { request }],
  ],
});

const hosted = { ...flat, request: { tools: [tool, { type: 'web_search' }] } };

const nameless = defineReplyCheck({
  id: 'tool-call-without-name',
  title: 'A call with no name',
  description:
    'A call names no tool. Ollama does this when it is sent a tool that is not a function: it keeps it as a function ' +
    'with an empty name, which then matches every call.',
  affects: 'The agent cannot run the call, and may end its turn as if all were well.',
  run(subject) {
    const call = finishedCalls(subject).find(({ name }) => !name);
    if (!call) return [];
    const fix = fixesForToolKinds(subject);
    const cause =
      fix.length > 0 ? ' The request has tools other than functions, which this server may have misread.' : '';
    return [{ severity: 'error', message: `The reply has a call with no name.${cause}`, place: atBlock(call), fix }];
  },
  examples: [
    ['No cause in the request', 'error', responding(''), { ...flat, unrepairable: true }],
    ['Beside a hosted tool', 'error', responding(''), { ...hosted, says: 'other than functions' }],
  ],
});

export const toolName = faultOf(unknown, nameless);
