import { defineRequestRule } from '../../../faults/define';
import { CREATED, completed, finishedCall } from '../../../faults/examples/replies';
import { mapList, mapPayloads } from '../../../faults/streams/support/payloads';
import { atBlock, blocksOf, quoted } from '../../../faults/support/answer';
import { asArray, asObject, asString, type JsonObject } from '../../../model/json';
import { changes } from '../../../wire/changes';
import { FlatNames, type NamedTool } from '../../common/requests/plain-tools';
import { itemEvents } from '../item-stream';
import { mapItems } from './items';
import { fixesForToolKinds, reportToolKind } from './tool-kinds';
import { declaredTools, isCallItem, mapChosenTools, mapToolLists, membersOf } from './tools';

const named = (group: JsonObject, tool: JsonObject): NamedTool => ({
  name: asString(tool.name) ?? '',
  description: asString(tool.description),
  ...(group !== tool && { namespace: asString(group.name) ?? '', namespaceDescription: asString(group.description) }),
});

const flatNamesOf = (body: JsonObject): FlatNames<NamedTool> =>
  new FlatNames(declaredTools(body).flatMap((group) => membersOf(group).map((tool) => named(group, tool))));

const flatMembers = (group: JsonObject, names: FlatNames<NamedTool>): JsonObject[] =>
  membersOf(group).map((tool) => {
    const [member, { description }] = [named(group, tool), tool];
    return { ...tool, name: names.of(member), description: names.describe(member) ?? description };
  });

/** The tool that a bare name means, where only one has it and that is in a namespace which calls must name. */
function onlyMemberCalled(name: string, tools: NamedTool[]): NamedTool | undefined {
  const [only, another] = tools.filter((tool) => tool.name === name);
  return only?.namespace && only.namespace !== 'functions' && !another ? only : undefined;
}

const status = { type: 'function', name: 'status', parameters: { type: 'object' } };
const grouped = { tools: [{ type: 'namespace', name: 'mcp__vcs', tools: [status] }] };
const flattened = { tools: [{ ...status, name: 'mcp__vcs__status' }] };
const flatCall = finishedCall('mcp__vcs__status', '{}');
const groupedCall = { ...finishedCall('status', '{}'), namespace: 'mcp__vcs' };

const done = { status: 'completed', output: [] };

export const flattenNamespaceTools = defineRequestRule({
  id: 'flatten-namespace-tools',
  title: 'Flatten namespace tools',
  description:
    'Declares each tool of a namespace by itself, as namespace__name, renames earlier calls to match, and gives ' +
    "calls in the reply their namespace back. Tools of Codex's functions namespace keep their bare names.",
  group: 'Tools',
  apis: ['responses'],
  request({ body }) {
    const names = flatNamesOf(body);
    const flatten = (use: JsonObject): JsonObject => {
      const { namespace, name } = use;
      if (typeof namespace !== 'string' || typeof name !== 'string') return use;
      return { ...use, namespace: undefined, name: namespace ? names.of({ namespace, name }) : name };
    };
    const declared = mapToolLists(body, (owner) => {
      const tools = asArray(owner.tools).map(asObject);
      if (!tools.some((tool) => tool.type === 'namespace')) return owner;
      return {
        ...owner,
        tools: tools.flatMap((tool) => (tool.type === 'namespace' ? flatMembers(tool, names) : [tool])),
      };
    });
    const replayed = mapList(declared, 'input', (item) => (isCallItem(item) ? flatten(item) : item));
    return changes(body, mapChosenTools(replayed, flatten));
  },
  reply({ request }) {
    const { tools } = flatNamesOf(request.body);
    const members = new Map([...tools].filter(([, { namespace }]) => namespace));
    if (members.size === 0) return null;
    function memberOf(use: JsonObject): JsonObject | undefined {
      const name = asString(use.name) ?? '';
      const member = members.get(name) ?? onlyMemberCalled(name, [...tools.values()]);
      return member && { namespace: member.namespace, name: member.name };
    }
    return mapPayloads((payload) => {
      const finished = payload.type === 'response.function_call_arguments.done' && memberOf(payload);
      if (finished) return { ...payload, name: finished.name };
      return mapItems(payload, (item) => (isCallItem(item) && !item.namespace ? { ...item, ...memberOf(item) } : item));
    });
  },
  finding: {
    id: 'namespace-tool-unsupported',
    title: 'Namespace tools that the server refuses or drops',
    description: 'Codex groups its MCP and multi-agent tools in namespaces, which few servers other than OpenAI know.',
    affects: 'The model cannot call these tools. Given a flat name back, Codex answers "unsupported call".',
    run(subject) {
      // A server that knows no namespaces will not know the custom tools inside them.
      const fix = fixesForToolKinds(subject, ['namespace', 'custom']);
      const members = (subject.request.prompt?.tools ?? []).filter(({ namespace }) => namespace);
      const calls = blocksOf(subject, 'tool_call').filter((call) => !call.namespace && call.style !== 'server');
      const flat = calls.find((call) =>
        members.some(({ namespace, name }) => ['__', '.'].some((joint) => call.name === namespace + joint + name)),
      );
      const stray = flat ?? calls.find((call) => onlyMemberCalled(call.name, subject.request.prompt?.tools ?? []));
      if (!stray) return reportToolKind(subject, 'namespace', fix);
      const what = flat ? 'has its namespace inside its name' : 'has lost its namespace';
      const message = `The call ${quoted(stray.name)} ${what}, so the client will not find the tool.`;
      return [{ severity: 'error', message, place: atBlock(stray), fix }];
    },
    examples: {
      'Refused by its place': {
        request: grouped,
        reply: { status: 400, body: { error: { message: 'Invalid', param: 'tools.0.type' } } },
        finds: 'error',
        says: 'refuses the namespace tool "mcp__vcs"',
      },
      'Refused by its type': { request: grouped, refusal: 'tool type namespace not supported' },
      'Dropped by llama.cpp': {
        request: grouped,
        reply: { headers: [['server', 'llama.cpp']], body: done },
        finds: 'warning',
      },
      'A flat name comes back': {
        request: grouped,
        reply: { body: { ...done, output: [flatCall] } },
        finds: 'error',
      },
      'A bare name comes back': {
        request: grouped,
        reply: { body: { ...done, output: [finishedCall('status', '{}')] } },
        finds: 'error',
        says: 'has lost its namespace',
      },
      'An unknown server': { request: grouped, reply: { body: done }, finds: 'info' },
      'Listed in the reply': { request: grouped, reply: { body: { ...done, ...grouped } } },
    },
  },
  examples: {
    'A streamed call gets its namespace back': {
      request: grouped,
      reply: { events: [CREATED, ...itemEvents(flatCall, 0), completed(flatCall)] },
      becomes: flattened,
      replyBecomes: { events: [CREATED, ...itemEvents(groupedCall, 0), completed(groupedCall)] },
    },
    'An earlier call, and a whole reply': {
      request: { ...grouped, input: [groupedCall] },
      reply: { body: { output: [flatCall] } },
      becomes: { ...flattened, input: [flatCall] },
      replyBecomes: { body: { output: [groupedCall] } },
    },
    'A namespace that a search found': {
      request: { input: [{ type: 'tool_search_output', ...grouped }] },
      reply: { body: { output: [flatCall] } },
      becomes: { input: [{ type: 'tool_search_output', ...flattened }] },
      replyBecomes: { body: { output: [groupedCall] } },
    },
    'The functions namespace': {
      request: { tools: [{ type: 'namespace', name: 'functions', tools: [status] }] },
      becomes: { tools: [status] },
    },
  },
});
