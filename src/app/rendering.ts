import { z } from 'zod';
import { identifyServer } from '../faults/identify-server';
import { type Capture, serverSaw } from '../model/capture';
import { isCredentialHeader } from '../model/credential-names';
import type { Subject } from '../model/decoded';
import { UserError } from '../model/errors';
import { asObject, asString } from '../model/json';
import { upstreamOf } from '../model/settings';
import { baseOf, underRoot } from '../probe/base-url';
import { renderPrompt } from '../probe/rendering';
import { type Renderer, SERVER_RENDERERS } from '../probe/rendering/renderers';
import { askJson, type Sender, withKey } from '../probe/sender';
import { endpointOf, isThisMachine } from '../proxy/addresses';
import { recogniseServer } from '../servers/recognise';
import type { RenderingService, RenderOrder } from '../service/rendering';
import type { ServiceContext } from './context';
import { wayOutNamed } from './settings/server-named';
import { senderFor, TYPED_KEY } from './traffic/sender';
import { validate } from './validate';

const ORDER = z.object({
  id: z.number().int(),
  template: z.string().optional(),
  upstream: z.string().optional(),
  key: TYPED_KEY,
});

const QUOTED_CHARACTERS = 400;

/** The query of a model call, such as `?beta=true`, is no part of its server's address. */
const serverOf = (capture: Capture): string => baseOf(serverSaw(capture).url.replace(/\?.*/s, ''));

const profileOf = (subject: Subject): string | undefined => identifyServer(subject.serverLeg ?? subject)?.profile;

/** The request itself goes only to a server of a kind that can render it. */
async function rendererAt(url: string, send: Sender, guess: string | undefined): Promise<Renderer> {
  const host = upstreamOf(url);
  const recognised = await recogniseServer(async (path) => (await askJson(send, underRoot(url, path))).json);
  const create = SERVER_RENDERERS.get(recognised?.profile ?? guess ?? '');
  if (!create)
    throw new UserError(
      `${host} cannot show its prompt: only llama.cpp, Ollama and vLLM can. Give the model's template file.`,
    );
  return create(async (path, body) => {
    const { status, json, text } = await askJson(send, underRoot(url, path), body);
    if (status < 300) return json;
    const words = asString(asObject(json.error).message ?? json.error ?? json.message) ?? text;
    throw new UserError(`${host} did not render the request (${status}): ${words.trim().slice(-QUOTED_CHARACTERS)}`);
  });
}

export function createRenderingService(context: ServiceContext): RenderingService {
  function serverRenderer(
    subject: Subject,
    { id, upstream, key }: RenderOrder,
    signal?: AbortSignal,
  ): Promise<Renderer> {
    if (upstream) {
      const wayOut = wayOutNamed(upstream, context.settings());
      const send = withKey(senderFor(context, { wayOut, credentialsOf: null }, signal), key);
      return rendererAt(wayOut.baseUrl, send, undefined);
    }
    const { capture } = subject;
    const credentialsOf = context.keyOf(id);
    const send = senderFor(
      context,
      { wayOut: { route: capture.route, baseUrl: capture.baseUrl }, credentialsOf },
      signal,
    );
    const held = credentialsOf === null ? [] : capture.request.headers.filter(([name]) => isCredentialHeader(name));
    const asCaptured: Sender = (request) => send({ ...request, headers: [...request.headers, ...held] });
    return rendererAt(serverOf(capture), key ? withKey(send, key) : asCaptured, profileOf(subject));
  }

  return {
    async renderPrompt(given, signal) {
      const order = validate(ORDER, given, 'The request');
      const subject = context.inspect(order.id);
      const { prompt } = subject.request;
      if (!prompt) throw new UserError(`Exchange ${order.id} is not a readable model request.`);
      if (order.template === undefined)
        return renderPrompt(subject, await serverRenderer(subject, order, signal), !order.upstream);
      const { templateRenderer } = await import('../probe/rendering/template-file');
      return renderPrompt(subject, templateRenderer(order.template, prompt.tools.length > 0), false);
    },

    async getServerOf({ id }) {
      const subject = context.inspect(id);
      const url = serverOf(subject.capture);
      const renders = SERVER_RENDERERS.has(profileOf(subject) ?? '');
      const { session } = await context.captures.getExchange({ id });
      const kind = context.kindOfSession(session);
      const { routes, upstream } = context.settings();
      const inSettings = [upstream, ...routes.map((route) => route.url)];
      const known = kind !== 'import' || inSettings.some((each) => each && upstreamOf(each) === upstreamOf(url));
      return { url, known, local: known && renders && isThisMachine(endpointOf(new URL(url)).host) };
    },
  };
}
