import { isChatModel, readModels } from '../apis/common/endpoints/models';
import { urlOnServer } from '../apis/common/endpoints/side-request';
import { DIALECTS } from '../apis/dialects';
import { Recent } from '../model/recent';
import type { ServerApi } from '../model/server';
import { parseBytes } from '../wire/parse';
import type { Treatment } from './setup';
import { headersFor, movedTo, type Target, urlOf } from './targets';
import type { ServerReply } from './upstream/server-reply';
import type { Upstream } from './upstream/upstream';

/** Agents ask for these by themselves, and no server of local models has them. */
const VENDORS_OWN = /^(claude-|gemini-|gpt-\d|o\d+(-|$)|codex-)/;
const FRESH_MS = 10_000;
const SERVERS_KEPT = 100;
const LIST = { bytes: 1024 * 1024, ms: 2000 };

function askForList(upstream: Upstream, from: Target, api: ServerApi): Promise<ServerReply> {
  const baseUrl = from.isBaseUrl ? from.server.href : null;
  const target = movedTo(from, urlOnServer(urlOf(from), baseUrl, api, DIALECTS[api].endpoints.modelsPath));
  const signal = AbortSignal.timeout(LIST.ms);
  return upstream.send({ target, method: 'GET', headers: headersFor(target, []), body: null, signal, now: Date.now });
}

/** A server with one local model is meant to use it, whichever of its vendor's models a translated agent asks for. */
export class OnlyModels {
  private readonly known = new Recent<string, { at: number; asked: Promise<void>; name?: string }>(SERVERS_KEPT);

  /** Asks for the server's list unless it is fresh. Without an answer, names pass as they are. */
  async refresh(upstream: Upstream, target: Target, api: ServerApi): Promise<void> {
    const server = target.route ?? target.server.host;
    const last = this.known.get(server);
    if (last && Date.now() - last.at < FRESH_MS) return last.asked;
    const entry = { ...last, at: Date.now(), asked: Promise.resolve() };
    entry.asked = askForList(upstream, target, api)
      .then(async (reply) => {
        const names = (readModels(parseBytes(await reply.peek(LIST))) ?? [])
          .map(({ name }) => name)
          .filter(isChatModel);
        entry.name = names.length === 1 ? names[0] : undefined;
      })
      .catch(() => {});
    this.known.set(server, entry);
    return entry.asked;
  }

  /** `asked` is the client's name for the model. A mapping of the user's own comes first. */
  apply(treatment: Treatment, asked: string | null): Treatment {
    const isUnmapped = asked !== null && treatment.model === asked && VENDORS_OWN.test(asked);
    const only = isUnmapped && treatment.api && treatment.hasLocalModels && this.known.get(treatment.upstream)?.name;
    return only && only !== `${asked}:latest` ? { ...treatment, model: only } : treatment;
  }
}
