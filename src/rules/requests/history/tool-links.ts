import type { Api } from '../../../model/capture';
import { asObject, asString, isObject, type JsonObject, type JsonPath, valueAt } from '../../../model/json';
import { childrenOf, type Entry, historyOf, partsOf, type RequestBody } from './entries';

/** A tool call or a tool result in the history. */
export interface ToolPart extends Entry {
  /** The message that holds it; itself where it is a whole message or item. */
  message: Entry;
  id: string | undefined;
  idPath: JsonPath;
  name: string | undefined;
}

export interface ToolLink {
  call: ToolPart;
  result: ToolPart | null;
}

interface Shape {
  is(entry: Entry): boolean;
  /** The spellings of the member that holds its id and name, where they are not its own. */
  wrappers?: string[];
  id: JsonPath;
  name: JsonPath;
}

const ofType = (...types: string[]): Shape['is'] => {
  return ({ value }) => types.includes(asString(value.type) ?? '');
};

/** Gemini also takes `function_call` for `functionCall`. */
const wrappedIn = (wrapper: string, id: string, other = wrapper): Shape => ({
  is: ({ value }) => isObject(value[wrapper] ?? value[other]),
  wrappers: [wrapper, other],
  id: [id],
  name: ['name'],
});

const SHAPES: Partial<Record<Api, { call: Shape; result: Shape }>> = {
  chat: {
    call: { is: ({ path }) => path[2] === 'tool_calls', id: ['id'], name: ['function', 'name'] },
    result: { is: ({ value }) => value.role === 'tool', id: ['tool_call_id'], name: ['name'] },
  },
  responses: {
    call: { is: ofType('function_call', 'custom_tool_call'), id: ['call_id'], name: ['name'] },
    result: { is: ofType('function_call_output', 'custom_tool_call_output'), id: ['call_id'], name: ['name'] },
  },
  anthropic: {
    call: { is: ofType('tool_use'), id: ['id'], name: ['name'] },
    result: { is: ofType('tool_result'), id: ['tool_use_id'], name: ['name'] },
  },
  gemini: {
    call: wrappedIn('functionCall', 'id', 'function_call'),
    result: wrappedIn('functionResponse', 'id', 'function_response'),
  },
  bedrock: { call: wrappedIn('toolUse', 'toolUseId'), result: wrappedIn('toolResult', 'toolUseId') },
};

/** Whether the API keeps calls and results as parts of messages. */
export const nestsResults = (api: Api): boolean => api !== 'chat' && api !== 'responses';

export const isResult = (api: Api, entry: Entry): boolean => SHAPES[api]?.result.is(entry) ?? false;

export const holdsResult = (api: Api, message: Entry): boolean =>
  partsOf(api, message).some((part) => isResult(api, part));

/** A Responses history may continue one that the server holds. */
export const continuesStored = ({ body }: RequestBody): boolean =>
  Boolean(body.previous_response_id || body.conversation);

interface Linked {
  links: ToolLink[];
  orphans: ToolPart[];
}

/** Several rules and checks ask about one body, which is never mutated. */
const linked = new WeakMap<JsonObject, Linked>();

/** Pairs each call with its result. Ids may repeat, so a result answers the nearest call that still waits. */
export function linkTools(request: RequestBody): Linked {
  const result = linked.get(request.body) ?? pairCalls(request);
  linked.set(request.body, result);
  return result;
}

function pairCalls(request: RequestBody): Linked {
  const { api } = request;
  const shapes = SHAPES[api];
  const links: ToolLink[] = [];
  const orphans: ToolPart[] = [];
  const waiting = new Map<string | undefined, ToolLink[]>();
  // Gemini's ids are optional.
  const queueOf = (part: ToolPart): string | undefined => (api === 'gemini' ? part.name : part.id);
  for (const message of historyOf(request)) {
    const entries = nestsResults(api) ? partsOf(api, message) : [message, ...childrenOf(message, 'tool_calls')];
    for (const entry of entries) {
      if (shapes?.call.is(entry)) {
        const link = { call: toolPart(entry, message, shapes.call), result: null };
        const queue = waiting.get(queueOf(link.call)) ?? [];
        waiting.set(queueOf(link.call), queue);
        queue.push(link);
        links.push(link);
      } else if (shapes?.result.is(entry)) {
        const result = toolPart(entry, message, shapes.result);
        const link = takeCall(waiting.get(queueOf(result)) ?? [], result);
        if (link) link.result = result;
        else if (!answersHostedCall(request, result)) orphans.push(result);
      }
    }
  }
  return { links, orphans };
}

function toolPart(entry: Entry, message: Entry, shape: Shape): ToolPart {
  const within = shape.wrappers?.filter((key) => key in entry.value).slice(0, 1) ?? [];
  const holder = valueAt(entry.value, within);
  const [id, name] = [shape.id, shape.name].map((path) => asString(valueAt(holder, path)));
  return { message, id, idPath: entry.path.concat(within, shape.id), name, ...entry };
}

function takeCall(queue: ToolLink[], result: ToolPart): ToolLink | undefined {
  const named = queue.filter(({ call }) => call.id === result.id);
  const candidates = named.length ? named : queue;
  const nearest = candidates.at(-1)?.call.message;
  const link = candidates.find(({ call }) => call.message === nearest);
  if (link) queue.splice(queue.indexOf(link), 1);
  return link;
}

/** A function output also answers a shell call, or a call that is only referred to. */
function answersHostedCall({ api, body }: RequestBody, result: ToolPart): boolean {
  if (api !== 'responses' || !Array.isArray(body.input)) return false;
  return body.input.slice(0, result.at).some((item) => {
    const { type, id, call_id } = asObject(item);
    return type === 'item_reference'
      ? /^(fc|ctc)_/.test(String(id))
      : type === 'local_shell_call' && call_id === result.id;
  });
}
