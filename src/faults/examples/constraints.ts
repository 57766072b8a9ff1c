// One example of a request's fault serves its rule, its check, the reference and the probe.
import { writeRequest } from '../../apis';
import type { Api } from '../../model/capture';
import { NO_RECALL } from '../../model/decoded';
import { asObject, type JsonObject } from '../../model/json';
import { emptyPrompt, type Message, type Prompt } from '../../model/prompt';
import { parseBytes } from '../../wire/parse';
import { applyEdits } from '../../wire/splice';
import type { CheckExample } from '../check';
import type { ExampleReply, HeaderEdits, Rule, RuleExample } from '../rule';
import { exampleUrl } from './exchange';
import { refusing } from './replies';

/** As much of a Prompt as an example needs, or only its messages. `support/sketch.ts` has short ways to write one. */
export type Sketch = Partial<Prompt> | Message[];

interface AnyExample extends Partial<Omit<CheckExample, 'request'>>, Pick<RuleExample, 'options' | 'recall'> {
  /** A real server's words. With them the finding is an error, unless `finds` says otherwise or the rule is idle. */
  refusal?: string;
  replyBecomes?: ExampleReply;
  headersBecome?: HeaderEdits;
}

/** Tested on every API of its constraint, or on `apis`. Without `becomes`, it must be left alone. */
interface PromptExample extends AnyExample {
  prompt: Sketch;
  becomes?: Sketch;
  apis?: readonly Api[];
}

/** For what only one API can spell: `api`, or else the first of its fault. */
interface RequestExample extends AnyExample {
  request?: JsonObject;
  becomes?: JsonObject;
}

type Example = PromptExample | RequestExample;

/** By their titles. */
export type Examples = Record<string, Example>;

export type TitledExample = Example & { title: string; api: Api; apis: readonly Api[] };
type WrittenExample = RequestExample & { title: string; api: Api };

export function titled(examples: Examples, ofFault: readonly Api[]): TitledExample[] {
  return Object.entries(examples).map(([title, example]) => {
    const { api = ofFault[0] ?? 'http' } = example;
    const apis = 'prompt' in example && !example.api ? (example.apis ?? ofFault) : [api];
    return { title, ...example, api: apis[0] ?? api, apis };
  });
}

/** A sketch as the body of a request in one API. */
export function requestOf(api: Api, sketch: Sketch): JsonObject {
  if (api === 'http') return {};
  const prompt = Array.isArray(sketch) ? { messages: sketch } : sketch;
  const { stream, ...body } = writeRequest(api, { ...emptyPrompt(), ...prompt }).body;
  return prompt.stream === undefined ? body : { ...body, stream };
}

/** The example in one of its APIs. */
export function writtenIn(api: Api, example: TitledExample): WrittenExample {
  if (!('prompt' in example)) return example;
  const { prompt, becomes, ...rest } = example;
  return { ...rest, api, request: requestOf(api, prompt), becomes: becomes && requestOf(api, becomes) };
}

/** The very body that a rule makes of a request. */
function repaired(rule: Rule, example: WrittenExample): JsonObject {
  const { api, url, headers = [], recall = NO_RECALL, request: body = {}, options = {} } = example;
  const request = { api, url: exampleUrl(api, url), headers, recall, body };
  const edits = rule.request?.(request, rule.options?.parse(options) ?? {}) ?? [];
  const bytes = applyEdits(Buffer.from(JSON.stringify(body)), body, Array.isArray(edits) ? edits : edits.body);
  return asObject(parseBytes(bytes));
}

/** Each example in its first API. */
export function ruleExamples(rule: Rule, examples: TitledExample[]): RuleExample[] {
  return examples.map((example) => {
    const written = writtenIn(example.api, example);
    const { becomes, replyBecomes, headersBecome } = written;
    const request = becomes && 'prompt' in example ? repaired(rule, written) : becomes;
    return { ...written, becomes: { request, reply: replyBecomes, headers: headersBecome } };
  });
}

/** An example as an exchange for a check. `isFaulty` says whether its refusal is this fault's. */
export function asExchange({ refusal, ...example }: WrittenExample, isFaulty: boolean): CheckExample {
  const reply = refusal ? refusing(refusal) : example.reply;
  return { finds: refusal && isFaulty ? 'error' : null, ...example, reply };
}

/** Where a rule leaves its example alone, the check must find nothing in it. */
export function checkExamples(ofRule: TitledExample[], own: TitledExample[]): CheckExample[] {
  const judged = ofRule.filter(({ refusal, finds }) => refusal || finds !== undefined);
  return [
    ...judged.map((each) => asExchange(writtenIn(each.api, each), Boolean(each.becomes ?? each.headersBecome))),
    ...own.map((each) => asExchange(writtenIn(each.api, each), true)),
  ];
}
