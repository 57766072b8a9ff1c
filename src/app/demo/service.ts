import { mergeChoices } from '../../faults/rules';
import { UserError } from '../../model/errors';
import type { JsonObject } from '../../model/json';
import type { SendOrder } from '../../model/proxy-control';
import { sameServer } from '../../model/server';
import { upstreamOf } from '../../model/settings';
import type { ExchangeSummary } from '../../service/captures';
import type { DemoService } from '../../service/engine';
import type { ServiceContext } from '../context';
import { sendRequest } from '../traffic/send';
import { FIRST_REQUEST, FOLLOW_UP } from './script';
import { demoUrl } from './server';

type Sending = Pick<SendOrder, 'rules' | 'repair' | 'record'>;

export function createDemoService(context: ServiceContext): DemoService {
  let opening: Promise<{ session: number }> | null = null;

  async function send(url: string, body: JsonObject, sending: Sending): Promise<{ id: number }> {
    const { key, failure } = await sendRequest(context, {
      credentialsOf: null,
      request: { method: 'POST', url, headers: [['content-type', 'application/json']] },
      body: Buffer.from(JSON.stringify(body)),
      ...sending,
    });
    const id = key === null ? null : context.idOf(key);
    if (id === null || failure) throw new UserError(`The demo did not finish. ${failure ?? 'Nothing was recorded.'}`);
    return { id };
  }

  async function open(): Promise<{ session: number }> {
    context.proxy();
    const url = await demoUrl();
    const session = context.createSession('Demo', 'demo').id;
    await send(url, FIRST_REQUEST, { rules: [], record: { session, resendOf: null } });
    return { session };
  }

  async function faultyIn(session: number): Promise<ExchangeSummary | undefined> {
    const { exchanges } = await context.captures.listExchanges({ filter: { session }, after: 0, limit: 1 });
    return context.kindOfSession(session) === 'demo' ? exchanges[0] : undefined;
  }

  async function forgetLessons({ url }: ExchangeSummary): Promise<void> {
    await context.changeSettings(({ learned }) => ({
      learned: learned.filter(({ upstream }) => !sameServer(upstream, upstreamOf(url))),
    }));
  }

  return {
    runDemo() {
      opening ??= open().finally(() => {
        opening = null;
      });
      return opening;
    },

    async continueDemo({ session, scene }) {
      const faulty = await faultyIn(session);
      if (!faulty) throw new UserError('This demo has been deleted. Play it again.');
      if (scene === 'fix') {
        // The repair is whatever the findings name. It holds for this request only, and changes no setting.
        const rules = mergeChoices(faulty.findings.flatMap(({ fix }) => fix ?? []));
        return send(faulty.url, FIRST_REQUEST, { rules, record: { session, resendOf: faulty.id } });
      }
      await forgetLessons(faulty);
      return send(faulty.url, FOLLOW_UP, { rules: 'enabled', repair: 'lossless', record: { session, resendOf: null } });
    },

    async endDemo({ session }) {
      const faulty = await faultyIn(session);
      if (faulty) await forgetLessons(faulty);
    },
  };
}
