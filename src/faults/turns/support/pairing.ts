import { featuresOf } from '../../../apis/features';
import type { Content } from '../../../model/block';
import type { Api } from '../../../model/capture';
import { asObject } from '../../../model/json';
import { pushTo } from '../../../model/lists';
import type { Message, Part, Prompt } from '../../../model/prompt';
import { anyOf } from '../../define';
import { type PartOf, tool, user } from '../../support/sketch';

export type Call = PartOf<'tool_call'>;
export type Result = PartOf<'tool_result'>;

/** A call of the history with its result. Each `at` is the number of a message. */
export interface PairedCall {
  call: Call;
  at: number;
  answer?: { result: Result; at: number };
  /** Results of the same call behind the first. */
  further: Result[];
}

export const callAndResults = ({ call, answer, further }: PairedCall): (Call | Result)[] => [
  call,
  ...(answer ? [answer.result] : []),
  ...further,
];

interface Pairing {
  links: PairedCall[];
  /** Results whose call is nowhere in the request. */
  orphans: Result[];
}

/** Servers say this also of a result that is only too far from its call. */
export const NO_CALL = anyOf(
  /unexpected `?tool_use_id|must be a response to a prece+ding|no previous assistant message with a tool call/,
  /No tool call found|tool.?(call.?)?id.{0,100}not found|Unexpected (role \W?(RoleEnum.)?tool|tool call id)/,
  /function response turn comes immediately|function_response\.name|result (does not follow|not match)/,
  /toolResult blocks.{0,60}(exceeds|duplicate)|single result|Duplicate value for 'tool_call_id/,
  /Tool message outside of assistant|result has no matching tool use|function call turn comes immediately/,
);

/** A function or a freeform tool that the client runs. Built-in tools have calls and results of their own shapes. */
export const isPlainCall = (part: Part): part is Call =>
  part.kind === 'tool_call' && part.style !== 'server' && part.wire === undefined;

const PLAIN_RESULTS = /^(tool|tool_result|functionResponse|toolResult|(function|custom_tool)_call_output)$/;

export const isPlainResult = (part: Content): part is Result =>
  part.kind === 'tool_result' && PLAIN_RESULTS.test(part.type);

/** An item that the server holds may be any call or result, unless its id says otherwise. */
export const isReference = (part: Part): boolean =>
  part.kind === 'other' &&
  (part.type === 'item_reference' || (part.type === 'unknown' && part.itemId !== undefined)) &&
  !/^(rs|msg)_/.test(part.itemId ?? '');

/** Results as messages. Some APIs have them all in one of the user's. */
export const answering = (api: Api, results: Part[]): Message[] =>
  featuresOf(api).resultsInUserTurn && results.length > 0 ? [user(...results)] : results.map((each) => tool(each));

/** Several constraints ask about one history, which is never mutated. */
const known = new WeakMap<Message[], Pairing>();

export function pairingOf({ messages }: Prompt, api: Api): Pairing {
  const pairing = known.get(messages) ?? pair(messages, featuresOf(api).resultsByName);
  known.set(messages, pairing);
  return pairing;
}

/** The calls that may still wait under one id or name, message by message. */
type Waiting = PairedCall[][];

/** Ids may repeat or be missing, so a result answers the first waiting call of the nearest message that has one. */
function take(waiting: Waiting = []): PairedCall | undefined {
  while (waiting.length > 0) {
    const link = waiting.at(-1)?.shift();
    if (!link) waiting.pop();
    else if (!link.answer) return link;
  }
  return undefined;
}

/** It answers the first call that the other results of its message leave. */
const isAnonymous = ({ name, callId }: Result): boolean => !name && callId === undefined;

function pair(messages: Message[], byName = false): Pairing {
  const pairing: Pairing = { links: [], orphans: [] };
  const waiting = new Map<string | undefined, Waiting>();
  const latest = new Map<string | undefined, PairedCall>();
  /** The ids in items that we do not know, which may be calls. */
  const mentioned = new Set<unknown>();
  let isReferring = false;

  function wait(key: string | undefined, link: PairedCall): void {
    const turn = waiting.get(key)?.at(-1);
    if (turn?.[0]?.at === link.at) turn.push(link);
    else pushTo(waiting, key, [link]);
  }

  function answer(result: Result, at: number): void {
    const answered = result.callId === undefined ? undefined : latest.get(result.callId);
    const name = result.name || answered?.call.name;
    const link = byName
      ? (take(waiting.get(`${name}\n${result.callId}`)) ?? take(waiting.get(name ?? result.callId)))
      : take(waiting.get(result.callId));
    if (link) link.answer = { result, at };
    else if (answered) answered.further.push(result);
    else if (isPlainResult(result) && !isReferring && !mentioned.has(result.callId)) pairing.orphans.push(result);
  }

  for (const [at, { parts }] of messages.entries()) {
    for (const part of parts) {
      if (part.kind === 'tool_result') {
        if (!isAnonymous(part)) answer(part, at);
      } else if (part.kind === 'other') {
        isReferring ||= isReference(part);
        mentioned.add(asObject(part.wire).call_id ?? null);
      } else if (part.kind === 'tool_call') {
        const link: PairedCall = { call: part, at, further: [] };
        const keys = byName ? [`${part.name}\n${part.callId}`, part.name, undefined] : [part.callId];
        for (const key of keys) wait(key, link);
        latest.set(part.callId, link);
        pairing.links.push(link);
      }
    }
    for (const part of parts) if (part.kind === 'tool_result' && isAnonymous(part)) answer(part, at);
  }
  return pairing;
}
