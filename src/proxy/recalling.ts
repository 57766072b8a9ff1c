import { keep } from '../apis/common/endpoints/endpoints';
import type { RequestHead } from '../model/capture';
import { NO_RECALL, type Recall } from '../model/decoded';
import { messageOf } from '../model/errors';
import type { ProxyContext } from './context';
import { type ExchangeCopy, maskRequest } from './exchange-copy';
import type { PlacedPassage } from './placed-passage';

/** Long enough for a busy machine: a request that goes on unrepaired is usually refused, which costs more than a wait. */
const DEADLINE_MS = 3000;

/** What one request needs from the recorder. A recorder that stalls or is down holds it up for a moment at most. */
export class Recalling {
  private replies: Promise<Recall> | undefined;

  constructor(
    private readonly context: ProxyContext,
    private readonly copy: ExchangeCopy,
    private readonly head: RequestHead,
  ) {}

  /** `isRecorded` says that the recorder has these very bytes, so that they need not be sent to it again. */
  async for(passage: PlacedPassage, body: Uint8Array, isRecorded: boolean): Promise<Recall> {
    if (passage.recalls(body)) {
      const loss = 'Rules that need earlier replies ran without them.';
      this.replies ??= this.inTime(this.askForReplies(body, isRecorded), NO_RECALL, loss);
    }
    await this.restoreForgotten(passage, body);
    return (await this.replies) ?? NO_RECALL;
  }

  private async askForReplies(body: Uint8Array, isRecorded: boolean): Promise<Recall> {
    const { feed, link } = this.context;
    // The reply that this request answers may still be in the copy feed.
    await feed.flush();
    const known = isRecorded ? await link.recallRecorded(this.copy.key, body.length) : null;
    return known ?? link.recall(maskRequest(this.head), body);
  }

  /** Each response that is found may name another. One that is not found is for the translator to refuse. */
  private async restoreForgotten(passage: PlacedPassage, body: Uint8Array): Promise<void> {
    const { link, responses } = this.context;
    const asked = new Set<string>();
    for (;;) {
      const keys = passage.forgotten(body).filter((key) => !asked.has(key));
      if (keys.length === 0) return;
      for (const key of keys) asked.add(key);
      const entries = await this.inTime(link.recallForgotten(keys), [], 'A stored response could not be looked up.');
      keep(responses, entries);
    }
  }

  /** Without an answer, the exchange notes the `loss` and goes on with `otherwise`. */
  private async inTime<Answer>(answer: Promise<Answer>, otherwise: Answer, loss: string): Promise<Answer> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error(`The recorder did not answer within ${DEADLINE_MS} ms.`)), DEADLINE_MS);
    });
    try {
      return await Promise.race([answer, late]);
    } catch (error) {
      this.copy.note({ kind: 'recall-missed', message: `${loss} ${messageOf(error)}` });
      return otherwise;
    } finally {
      clearTimeout(timer);
    }
  }
}
