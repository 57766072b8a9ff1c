import type { Report } from '../../../faults/check';
import { identifyServer } from '../../../faults/identify-server';
import { refusalOf } from '../../../faults/refusals';
import { wordsAtFault, wordsWished } from '../../../faults/refusals/wishes';
import { answerOf, blocksOf, quoted, requestOf, shared } from '../../../faults/support/answer';
import type { Subject } from '../../../model/decoded';
import type { RuleChoice, Severity } from '../../../model/finding';
import { asArray, asObject, asString, type JsonObject, type JsonPath } from '../../../model/json';
import { childrenOf, type Entry } from '../../../wire/entries';
import { toolEntries } from './tools';

/** The kinds of Responses tool that are not plain functions. */
type ToolKind = 'namespace' | 'custom' | 'hosted';

interface Declared {
  kind: ToolKind;
  type: string;
  name: string;
  path: JsonPath;
}

const RULES: Record<ToolKind, string> = {
  namespace: 'flatten-namespace-tools',
  custom: 'custom-tools-as-functions',
  hosted: 'drop-hosted-tools',
};

/** Servers that take a request with such tools, and never show them to the model. */
const DROPPED_BY: Record<ToolKind, string[]> = {
  namespace: ['llama.cpp', 'ollama', 'sglang'],
  custom: ['llama.cpp', 'ollama', 'sglang'],
  hosted: ['llama.cpp', 'ollama', 'sglang', 'vllm'],
};

/** What some of those do run, by their version or with a tool server. */
const MAY_RUN: Record<string, string[]> = {
  ollama: ['web_search', 'tool_search'],
  sglang: ['web_search_preview', 'code_interpreter', 'mcp'],
  vllm: ['web_search_preview', 'code_interpreter', 'mcp'],
};

const ABOUT_TOOL_TYPES =
  /\btools?(\W{1,2}\d+\]?)?[. _]type|type'? of tool|(unsupported|unknown|invalid) tool\b|only (supports? )?.?function|discriminator value|expected .{0,10}function/i;

function declared(entry: Entry): Declared[] {
  const { type, name } = entry.value;
  if (typeof type !== 'string' || type === 'function') return [];
  const kind = type === 'namespace' || type === 'custom' ? type : 'hosted';
  const members = kind === 'namespace' ? childrenOf(entry, 'tools').flatMap(declared) : [];
  return [{ kind, type, name: asString(name) ?? type, path: entry.path }, ...members];
}

export const specialTools = shared((subject) =>
  subject.api === 'responses' ? toolEntries(requestOf(subject)).flatMap(declared) : [],
);

/** The rules that leave a server nothing but functions. */
export function fixesForToolKinds(subject: Subject, kinds = Object.keys(RULES)): RuleChoice[] {
  const present = new Set(specialTools(subject).map(({ kind }) => kind));
  return [...present].filter((kind) => kinds.includes(kind)).map((kind) => ({ rule: RULES[kind] }));
}

/** Whether the error points at this tool, by its place or by its type. */
function isNamed({ type, path }: Declared, text: string): boolean {
  const places = [...text.matchAll(/\btools\W{1,3}(\d+)/g)].map(([, index]) => Number(index));
  const isAboutType = ABOUT_TOOL_TYPES.test(text) || /support|invalid|unknown|not allowed/i.test(text);
  const isAtPlace = path.length === 2 && places.includes(Number(path[1])) && /type|\bname\b|function/.test(text);
  return isAtPlace || (isAboutType && wordsAtFault(text).has(type));
}

/** Whether the reply shows that the server knows this type: it lists such a tool, or has used one. */
function isAcknowledged(subject: Subject, { kind, type }: Declared): boolean {
  const frames = answerOf(subject)?.frames ?? [];
  return [...frames.slice(0, 1), ...frames.slice(-2)].some(({ json }) => {
    const response = asObject(asObject(json).response ?? json);
    const stem = type.replace(/_preview.*/, '');
    const isUse = (item: JsonObject): boolean =>
      kind === 'namespace' ? Boolean(item.namespace) : String(item.type).startsWith(`${stem}_`);
    // Ollama lists every tool that it was sent, but with the members of a function.
    const isListed = (tool: JsonObject): boolean => String(tool.type).startsWith(stem) && !('strict' in tool);
    return asArray(response.tools).map(asObject).some(isListed) || asArray(response.output).map(asObject).some(isUse);
  });
}

/** How grave it is, which of the tools it concerns, and the sentence around their names. */
type Fate = [Severity, Declared[], (listed: string) => string];

function fateOf(own: Declared[], subject: Subject): Fate | undefined {
  const text = refusalOf(subject)?.text ?? '';
  // A server that faults a member's schema or name has understood the tool that holds it.
  if (/invalid schema|too long/i.test(text)) return undefined;
  const all = specialTools(subject);
  const named = text ? all.filter((tool) => isNamed(tool, text)) : [];
  const allowed = wordsWished(text);
  const refused =
    named.length > 0 || !ABOUT_TOOL_TYPES.test(text) ? named : all.filter(({ type }) => !allowed.has(type));
  const ownRefused = own.filter((tool) => refused.includes(tool));
  if (ownRefused.length > 0) return ['error', ownRefused, (listed) => `The server refuses ${listed}.`];
  const server = identifyServer(subject)?.profile ?? '';
  if (server === 'openai' || own.every(({ type }) => allowed.has(type))) return undefined;
  if (refused.length > 0) return ['warning', own, (listed) => `The server will probably refuse ${listed} too.`];
  // A call that comes back without its name shows an Ollama that made a nameless function of the tool.
  const isNameless = blocksOf(subject, 'tool_call').some(({ name }) => !name);
  const dropped = own.filter(
    ({ kind, type }) => DROPPED_BY[kind].includes(server) && (isNameless || !MAY_RUN[server]?.includes(type)),
  );
  const drops = (listed: string) =>
    `This server (${server}) silently drops ${listed} before the model sees the request.`;
  if (dropped.length > 0) return ['warning', dropped, drops];
  if (text && !/item|input/i.test(text)) return undefined;
  const unsure = own.filter((tool) => !isAcknowledged(subject, tool));
  const mayDrop = (listed: string) =>
    `Nothing in the reply shows that the server read ${listed}. Many drop this type without an error.`;
  return ['info', unsure, mayDrop];
}

/** What became of the request's tools of one kind: refused, dropped, or possibly dropped. */
export function reportToolKind(subject: Subject, kind: ToolKind, fix: RuleChoice[]): Report[] {
  const own = specialTools(subject).filter((tool) => tool.kind === kind);
  const fate = own.length > 0 && subject.capture.response && fateOf(own, subject);
  if (!fate) return [];
  const [severity, tools, sentence] = fate;
  const names = [...new Set(tools.map(({ name }) => quoted(name)))];
  const listed = `the ${kind} tool${names.length > 1 ? 's' : ''} ${names.slice(0, 6).join(', ')}${names.length > 6 ? ' and more' : ''}`;
  return tools
    .slice(0, 1)
    .map(({ path }) => ({ severity, message: sentence(listed), place: { leg: 'request', path }, fix }));
}
