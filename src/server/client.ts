import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { messageOf, revived, type SentError, UserError } from '../model/errors';
import { type Service, serviceOver } from '../service/service';

type Answer = { result?: unknown; error?: SentError };

/** The service of the engine whose page is at `ui`. It avoids Node's fetch, which gives up on a call after 300 s. */
export function serviceAt(ui: string): Service {
  const token = new URL(ui).searchParams.get('token');
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  async function post(method: string, body: string): Promise<Answer> {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      // An agent of its own, since the shared one may follow HTTP_PROXY, which `midstream run` points at us.
      request(new URL(`/api/${method}`, ui), { method: 'POST', headers, agent: false }, resolve)
        .on('error', reject)
        .end(body);
    });
    return (await json(response)) as Answer;
  }
  return serviceOver(async (method, argument) => {
    const answer = await post(method, JSON.stringify(argument ?? {})).catch((error) => {
      throw new UserError(`The running Midstream did not answer (${messageOf(error)}).`);
    });
    if (answer.error) throw revived(answer.error);
    return answer.result;
  });
}
