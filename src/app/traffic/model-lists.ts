import { apiOfUrl } from '../../apis';
import { readModels } from '../../apis/common/endpoints/models';
import { urlOnServer } from '../../apis/common/endpoints/side-request';
import { DIALECTS } from '../../apis/dialects';
import type { Capture } from '../../model/capture';
import { withoutHeaders } from '../../model/headers';
import type { ProxyControl } from '../../model/proxy-control';
import { isServerApi } from '../../model/server';
import { lacksModels } from '../../model/server-fix';
import type { CaptureService } from '../../service/captures';
import { filingOf } from '../../store/exchanges';
import { findSession } from '../../store/sessions';
import { parseBytes } from '../../wire/parse';
import type { Core } from '../core';

const PATIENCE_MS = 2000;

/** The models of the server that an exchange went to, asked for as its client would, with its credential if that is known. */
export async function askForModels(proxy: ProxyControl, key: number | null, capture: Capture): Promise<string[]> {
  const { request, route, baseUrl } = capture;
  const api = apiOfUrl(request.url);
  if (!isServerApi(api)) return [];
  // The list stands beside the call that the server has just answered.
  const call = request.url.split('?')[0] + new URL(baseUrl ?? 'http://server').search;
  const url = urlOnServer(request.url, call, api, DIALECTS[api].endpoints.modelsPath);
  const maskedKey = /[?&](key=[^&]*)/.exec(request.url)?.[1];
  const headers = withoutHeaders(request.headers, 'content-type', 'content-encoding', 'transfer-encoding', 'accept');
  const ticket = `models ${key}`;
  const timer = setTimeout(() => proxy.hangUp(ticket).catch(() => {}), PATIENCE_MS);
  const order = {
    credentialsOf: key,
    wayOut: { route, baseUrl },
    request: { method: 'GET', url: maskedKey ? `${url}${url.includes('?') ? '&' : '?'}${maskedKey}` : url, headers },
    body: new Uint8Array(),
    rules: 'enabled',
    record: null,
  } as const;
  const { body } = await proxy.send(order, ticket).finally(() => clearTimeout(timer));
  return readModels(parseBytes(body))?.map(({ name }) => name) ?? [];
}

/** For `fix`: reading an exchange whose model was refused looks up the server's models, so that its finding has a fix. */
export function lookingUpModels(core: Core, captures: CaptureService): CaptureService {
  const { archive, intake, db, feed } = core;
  return {
    ...captures,
    async getExchange(query) {
      const detail = await captures.getExchange(query);
      const { id, findings, session } = detail;
      // The host in someone else's recording is not asked.
      if (!lacksModels(findings) || findSession(db, session)?.kind === 'import') return detail;
      const capture = archive.load(id);
      const ask = (): Promise<string[]> => core.askForModels(intake.keyOf(id), capture);
      if (!(await archive.serverModels.lookUp(capture, ask))) return detail;
      const summary = archive.derive(filingOf(db, id), capture);
      if (JSON.stringify(summary.findings) !== JSON.stringify(findings)) feed.publish({ type: 'exchange', summary });
      return { ...detail, findings: summary.findings };
    },
  };
}
