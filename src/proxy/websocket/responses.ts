import { LAST_EVENT } from '../../apis/responses/socket';
import { messageOf } from '../../model/errors';
import { asObject, asString, type JsonObject, parseJson } from '../../model/json';
import { utf8 } from '../../wire/text';
import type { ExchangeCopy } from '../exchange-copy';
import { afterEnd, type ReplyClient, type ReplyLeg } from '../reply-leg';
import { passageSetup, RequestLeg } from '../request-leg';
import { treatmentFor } from '../setup';
import type { Handshake } from './handshake';
import { type Carrier, type Closure, type End, opposite, type Peers, plainCarrier } from './relay';
import { carryTranslated, isTranslated } from './translated';

/** One `response.create`, once it has been sent. */
interface Call {
  copy: ExchangeCopy;
  reply: ReplyLeg;
  answered: boolean;
  /** Of its response, once an event has named it. */
  id?: string;
}

/** The calls with one `stream_id`. The server answers them in order. */
interface Lane {
  calls: Call[];
  /** A call that has had an `error` in the middle of its response, which a `response.failed` may still follow. */
  failing?: { call: Call; timer: NodeJS.Timeout };
  /** Messages wait their turn behind one that is held or being rewritten. */
  sending: Promise<void>;
}

const FAILURE_FOLLOWS_MS = 1000;

const responseIdOf = (event: JsonObject): string | undefined => asString(asObject(event.response).id) ?? undefined;

/** Carries Responses over a WebSocket. Each response is an exchange of its own, with the rules of its moment. */
export class ResponsesCarrier implements Carrier {
  private readonly lanes = new Map<string, Lane>();
  private readonly recordings = new Set<ExchangeCopy>();
  /** For messages that belong to no response. */
  private strays: Carrier | null = null;
  private open = true;
  /** The socket outlives each reply, so only messages reach it. */
  private readonly client: ReplyClient = {
    write: (bytes) => {
      this.peers.client.send(bytes, false);
      return true;
    },
    head() {},
    end() {},
    cut() {},
  };

  constructor(
    private readonly peers: Peers,
    private readonly handshake: Handshake,
  ) {}

  message(from: End, bytes: Buffer, binary: boolean): void {
    const event = asObject(binary ? null : parseJson(bytes.toString()));
    if (from === 'server') this.fromServer(event, bytes, binary);
    else this.fromClient(event, bytes, binary);
  }

  closed(closure: Closure): void {
    this.open = false;
    for (const lane of this.lanes.values()) this.endFailing(lane);
    for (const call of [...this.lanes.values()].flatMap((lane) => lane.calls)) call.reply.cut();
    for (const copy of this.recordings) copy.close(closure.outcome, closure.failure);
    this.strays?.closed(closure);
  }

  private laneOf(event: JsonObject): Lane {
    const id = asString(event.stream_id) ?? '';
    const lane = this.lanes.get(id) ?? { calls: [], sending: Promise.resolve() };
    this.lanes.set(id, lane);
    return lane;
  }

  private fromClient(event: JsonObject, bytes: Buffer, binary: boolean): void {
    const lane = this.laneOf(event);
    if (event.type !== 'response.create') {
      lane.sending = lane.sending.then(() => this.aside(lane.calls[0], 'client', bytes, binary));
    } else if (isTranslated(this.handshake, event)) {
      lane.sending = lane.sending.then(() => carryTranslated(this.peers.client.socket, this.handshake, event, bytes));
    } else this.create(event, bytes);
  }

  private create(event: JsonObject, bytes: Buffer): void {
    const { entrance, target, request, reply, begin } = this.handshake;
    const { context, run } = entrance;
    const copy = begin();
    this.recordings.add(copy);
    void copy.ended.then(() => this.recordings.delete(copy));
    copy.chunk('request', bytes);
    const setup = passageSetup(context, target, (model) => treatmentFor(context.setup, run, target, model));
    const leg = new RequestLeg(context, copy, request, setup, context.setup.settings.breakpoints);
    const lane = this.laneOf(event);

    const send = async (): Promise<void> => {
      const edited = leg.readsBody ? await leg.run(bytes) : null;
      if (copy.closed) return;
      if (edited && 'answer' in edited) throw new Error(utf8(edited.answer.body));
      this.peers.server.send(edited?.body ?? bytes, false);
      // The handshake is long past, so only the body can change.
      if (edited?.body) copy.forwarded(request, edited.body);
      lane.calls.push({ copy, reply: leg.startReply(this.client, reply, true), answered: false });
    };
    lane.sending = lane.sending.then(send).catch((error) => this.drop(event, copy, messageOf(error)));
  }

  /** Answers a call in the server's place. */
  private drop({ stream_id }: JsonObject, copy: ExchangeCopy, message: string): void {
    const error = { type: 'invalid_request_error', code: null, message };
    const bytes = Buffer.from(JSON.stringify({ type: 'error', status: 400, stream_id, error }));
    this.peers.client.send(bytes, false);
    copy.head('delivered', this.handshake.reply);
    copy.chunk('delivered', bytes);
    copy.close('interrupted', message);
  }

  private fromServer(event: JsonObject, bytes: Buffer, binary: boolean): void {
    const named = this.laneOf(event);
    // Some servers do not echo `stream_id`.
    const isBusy = ({ calls, failing }: Lane): boolean => calls.length > 0 || failing !== undefined;
    const unlabelled = event.stream_id === undefined && !isBusy(named);
    const lane = (unlabelled && [...this.lanes.values()].find(isBusy)) || named;
    const failing = lane.failing?.call;
    const id = responseIdOf(event);
    if (failing && event.type === 'response.failed' && (id ?? failing.id) === (failing.id ?? id)) {
      this.pass(failing, bytes);
      this.endFailing(lane);
      return;
    }
    this.endFailing(lane);
    const [call] = lane.calls;
    if (!call || binary) {
      this.aside(call, 'server', bytes, binary);
      return;
    }
    const hadBegun = call.answered;
    call.id ??= id;
    this.pass(call, bytes);
    if (!LAST_EVENT.test(asString(event.type) ?? '')) return;
    lane.calls.shift();
    if (event.type === 'error' && hadBegun)
      lane.failing = { call, timer: setTimeout(() => this.endFailing(lane), FAILURE_FOLLOWS_MS) };
    else this.end(call);
  }

  private pass(call: Call, bytes: Buffer): void {
    const { copy, reply } = call;
    if (!call.answered) copy.head('response', this.handshake.reply);
    call.answered = true;
    reply.write(bytes);
    copy.chunk('response', bytes);
  }

  private end({ copy, reply }: Call): void {
    afterEnd(reply.end(), () => copy.close('complete'));
  }

  private endFailing(lane: Lane): void {
    const { failing } = lane;
    if (!failing) return;
    lane.failing = undefined;
    clearTimeout(failing.timer);
    this.end(failing.call);
  }

  /** Passes on a message that is neither a call nor one of its events. */
  private aside(call: Call | undefined, from: End, bytes: Buffer, binary: boolean): void {
    if (!this.open) return;
    if (call) {
      this.peers[opposite(from)].send(bytes, binary);
      call.copy.message(from, bytes, binary);
      return;
    }
    if (!this.strays) {
      const copy = this.handshake.begin();
      copy.head('response', this.handshake.reply);
      this.strays = plainCarrier(this.peers, copy);
    }
    this.strays.message(from, bytes, binary);
  }
}
