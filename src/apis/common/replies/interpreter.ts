import type { Reply } from '../../../model/block';
import type { Api, ResponseHead } from '../../../model/capture';
import type { Framing, TimedFrame } from '../../../model/frame';
import { asObject, isObject, type JsonObject } from '../../../model/json';
import { jsonFault } from '../../../wire/parse';
import { apiOfEvent, envelopeOf } from '../../detect';
import type { EventReader } from '../../dialect';
import { DIALECTS } from '../../dialects';
import { numeric } from '../content';
import { Assembler } from './assembler';
import { readCutBody } from './cut-body';
import { describeError, errorIn, excerptOf, isHtml } from './errors';
import { eventsOf, isDone, isKeepaliveData, isPlainError, isPlainEvent } from './events';

type ModelApi = Exclude<Api, 'http'>;

/** Bedrock adds this member to the last event of any model's stream. */
const INVOKE_MODEL_END = 'amazon-bedrock-invocationMetrics';

/** Turns the frames of one response into a reply. It keeps no frame. */
export class Interpreter {
  /** Why the first unreadable frame could not be read. */
  problem: string | null = null;
  readonly assembler = new Assembler();
  private readonly readers: Partial<Record<Api, EventReader>> = {};
  private spoken: ModelApi | null = null;
  private isCut = false;

  constructor(
    private readonly api: Api,
    private readonly head: ResponseHead,
  ) {}

  get reply(): Reply {
    const reply = this.assembler.reply;
    const { status, statusText } = this.head;
    if (status >= 400 && !reply.error?.message) reply.error = { message: `HTTP ${status} ${statusText}`.trim() };
    if (this.isCut) reply.terminated = false;
    return reply;
  }

  read(frame: TimedFrame, framing: Framing): void {
    const { assembler, api } = this;
    assembler.cursor.frame = frame.index;
    assembler.cursor.at = frame.at;
    if (this.head.status >= 400) this.readRefusal(frame);
    else if (api !== 'http' && framing === 'whole' && isObject(frame.json))
      this.readWhole(api, frame.json, frame.data ?? '');
    else if (api !== 'http' && isPlainEvent(frame)) this.readObject(api, frame.json, frame.name, frame.data);
    else if (api !== 'http') this.readUnusual(api, frame, framing);
    if (framing === 'whole' && (frame.json !== undefined || api === 'http')) assembler.terminate();
  }

  private readRefusal(frame: TimedFrame): void {
    for (const { json, data, name } of eventsOf(frame)) {
      if (json === undefined) this.assembler.fail({ message: excerptOf(data) });
      else this.assembler.fail((isObject(json) && errorIn(json, name)) || describeError(json));
    }
  }

  private readWhole(api: ModelApi, body: JsonObject, data: string): void {
    const member = envelopeOf(body);
    this.assembler.fail(member ? errorIn(body) : null);
    this.readObject(api, member ? asObject(body[member]) : body, null, data);
  }

  private readObject(asked: ModelApi, json: JsonObject, name: string | null, data: string): void {
    const { assembler } = this;
    assembler.cursor.data = data;
    assembler.cursor.integers = undefined;
    assembler.fail(errorIn(json, name));
    // What the server speaks outranks the path: gateways and InvokeModel answer in their model's own dialect.
    this.spoken ??= apiOfEvent(json, name);
    const api = this.spoken ?? asked;
    this.readers[api] ??= DIALECTS[api].readReply(assembler);
    this.readers[api](json, name);
    if (json[INVOKE_MODEL_END] !== undefined) this.endInvocation(asObject(json[INVOKE_MODEL_END]));
  }

  private readUnusual(api: ModelApi, frame: TimedFrame, framing: Framing): void {
    const place = framing === 'whole' ? 'The body' : `Event ${frame.index + 1} (at byte ${frame.offset})`;
    if (frame.problem) this.problem ??= `${place} could not be read: ${frame.problem}.`;
    for (const { name, data, json } of eventsOf(frame)) {
      if (isObject(json)) this.readObject(api, json, name, data);
      else if (name === 'error' || (framing !== 'whole' && isPlainError(data, name)))
        this.assembler.fail(json === undefined ? { message: excerptOf(data) } : describeError(json));
      else if (isDone(data)) {
        if ((this.spoken ?? api) === 'chat' || framing === 'whole') this.assembler.terminate();
      } else if (json === undefined && !isKeepaliveData(data)) {
        const fault = isHtml(data) ? `is a web page: ${excerptOf(data)}` : `${jsonFault(data)}.`;
        this.problem ??= `${place} ${frame.complete ? fault : 'is cut off.'}`;
      }
    }
    const isUnread = framing === 'whole' && frame.json === undefined && !this.spoken;
    const upToCut = isUnread ? readCutBody(frame.data ?? '') : undefined;
    if (!upToCut) return;
    this.isCut = true;
    this.readObject(api, upToCut, null, frame.data ?? '');
  }

  /** Bedrock's counts stand in where the model's own events gave none. */
  private endInvocation({ inputTokenCount, outputTokenCount }: JsonObject): void {
    const { input = numeric(inputTokenCount), output = numeric(outputTokenCount) } = this.assembler.reply.usage ?? {};
    this.assembler.count({ input, output });
    this.assembler.terminate();
  }
}
