import { asObject, isObject, type JsonObject, parseJson } from '../../../model/json';
import { oneOf } from '../../../model/patterns';
import type { ToolSpec } from '../../../model/prompt';
import { parseExactly, printExactly } from '../../../wire/exact-integers';
import { readLoosely } from './loose-json';
import { CODE } from './markers';

// Every family of models spells a call in its own way, but all use one grammar: tags that speak of tools, round a name
// and its arguments. These are JSON, a literal, or one tag each. This file reads the grammar, and lists no families.

export interface WrittenCall {
  name: string;
  arguments: string;
}

export type Schemas = ReadonlyMap<string, JsonObject>;

export const schemasOf = (tools: ToolSpec[]): Schemas =>
  new Map(tools.map(({ name, schema }) => [name, asObject(schema)]));

/** How the markup of a call begins. */
export const CALL_MARKER = new RegExp(
  oneOf(
    /(?:\]<\]\w+\[>\[)?<[^\s<>/]{0,24}?(?:tools?[_▁]?(?:call|use|prefix)|function(?:=|_call)|invoke\b|arg_key)/,
    /<[\w:]{0,24}(?:call\w{0,24}|function|tool) (?:name|tool)=/,
    /<TOOL_?CALL|\[TOOL_(?:CALLS?|REQUEST)\]|<\|(?:python_tag|START_ACTION|action_start)\|>|<\|open\|>(?:tools|call)/,
    /(?:<\|start\|>assistant(?:<\|channel\|>\w+)?|<\|channel\|>\w+) to=(?!(?:self|user)<)/,
  ),
);

/** Markup that needs no closing tag, since the reply's end closes it. */
const OPEN_ENDED = /^(?!<)|^<\|(python_tag|start|channel)\|>/;

/** Without markup, only its arguments tell a call from other JSON, or from the name of a function. */
const HAS_ARGUMENTS = /["'](arguments|parameters|args)["']\s*:|^\[\w|^[\w:.-]+[{(][^)]/;

/** What may stand round a name and its arguments, and says nothing of them. */
const FILLER = new RegExp(
  `^(?:${oneOf(
    /[\s,]+|```|\[CALL_ID\]\w+|\[\/?[A-Z_]+\]|[[\]()]|(?:function|json|assistant|commentary|analysis)\b/,
    /<[|｜][^\s<>]*[|｜]>|<[^\s<>=]*(?:tool|TOOL|call|function|invoke|message)[^\s<>=]*>/,
  )})`,
);

/** Between a name and its arguments. */
const MOST_FILLERS = 10;

const NAME_IN_TAG = /^<[^\s<>]*?(?:function=| (?:name|tool)=["'])([\w.-]+)[^<>]*>/;
const BARE_NAME = /^(?:to=|call:)?(?:functions\.|default_api[.:])?([\w.-]+)(?::\d+)?/;
const PARAMETERS = [
  /^\s*<(?<tag>[^\s<>=]+)(?:=| (?:name|key)=["'])(?<key>[^"'\s<>]+)[^<>]*>(?<value>.*?)<\/\k<tag>>/s,
  /^\s*<[^<>]*arg_key[^<>]*>(?<key>[^<>]*)<\/[^<>]*>\s*<(?<tag>[^<>]*arg_value[^<>]*)>(?<value>.*?)<\/\k<tag>>/s,
  /^\s*<(?<key>[\w-]+)>(?<value>.*?)<\/\k<key>>/s,
];

/** Some families make a tag of several special tokens, or put one before each tag. */
export const withPlainTags = (text: string): string =>
  text
    .replace(/\]<\]\w+\[>\[/g, '')
    .replace(/<\|(open|close)\|>([^<>]*)<\|sep\|>/g, (_all, side, tag) => (side === 'open' ? `<${tag}>` : `</${tag}>`));

/** `{name, arguments}` in any of its spellings, or an object whose one member has the tool's name. */
function callOf(entry: JsonObject): WrittenCall | undefined {
  const call = isObject(entry.function) ? entry.function : entry;
  const named = call.name ?? call.tool_name;
  const { name: _name, tool_name, id, tool_call_id, type, ...rest } = call;
  const [[key, value] = [named, {}], another] = Object.entries(rest);
  const [name, text] = [named ?? key, typeof value === 'string' ? value.trim() : printExactly(value ?? {})];
  const isArguments = !named || key === named || /^(arguments|args|parameters|params|input)$/.test(`${key}`);
  return typeof name === 'string' && isArguments && !another && isObject(parseJson(text))
    ? { name, arguments: text }
    : undefined;
}

class MarkupReader {
  constructor(
    private rest: string,
    private readonly schemas: Schemas,
  ) {}

  /** None, unless all of the text is calls of declared tools. */
  read(): WrittenCall[] {
    const calls: WrittenCall[] = [];
    while (this.rest) {
      const found = this.listed() ?? this.named();
      if (!found && !this.take(FILLER)) return [];
      for (const call of found ?? []) {
        if (!call || !this.schemas.has(call.name)) return [];
        calls.push(call);
      }
    }
    return calls;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    const found = pattern.exec(this.rest);
    if (found) this.rest = this.rest.slice(found[0].length);
    return found;
  }

  private literal(): string | undefined {
    const found = readLoosely(this.rest);
    if (found) this.rest = found.rest;
    return found?.json;
  }

  private listed(): (WrittenCall | undefined)[] | undefined {
    if (!/^(\[\s*)?\{/.test(this.rest)) return undefined;
    return [parseExactly(this.literal() ?? 'null')].flat().map((entry) => callOf(asObject(entry)));
  }

  private named(): [WrittenCall | undefined] | undefined {
    const isBare = this.schemas.has(BARE_NAME.exec(this.rest)?.[1] ?? '');
    const name = this.take(isBare ? BARE_NAME : NAME_IN_TAG)?.[1];
    if (name === undefined) return undefined;
    const text = this.argumentsOf(asObject(this.schemas.get(name)?.properties));
    return [text === undefined ? undefined : { name, arguments: text }];
  }

  private argumentsOf(properties: JsonObject): string | undefined {
    const members: string[] = [];
    for (let fillers = 0; fillers <= MOST_FILLERS; ) {
      const parameter = PARAMETERS.find((pattern) => pattern.test(this.rest));
      const { key, value = '' } = (parameter && this.take(parameter)?.groups) ?? {};
      if (key) members.push(`${JSON.stringify(key)}:${typed(value, asObject(properties[key]))}`);
      else if (/^\s*<\//.test(this.rest)) return `{${members.join(',')}}`;
      else if (members.length > 0) return undefined;
      else if (/^(\{|\((?!\{))/.test(this.rest)) return this.literal();
      else if (this.take(FILLER)) fillers++;
      else break;
    }
    return undefined;
  }
}

/** The text of a parameter's tag, as JSON. Only the schema says whether `3` is a number or a string. */
function typed(written: string, { type = 'string', anyOf }: JsonObject): string {
  const text = written.replace(/^\n|\n$/g, '');
  const isText = !anyOf && [type].flat().includes('string');
  return isText || parseJson(text) === undefined ? JSON.stringify(text) : text.trim();
}

/** Where the first marker is that stands outside code fences and inline code, or -1. */
export function markupStart(text: string): number {
  if (!CALL_MARKER.test(text)) return -1;
  return text.replace(CODE, (code) => ' '.repeat(code.length)).search(CALL_MARKER);
}

/** Whether an answer begins as a call without markup does: with JSON, or with a tool's name and a bracket. */
export function mayBeBareCall(text: string, schemas: Schemas): boolean {
  const [, name = '', next] = /^\s*(?:\[\s*)?(?:call:)?([\w.-]*)(.?)/s.exec(text) ?? [];
  if (next) return name ? schemas.has(name) && /[{(]/.test(next) : next === '{';
  return ['call', ...schemas.keys()].some((each) => each.startsWith(name));
}

/** The calls that end a text, and where they start. All from there on must be closed calls of declared tools. */
export function callsIn(text: string, schemas: Schemas): { start: number; calls: WrittenCall[] } | undefined {
  const isBare = mayBeBareCall(text, schemas) && HAS_ARGUMENTS.test(text.trim());
  for (const start of [isBare ? 0 : -1, markupStart(text)].filter((at) => at >= 0)) {
    const markup = withPlainTags(text.slice(start)).trim();
    const calls = markup.endsWith('>') || OPEN_ENDED.test(markup) ? new MarkupReader(markup, schemas).read() : [];
    if (calls.length > 0) return { start, calls };
  }
  return undefined;
}
