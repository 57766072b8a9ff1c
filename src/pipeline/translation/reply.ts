import { BlockEventReader } from '../../apis/common/replies/block-events';
import { ownFailure } from '../../apis/common/replies/failure';
import { isInOneOrder, ONE_ORDER, type ReplyContext, type StreamWriter } from '../../apis/common/replies/reply-form';
import type { Block, Content, Usage } from '../../model/block';
import type { BlockEvent, Ending, Failure } from '../../model/block-event';
import { headerValue } from '../../model/headers';
import type { Loss } from '../../model/prompt';
import type { ServerApi } from '../../model/server';
import type { Pipe, ReplyHead } from '../reply-pipe';
import { errorAnswer, failureOfThrown, headersFor } from './answers';
import { type Asked, ClientBlocks } from './client-blocks';

/** Turns the body of a server's reply into the client's, which ends in good form even where the connection was cut. */
export interface ReplyTranslator extends Pick<Pipe, 'head' | 'apart' | 'push' | 'end'> {
  /** What to send after a long silence. */
  idle?(): Uint8Array[];
}

export interface ReplyOrder extends Asked {
  api: ServerApi;
  context: ReplyContext;
  /** Where this client needs another than its API's. */
  signOfLife?: string;
  /** The prompt's tokens, until the server has counted them. */
  estimate(): number;
  lose(loss: Loss): void;
}

/** The reply to a model call. Nothing here throws. */
export class TranslatedReply implements ReplyTranslator {
  head: ReplyHead | null = null;
  apart: Uint8Array | undefined;
  private readonly reader: BlockEventReader;
  private readonly blocks: ClientBlocks;
  private readonly writer: StreamWriter | null;
  /** For a whole reply. */
  private readonly closed: Content[] = [];
  private out = '';
  private isOver = false;

  constructor(
    private readonly order: ReplyOrder,
    private readonly served: ReplyHead,
  ) {
    this.writer = order.streamed ? order.form.stream(order.context) : null;
    this.reader = new BlockEventReader(order.issuer.api, served, (event) => this.take(event));
    this.blocks = new ClientBlocks(
      order,
      (event) => this.write(event),
      (index, what, material) => order.lose({ place: `block ${index}`, what, material }),
    );
    if (served.status >= 300 && served.status < 400) {
      const to = headerValue(served.headers, 'location')?.split('?')[0];
      this.fail(ownFailure(502, `The server redirects to ${to}. Give Midstream that address as the upstream.`));
    }
  }

  push(chunk: Uint8Array): Uint8Array[] {
    return this.run(() => this.reader.push(chunk));
  }

  end(clean: boolean): Uint8Array[] {
    const last = this.run(() => this.reader.end(clean));
    const what = 'What the server sent after the end of its reply is left out.';
    if (this.reader.wentOn) this.order.lose({ place: 'blocks', what, material: true });
    return last;
  }

  idle(): Uint8Array[] {
    return this.run(() => {
      if (this.head && this.writer && !this.isOver) this.out += this.order.signOfLife ?? this.writer.keepAlive();
    });
  }

  private run(step: () => void): Uint8Array[] {
    try {
      step();
    } catch (error) {
      this.fail(failureOfThrown(error));
    }
    const text = this.out;
    this.out = '';
    if (!text) return [];
    // Only a bare error follows an event without being one.
    const bareAt = this.isOver ? text.lastIndexOf('\n\n{') + 2 : 0;
    if (bareAt < 2) return [Buffer.from(text)];
    this.apart = Buffer.from(text.slice(bareAt));
    return [Buffer.from(text.slice(0, bareAt)), this.apart];
  }

  private take(event: BlockEvent): void {
    if (this.isOver) return;
    if (event.type === 'delta') this.blocks.delta(event.text);
    else if (event.type === 'open') this.blocks.open(event.block, (event.block as Block).index);
    else if (event.type === 'close') this.blocks.close(event.block);
    else if (event.type === 'end') this.finish(event);
    else if (event.type === 'fail') this.fail(event.failure);
    else if (this.writer) this.startStream(event.usage.input ? event.usage : { input: this.order.estimate() });
  }

  private startStream(usage: Usage): void {
    if (!this.writer) return;
    this.head = { status: 200, headers: headersFor(this.writer.contentType, this.served.headers) };
    this.write({ type: 'start', id: null, model: this.reader.reply.model, usage });
  }

  private write(event: BlockEvent): void {
    if (this.writer) this.out += this.writer.write(event);
    else if (event.type === 'close') this.closed.push(event.block);
  }

  private finish(served: Ending): void {
    const { form, context, lose } = this.order;
    const { choices, model } = this.reader.reply;
    const end = { ...served, reason: this.blocks.end(served.reason, choices[0].blocks) };
    if (choices.length > 1) lose({ place: 'choices', what: 'Only the first reply is passed on.', material: true });
    if (this.writer) this.write({ type: 'end', ...end });
    else {
      const { closed: blocks } = this;
      if (!form.listsBlocks && !isInOneOrder(blocks)) lose({ place: 'blocks', what: ONE_ORDER, material: false });
      this.out = form.whole({ ...end, id: null, model, blocks }, context);
      this.head = { status: 200, headers: headersFor('application/json', this.served.headers) };
    }
    this.isOver = true;
  }

  /** Clients retry on a status and not on an error in a stream, so a reply that has not begun gets one. */
  private fail(failure: Failure): void {
    const { api, form } = this.order;
    if (this.isOver) return;
    this.isOver = true;
    if (!this.head && form.failsInStream?.(failure)) this.startStream({});
    if (this.head) this.write({ type: 'fail', failure });
    else {
      const { body, ...head } = errorAnswer(api, failure, this.served.headers);
      this.head = head;
      this.out = String(body);
    }
  }
}
