import { featuresOf } from '../../apis/features';
import { asObject, formatPath, isObject, type Json, type JsonObject, parseJson } from '../../model/json';
import { type EditValue, quote, set } from '../../wire/edit';
import { childrenOf, type Entry, listOf } from '../../wire/entries';
import { parseExactly } from '../../wire/exact-integers';
import { andMore, anyOf, choiceOf, defineRequestRule, type RuleRequest } from '../define';
import { chatCall, finishedCall } from '../examples/replies';

type Call = Pick<Entry, 'path' | 'value'>;

/** The Prompt has all arguments as text, so this reads them as the client sent them. */
function callsIn(body: JsonObject): Call[] {
  const nested = listOf(body, 'messages')
    .flatMap((message) => childrenOf(message, 'tool_calls'))
    .filter(({ value }) => isObject(value.function))
    .map(({ path, value }) => ({ path: [...path, 'function'], value: asObject(value.function) }));
  return [...nested, ...listOf(body, 'input').filter(({ value }) => value.type === 'function_call')];
}

function judge({ path, value: { arguments: sent } }: Call, wantsObject = false): [flaw: string, EditValue] | null {
  if (wantsObject && typeof sent !== 'string') return null;
  if (isObject(sent)) return ['an object instead of a string', quote([...path, 'arguments'])];
  const spelled = (object: JsonObject): Json => (wantsObject ? object : JSON.stringify(object));
  const text = typeof sent === 'string' ? sent : JSON.stringify(sent ?? null);
  if (/^\s*(null)?$/.test(text)) return ['empty', spelled({})];
  // Closing the text would record a call that the model never made.
  if (!isObject(parseJson(text))) return ['not a JSON object', spelled({ _unparsed: text })];
  return wantsObject ? ['a string instead of an object', asObject(parseExactly(text))] : null;
}

function badArguments({ api, body }: RuleRequest): (Call & { flaw: string; repaired: EditValue })[] {
  return callsIn(body).flatMap((call) => {
    const verdict = judge(call, featuresOf(api).objectArguments);
    return verdict ? { ...call, flaw: verdict[0], repaired: verdict[1] } : [];
  });
}

const calling = (...args: (string | JsonObject)[]) => ({
  messages: [{ role: 'assistant', tool_calls: args.map((each, at) => chatCall(`call_${at}`, 'run', each)) }],
});

export const repairHistoryArguments = defineRequestRule({
  id: 'repair-history-arguments',
  title: 'Make the arguments of past calls valid JSON',
  description:
    "In the history only: empty arguments become `{}`, and broken text is kept whole under `_unparsed`. Nothing is ever completed. An object becomes its JSON text, except in Ollama's own API, where the text becomes an object.",
  group: 'History',
  apis: ['chat', 'responses', 'ollama'],
  request: (request) => badArguments(request).map(({ path, repaired }) => set([...path, 'arguments'], repaired)),
  finding: {
    id: 'history-arguments-invalid',
    title: 'A past call has arguments that are not JSON',
    description:
      'A call that was cut off, or whose arguments are empty or in the form of another API, is replayed on every turn, and the server parses it each time.',
    affects: 'llama.cpp, Ollama, vLLM and SGLang',
    wording: anyOf(
      /arguments|Unterminated string|unexpected end of|(?<!at )line \d+ column \d+|expected value at line|EOF while parsing/,
      /zero-length|invalid character|tool_use\.input|item pairs from a mapping|no attribute 'items'|Invalid .?escape/,
      /Cannot determine type of 'item'|can't find closing '}'/,
    ),
    unprompted: true,
    local: true,
    find(seen, rule) {
      const all = badArguments(seen);
      if (!all[0]) return null;
      const { path, value, flaw } = all[0];
      const message = `The arguments of the earlier call to ${value.name}, at ${formatPath(path)}, are ${flaw}${andMore(all)}.`;
      return { path, message, fix: [choiceOf(rule)] };
    },
  },
  examples: {
    'A call that was cut off': {
      api: 'responses',
      request: { input: [finishedCall('run', '{"script":"te')] },
      refusal: 'Failed to parse tool call arguments as JSON: missing closing quote',
      says: 'not a JSON object',
      becomes: { input: [finishedCall('run', JSON.stringify({ _unparsed: '{"script":"te' }))] },
    },
    'Empty arguments, and an object': {
      request: calling('', { all: true }),
      refusal: 'Expecting value: line 1 column 1 (char 0)',
      says: 'are empty',
      becomes: calling('{}', '{"all":true}'),
    },
    "Toward Ollama's own API: JSON text, nothing, text that was cut off, and an object": {
      api: 'ollama',
      request: calling('{"all":true}', '', '{"all', { all: false }),
      refusal:
        'json: cannot unmarshal string into Go struct field ChatRequest.messages of type api.ToolCallFunctionArguments',
      becomes: calling({ all: true }, {}, { _unparsed: '{"all' }, { all: false }),
    },
  },
});
