import type { Api } from '../../model/capture';
import { UserError } from '../../model/errors';
import { formatPath, isObject, type Json, type JsonObject } from '../../model/json';
import { allParts, type Loss, type Message, type Prompt, type ToolSpec } from '../../model/prompt';
import type { ServerApi } from '../../model/server';
import { mayBeRounded, parseExactly } from '../../wire/exact-integers';
import { jsonFault } from '../../wire/parse';
import { printRepeating } from '../../wire/repeat-printer';
import { utf8 } from '../../wire/text';
import { formOfRequest } from '../bedrock/read-request';
import { writeRequest, writerOf } from '../common/requests/edit-request';
import { modelInUrl } from '../common/requests/read-prompt';
import { Source } from '../common/requests/request-writer';
import { DIALECTS } from '../dialects';
import { detach, dropForeign, isCited, pairCalls } from './history';
import { Losses, loseSettings, loseUnfitting, loseUnreadFields } from './losses';
import { asFunctions } from './tools';
import { arrangeTurns } from './turns';

export interface TranslatedRequest {
  body: JsonObject;
  bytes: Uint8Array;
  /** The path and query in the server's API, from its root. */
  path: string;
  /** What the client asked, as it was read. */
  prompt: Prompt;
  /** The client's own tool for each function that the server is given. */
  declared: Map<string, ToolSpec>;
  losses: Loss[];
}

/** The body to translate, with its big integers unrounded. `parsed` is what the usual parser made of the bytes. */
export function readExactly(bytes: Uint8Array, parsed: Json | undefined): JsonObject {
  if (bytes.length === 0) throw new UserError('The request has no body.');
  const body = mayBeRounded(parsed) ? parseExactly(utf8(bytes)) : parsed;
  if (body === undefined) throw new UserError(`The request's body ${jsonFault(utf8(bytes))}.`);
  if (!isObject(body)) throw new UserError("The request's body is not a JSON object.");
  return body;
}

/**
 * A request in another API. The same request always gives the same bytes. Throws a `UserError` where it cannot be said.
 *
 * `adapt` changes the prompt once its tools are functions and its parts say nothing of their API. A part that it puts in
 * is taken as the server's own, and keeps its signature. Every other part loses it.
 */
export function translateRequest(
  { api, url, body }: { api: Exclude<Api, 'http'>; url: string; body: JsonObject },
  to: ServerApi,
  adapt = (prompt: Prompt): Prompt => prompt,
): TranslatedRequest {
  const read = DIALECTS[api].readPrompt(body, url);
  const prompt = { ...read, model: read.model ?? modelInUrl(url) };
  const [client, server] = [writerOf(formOfRequest(api, body, url)), DIALECTS[to].requests];

  const losses = new Losses();
  loseUnreadFields(client, body, prompt, losses);
  if (prompt.held) {
    const field = formatPath(prompt.held.path);
    throw new UserError(
      `The request continues a history that it only names in ${field}, and this server cannot look it up.`,
    );
  }
  const functions = asFunctions(client.leave?.(prompt) ?? prompt, losses);
  const detached = detach(functions.prompt, losses);
  const adapted = dropForeign(adapt(detached), new Set(allParts(detached)), losses);
  // A passage is cut into texts where its citations begin and end.
  const cited = new Set(prompt.messages.filter(({ parts }) => parts.some(isCited)).map(({ path }) => path));
  const inPieces = ({ path }: Message): boolean => client.has.textInPieces || cited.has(path);
  const arranged = arrangeTurns(pairCalls(adapted), DIALECTS[to], inPieces, losses);
  if (arranged.messages.length === 0) throw new UserError('The request has no messages.');
  // Only one reply can be translated back.
  const single = { ...arranged, generation: { ...arranged.generation, choices: undefined } };
  const fitted = server.enter?.(single) ?? single;
  loseUnfitting(arranged, fitted, losses);

  const written = writeRequest(to, { ...fitted, messages: fitted.messages.filter(({ parts }) => parts.length > 0) });
  const settings = DIALECTS[to].readPrompt(server.head(fitted, new Source()), written.path).generation;
  loseSettings(arranged.generation, settings, losses);
  const finished = server.finish?.(written.body, fitted) ?? written.body;
  return {
    body: finished,
    bytes: printRepeating(finished, prompt.messages[0] ?? prompt),
    path: written.path,
    prompt,
    declared: functions.declared,
    losses: losses.list(),
  };
}
