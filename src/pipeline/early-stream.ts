import { detectApi, readPrompt } from '../apis';
import { BlockEventReader, withoutServerCalls } from '../apis/common/replies/block-events';
import type { StreamWriter } from '../apis/common/replies/reply-form';
import { DIALECTS } from '../apis/dialects';
import type { RuleRequest } from '../faults/rule';
import { signOfLife } from '../faults/streams/client-gave-up';
import type { RequestHead } from '../model/capture';
import { NO_RECALL } from '../model/decoded';
import { headerValue } from '../model/headers';
import { asObject, type Json } from '../model/json';
import { isServerApi } from '../model/server';
import { framingOf } from '../wire/framers';
import type { ReplyHead } from './reply-pipe';

/**
 * A stream that was opened for the client before the server had answered. If the server's reply is such a stream too,
 * it passes. Any other, a refusal above all, is written into the stream as the client's API has it.
 */
export class EarlyStream {
  readonly head: ReplyHead;
  private reader: BlockEventReader | undefined;
  private written = '';

  /** Null unless the client asked for a stream in which there is a place for a sign of life. */
  static for(head: RequestHead, json: Json | undefined, made: { unique: string; now: number }): EarlyStream | null {
    const api = detectApi(head, json);
    const prompt = readPrompt(api, json, head.url);
    if (!isServerApi(api) || !prompt?.stream) return null;
    const request = { api, url: head.url, headers: head.headers, body: asObject(json), recall: NO_RECALL };
    const writer = DIALECTS[api].replies.stream({ ...request, ...made, model: prompt.model ?? '' });
    return framingOf(writer.contentType) === 'whole' ? null : new EarlyStream(request, writer);
  }

  private constructor(
    private readonly request: RuleRequest,
    private readonly writer: StreamWriter,
  ) {
    this.head = { status: 200, headers: [['content-type', writer.contentType]] };
  }

  signOfLife(): Uint8Array {
    return Buffer.from(signOfLife(this.request));
  }

  /** Takes the head that the client would have had. True if its stream goes on in this one, byte for byte. */
  goesOnWith(head: ReplyHead): boolean {
    const isAlike = framingOf(headerValue(head.headers, 'content-type')) === framingOf(this.writer.contentType);
    if (head.status === 200 && isAlike && !headerValue(head.headers, 'content-encoding')) return true;
    this.reader = new BlockEventReader(
      this.request.api,
      head,
      withoutServerCalls((event) => {
        this.written += this.writer.write(event);
      }),
    );
    return false;
  }

  push(bytes: Uint8Array): Uint8Array {
    this.reader?.push(bytes);
    return this.reader ? this.take() : bytes;
  }

  end(clean: boolean): Uint8Array {
    this.reader?.end(clean);
    return this.take();
  }

  private take(): Uint8Array {
    const bytes = Buffer.from(this.written);
    this.written = '';
    return bytes;
  }
}
