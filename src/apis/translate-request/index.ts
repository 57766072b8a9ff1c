import type { Api } from '../../model/capture';
import { UserError } from '../../model/errors';
import { formatPath, isObject } from '../../model/json';
import { allParts, type Loss, type Prompt, type ToolSpec } from '../../model/prompt';
import { mayBeRounded, parseExactly } from '../../wire/exact-integers';
import { type BodyParser, jsonFault, parseBytes } from '../../wire/parse';
import { printRepeating } from '../../wire/repeat-printer';
import { utf8 } from '../../wire/text';
import { formOfRequest } from '../bedrock/read-request';
import { writeRequest, writerOf } from '../common/requests/edit-request';
import { modelInUrl } from '../common/requests/read-prompt';
import { Source } from '../common/requests/request-writer';
import { DIALECTS } from '../dialects';
import { arrangeTurns, detach, dropForeign, pairCalls } from './history';
import { Losses, loseSettings, loseUnfitting, loseUnreadFields } from './losses';
import { asFunctions } from './tools';

type ModelApi = Exclude<Api, 'http'>;

export interface TranslatedRequest {
  bytes: Uint8Array;
  /** The path and query in the server's API, from its root. */
  path: string;
  /** What the client asked, as it was read. */
  prompt: Prompt;
  /** The client's own tool for each function that the server is given. */
  declared: Map<string, ToolSpec>;
  losses: Loss[];
}

export interface TranslateOptions {
  /**
   * Changes the prompt once its tools are functions and its parts say nothing of their API. A part that this puts in
   * is taken as the server's own, and keeps its signature. Every other part loses it.
   */
  adapt?(prompt: Prompt): Prompt;
  parse?: BodyParser;
}

/** A request in another API. The same request always gives the same bytes. Throws a `UserError` where it cannot be said. */
export function translateRequest(
  request: { api: ModelApi; url: string; bytes: Uint8Array },
  to: ModelApi,
  { adapt, parse = parseBytes }: TranslateOptions = {},
): TranslatedRequest {
  const { api, url, bytes } = request;
  const parsed = parse(bytes);
  const body = mayBeRounded(parsed) ? parseExactly(utf8(bytes)) : parsed;
  if (body === undefined) throw new UserError(`The request's body ${jsonFault(utf8(bytes))}.`);
  if (!isObject(body)) throw new UserError("The request's body is not a JSON object.");
  const read = DIALECTS[api].readPrompt(body, url);
  const prompt = { ...read, model: read.model ?? modelInUrl(url) };
  const form = formOfRequest(api, body, url);
  const [client, server] = [writerOf(form), writerOf(to)];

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
  const adapted = dropForeign(adapt?.(detached) ?? detached, new Set(allParts(detached)), losses);
  const arranged = arrangeTurns(pairCalls(adapted), server.has, losses);
  if (arranged.messages.length === 0 && arranged.system.length === 0)
    throw new UserError('The request has no messages.');
  const fitted = server.enter?.(arranged) ?? arranged;
  loseUnfitting(arranged, fitted, losses);

  const written = writeRequest(to, { ...fitted, messages: fitted.messages.filter(({ parts }) => parts.length > 0) });
  for (const part of written.unwritten) {
    losses.add(
      part.path,
      `This API has no place for such ${part.kind === 'other' ? 'an image or file' : 'a part'}.`,
      true,
    );
  }
  const settings = DIALECTS[to].readPrompt(server.head(fitted, new Source()), written.path).generation;
  loseSettings(arranged.generation, settings, losses);
  const finished = server.finish?.(written.body, fitted) ?? written.body;
  return {
    bytes: printRepeating(finished, prompt.messages[0] ?? prompt),
    path: written.path,
    prompt,
    declared: functions.declared,
    losses: losses.list(),
  };
}
