import type { Piece } from '../../../apis/common/replies/mending';
import { asObject, isObject, type Json, type JsonObject, parseJson } from '../../../model/json';
import { parseExactly, printExactly } from '../../../wire/exact-integers';
import { type Ending, findMarker, type Splitter } from './markers';

interface LeakedCall {
  name: string;
  arguments: string;
}

type Schemas = ReadonlyMap<string, JsonObject>;
type Reader = (found: string[], schemas: Schemas) => (LeakedCall | null)[];

/** How the markup of a call begins, in the chat templates of open models. */
const CALL_MARKERS = [
  '<tool_call>',
  '<function=',
  '<minimax:tool_call>',
  '<seed:tool_call>',
  '<|tool_calls_section_begin|>',
  '<|tool_call_begin|>',
  '[TOOL_CALLS]',
  '<｜DSML｜',
  '<｜｜DSML｜',
  '<｜tool▁calls▁begin｜>',
  '<function_calls>',
  '<arg_key>',
  '<|tool_call>',
  '<|tool_call_start|>',
  '<|python_tag|>',
  '<|start|>assistant<|channel|>commentary to=',
  '<|start|>assistant to=',
  '<|channel|>commentary to=',
  '<|channel|>analysis to=',
];

function withJson(name: Json | undefined, args: Json | undefined): LeakedCall | null {
  const text = typeof args === 'string' ? args.trim() : printExactly(args ?? {});
  return typeof name === 'string' && isObject(parseJson(text)) ? { name, arguments: text } : null;
}

const named: Reader = ([name, args]) => [withJson(name, args)];

const listed: Reader = ([text = '']) =>
  [parseExactly(text) ?? null]
    .flat()
    .map(asObject)
    .map((call) => withJson(call.name, call.arguments ?? call.parameters));

/** Arguments written as one tag each. Only the schema says whether `3` is a number or a string. */
const tagged =
  (parameter: RegExp): Reader =>
  ([name = '', body = ''], schemas) => {
    if (body.replace(parameter, '').trim() !== '') return [null];
    const properties = asObject(schemas.get(name)?.properties);
    const members = [...body.matchAll(parameter)].map(([, key = '', written = '']) => {
      const text = written.replace(/^\n|\n$/g, '');
      const { type = 'string', anyOf } = asObject(properties[key]);
      const isText = !anyOf && [type].flat().includes('string');
      return `${JSON.stringify(key)}:${isText || parseJson(text) === undefined ? JSON.stringify(text) : text.trim()}`;
    });
    return [{ name, arguments: `{${members.join(',')}}` }];
  };

const FORMS: [RegExp, Reader][] = [
  [/<tool_call>\s*(\{.*?\}|\[.*?\])\s*<\/tool_call>/sy, listed],
  [/<\|python_tag\|>\s*(\{.*\})\s*$/sy, listed],
  [/<function=([^>\s]+)>\s*(\{.*?\})\s*<\/function>/sy, named],
  [/<function=([^>\s]+)>(.*?)<\/function>/sy, tagged(/<parameter=([^>\s]+)>(.*?)<\/parameter>/gs)],
  [
    /<tool_call>\s*([\w.-]+)(.*?)<\/tool_call>/sy,
    tagged(/<arg_key>(.*?)<\/arg_key>\s*<arg_value>(.*?)<\/arg_value>/gs),
  ],
  [
    /<(?:｜DSML｜)?invoke name="([^"]+)">(.*?)<\/(?:｜DSML｜)?invoke>/sy,
    tagged(/<(?:｜DSML｜)?parameter name="([^"]+)"[^>]*>(.*?)<\/(?:｜DSML｜)?parameter>/gs),
  ],
  [
    /<\|tool_call_begin\|>\s*(?:functions\.)?([^:<\s]+):\d+\s*<\|tool_call_argument_begin\|>(.*?)<\|tool_call_end\|>/sy,
    named,
  ],
  [/<｜tool▁call▁begin｜>function<｜tool▁sep｜>([\w.-]+)\s*```json(.*?)```\s*<｜tool▁call▁end｜>/sy, named],
  [/<｜tool▁call▁begin｜>([\w.-]+)<｜tool▁sep｜>(.*?)<｜tool▁call▁end｜>/sy, named],
  [/\[TOOL_CALLS\]\s*(\[.*\])\s*$/sy, listed],
  [/\[TOOL_CALLS\]([\w.-]+)(?:\[ARGS\])?(\{.*?\})\s*(?=\[TOOL_CALLS\]|$)/sy, named],
  [/<\|(?:start|channel)\|>[^{]*?\bto=functions\.([\w.-]+)[^{]*?<\|message\|>(.*?)(?:<\|call\|>|$)/sy, named],
];

/** Tags that only go round calls. */
const WRAPPER =
  /<\/?(?:(?:minimax:|seed:)?tool_call|function_calls|｜DSML｜\w+_calls)>|<\|tool_calls_section_(?:begin|end)\|>|<｜tool▁calls▁(?:begin|end)｜>/y;

function matchAt(pattern: RegExp, text: string, at: number): string[] | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Where the first marker is that stands outside code fences and inline code, or -1. */
export function markupStart(text: string): number {
  let inFence = false;
  for (const found of text.matchAll(/```|`[^`\n]+`|<|\[TOOL/g)) {
    if (found[0] === '```') inFence = !inFence;
    else if (!inFence && CALL_MARKERS.some((marker) => text.startsWith(marker, found.index))) return found.index;
  }
  return -1;
}

/** The calls that end a text. Null unless all from the first marker on is closed calls of declared tools. */
function readLeakedCalls(text: string, schemas: Schemas): { start: number; calls: LeakedCall[] } | null {
  const start = markupStart(text);
  if (start < 0) return null;
  const calls: LeakedCall[] = [];
  let openWrappers = 0;
  for (let at = start; at < text.length; ) {
    const form = FORMS.find(([pattern]) => matchAt(pattern, text, at));
    const [whole, ...found] = matchAt(form?.[0] ?? WRAPPER, text, at) ?? matchAt(/\s+/y, text, at) ?? [];
    if (!whole) return null;
    if (!form && whole.trim()) openWrappers += /^<\/|end/.test(whole) ? -1 : 1;
    for (const call of form?.[1](found, schemas) ?? []) {
      if (!call || !schemas.has(call.name)) return null;
      calls.push(call);
    }
    at += whole.length;
  }
  return calls.length > 0 && openWrappers <= 0 ? { start, calls } : null;
}

/** Holds the text from the first marker on. Only a reply that stops by itself, with no other call, has its calls read. */
export class LeakSplitter implements Splitter {
  isOver = false;
  private text = '';
  private held = '';
  private hasMarker = false;

  constructor(
    private readonly schemas: Schemas,
    private readonly makeId: (at: number) => string,
  ) {}

  push(fragment: string, ending?: Ending): Piece[] {
    if (this.isOver) return [{ kind: 'text', text: fragment }];
    this.text += fragment;
    this.held += fragment;
    if (ending) return this.end(ending);
    if (this.hasMarker) return [];
    const { at, marker } = findMarker(this.held, CALL_MARKERS);
    const text = this.held.slice(0, at);
    this.held = this.held.slice(at);
    this.hasMarker = marker !== undefined;
    return [{ kind: 'text', text }];
  }

  private end(ending: Ending): Piece[] {
    this.isOver = true;
    const { start = this.text.length, calls = [] } =
      (ending === 'stop' && readLeakedCalls(this.text, this.schemas)) || {};
    const text = this.text.slice(this.text.length - this.held.length, start);
    const made = calls.map(
      ({ name, arguments: text }, position): Piece => ({
        kind: 'call',
        id: this.makeId(position),
        name,
        text,
        position,
      }),
    );
    return [{ kind: 'text', text }, ...made];
  }
}
