import { type Block, wordsOf } from '../model/block';
import type { Api } from '../model/capture';
import type { PreviousTurn } from '../model/decoded';
import type { Message, Part, Prompt } from '../model/prompt';
import type { Trip } from '../model/turn';
import { isBillingLine } from './content';
import { toolName } from './context-size';
import { historyOf } from './history';
import { type OlderTrips, traceOlderReplies } from './older-replies';
import { pairResults, type ResultPart } from './results';
import { traceTrips, tripContextOf } from './round-trip';
import { findSentBack, instructionsOf, sendsOnlyNews } from './sent-back';
import { inToolLoop } from './tool-loop';

/** What a request made of the reply before it. */
export interface Handover {
  trips: Trip[] | null;
  inToolLoop: boolean;
  older: OlderTrips[];
  results: Map<Block, ResultPart>;
  /** The messages that the turn before had not seen. */
  added: Message[];
}

export function handoverOf(previous: PreviousTurn, api: Api, prompt: Prompt): Handover {
  const { messages } = prompt;
  const reply = previous.reply.choices[0].blocks;
  const stored = sendsOnlyNews(prompt);
  const sentBack = stored ? null : findSentBack(previous.sent.messages, reply, messages);
  const context = tripContextOf(previous, api);
  const trips = sentBack && traceTrips(reply, sentBack.parts, context);
  const added = messages.slice(sentBack?.end ?? (stored ? 0 : sharedCount(previous.sent.messages, messages)));
  const results = pairResults(reply, trips ?? [], added);
  const older =
    stored || sendsOnlyNews(previous.sent)
      ? []
      : traceOlderReplies(previous.sent.messages, messages, sentBack?.start ?? messages.length, context);
  return { trips, inToolLoop: sentBack !== null && inToolLoop(messages, sentBack), older, results, added };
}

/** How many of `later`'s messages only repeat `earlier`. */
function sharedCount(earlier: readonly Message[], later: readonly Message[]): number {
  const old = historyOf(earlier);
  const seen = new Set(old.hashes);
  return historyOf(later, undefined, [old]).hashes.findLastIndex((hash) => seen.has(hash));
}

/** The instructions and tools of `prompt` that `earlier` did not have. */
export function newSetup(prompt: Prompt, earlier: Prompt | undefined): { system: Part[]; newTools: string[] } {
  // The server held them, so this is only the client sending them again.
  if (earlier?.held?.instructions && earlier.previousResponseId) return { system: [], newTools: [] };
  const said = new Set(earlier ? instructionsOf(earlier).map(wordsOf) : []);
  const offered = new Set(earlier?.tools.map(toolName));
  return {
    system: instructionsOf(prompt).filter((part) => !said.has(wordsOf(part)) && !(earlier && isBillingLine(part))),
    newTools: prompt.tools.map(toolName).filter((name) => !offered.has(name)),
  };
}

/** `messages` without those parts, and without any message that is left empty. */
export function withoutParts(messages: readonly Message[], parts: Iterable<Part>): Message[] {
  const shown = new Set(parts);
  return messages
    .map((message) => ({ ...message, parts: message.parts.filter((part) => !shown.has(part)) }))
    .filter((message) => message.parts.length > 0);
}
