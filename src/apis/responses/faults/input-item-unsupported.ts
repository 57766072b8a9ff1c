import type { Report } from '../../../faults/check';
import { defineCheck } from '../../../faults/define';
import { identifyServer } from '../../../faults/identify-server';
import { refusalOf } from '../../../faults/refusals';
import { blocksOf, quoted, requestOf } from '../../../faults/support/answer';
import type { Subject } from '../../../model/decoded';
import type { RuleChoice } from '../../../model/finding';
import { asString, type JsonObject } from '../../../model/json';
import { inputOf } from './input';
import { fixesForToolKinds } from './tool-kinds';

const KNOWN_EVERYWHERE = ['message', 'function_call', 'function_call_output', 'reasoning'];
const ABOUT_ITEM_TYPES =
  /determine type of 'item'|Invalid type for 'input'|untagged enum \w*(Input|Item)|(unknown|unsupported|unrecogni[sz]ed|invalid).{0,40}\b(item|input) type/i;
const ABOUT_SUPPORT =
  /unknown|unsupported|not supported|unrecogni[sz]ed|invalid (value|type|literal)|input should be|union/i;

function fixFor(subject: Subject, type: string): RuleChoice[] | undefined {
  if (type.startsWith('custom_tool_call')) return [{ rule: 'custom-tools-as-functions' }];
  // Only the server that issued these can read them.
  if (type === 'item_reference' || type === 'compaction') return undefined;
  if (type !== 'additional_tools') return [{ rule: 'unknown-parts-to-text', options: { types: [type] } }];
  return [{ rule: 'hoist-additional-tools' }, ...fixesForToolKinds(subject, ['namespace', 'custom'])];
}

/** The first item of each type that not every server knows. */
function unusualItems(subject: Subject): [type: string, at: number][] {
  const first = new Map<string, number>();
  for (const { at, value } of inputOf(requestOf(subject))) {
    const type = asString(value.type);
    if (type && !KNOWN_EVERYWHERE.includes(type) && !first.has(type)) first.set(type, at);
  }
  return [...first];
}

const tools = [{ type: 'namespace', name: 'functions', tools: [{ type: 'custom', name: 'exec' }] }];
const withItem = (item: JsonObject): JsonObject => ({ input: [{ role: 'user', content: 'Go' }, item] });

export const inputItemUnsupported = defineCheck({
  id: 'input-item-unsupported',
  title: 'An input item of a type the server does not know',
  description: 'Most servers know only messages, reasoning, function calls and their outputs. Codex sends more.',
  affects:
    'Every later request of the conversation fails. If the item is additional_tools and is skipped, the model has no tools.',
  apis: ['responses'],
  run(subject) {
    const items = unusualItems(subject);
    if (items.length === 0 || !subject.capture.response) return [];
    const text = refusalOf(subject)?.text ?? '';
    const words = new Set(ABOUT_SUPPORT.test(text) ? text.split(/\W+/) : []);
    const named = items.filter(([type]) => words.has(type));
    const isRefusal = named.length > 0 || ABOUT_ITEM_TYPES.test(text);
    const isOpenAi = identifyServer(subject)?.profile === 'openai';
    return items.flatMap(([type, at]): Report[] => {
      const item = `\`input[${at}]\`, an item of type ${quoted(type)}`;
      const report = { place: { leg: 'request', path: ['input', at] }, fix: fixFor(subject, type) } as const;
      if (isRefusal && (named.length === 0 || words.has(type))) {
        return [{ ...report, severity: 'error', message: `The server refuses ${item}.` }];
      }
      if (isOpenAi || !report.fix) return [];
      if (isRefusal)
        return [{ ...report, severity: 'warning', message: `The server will probably refuse ${item}, too.` }];
      const hasCalled = blocksOf(subject, 'tool_call').length > 0;
      if (type !== 'additional_tools' || hasCalled) return [];
      return [{ ...report, severity: 'info', message: `The tools are declared in ${item}, which many servers skip.` }];
    });
  },
  examples: {
    "Codex's tools": {
      request: withItem({ type: 'additional_tools', role: 'developer', tools }),
      refusal: "Cannot determine type of 'item'",
      says: '`input[1]`, an item of type "additional_tools"',
    },
    'The same, on LM Studio': {
      request: withItem({ type: 'additional_tools', role: 'developer', tools }),
      refusal: "Invalid type for 'input'.",
    },
    'The same, on a server written in Rust': {
      request: withItem({ type: 'additional_tools', role: 'developer', tools }),
      refusal: 'data did not match any variant of untagged enum ModelInput',
    },
    'An earlier freeform call': {
      request: withItem({ type: 'custom_tool_call', call_id: 'a', name: 'exec', input: 'ls' }),
      refusal: 'unknown input item type: "custom_tool_call"',
    },
    'A type with no counterpart': {
      request: withItem({ type: 'agent_message', content: 'Tests pass' }),
      refusal: "Unsupported item: 'agent_message'",
    },
    'An item that only its issuer can read': {
      request: withItem({ type: 'compaction', encrypted_content: 'gAAAAB' }),
      refusal: "Unsupported item: 'compaction'",
      unrepairable: true,
    },
  },
});
