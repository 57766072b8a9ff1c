import type { Api } from '../model/capture';
import { DIALECTS } from './dialects';

export interface Features {
  resultMedia?: boolean;
  resultErrors?: boolean;
  /** A result may be an empty text. */
  emptyResults?: boolean;
  /** All results of a turn are parts of the user's next message. */
  resultsInUserTurn?: boolean;
  /** A result finds its call by the tool's name and by order, and ids are optional. */
  resultsByName?: boolean;
  /** The arguments of a call are an object where Chat Completions has JSON text. */
  objectArguments?: boolean;
  /** The conversation may go on before a call is answered, and a call may be answered several times. */
  runningCalls?: boolean;
  /** Instructions have a field outside the history. */
  systemField?: boolean;
  /** The history may hold system messages. */
  laterSystem?: boolean;
  /** Thinking is signed, and its signature may be bound to the prompt before it. */
  boundThinking?: boolean;
  /** The model goes on from a last message of the assistant's, and its reply does not repeat that. */
  prefill?: boolean;
  /** The model's own turns may hold images and files. */
  modelMedia?: boolean;
  /** Clients keep a streamed reply as the pieces that it came in, which are one text. */
  textInPieces?: boolean;
  /** Calls can also be made as messages on a WebSocket. */
  socketCalls?: boolean;
}

/** What an API's requests have a place for. Code outside this folder asks this, and not the API's name. */
export const featuresOf = (api: Api): Features => (api !== 'http' && DIALECTS[api].requests?.has) || {};
