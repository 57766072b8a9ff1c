import type { Api } from '../../model/capture';
import type { Severity } from '../../model/finding';
import type { Json, JsonObject } from '../../model/json';
import type { Check, CheckExample } from '../check';
import type { Fault } from '../fault';
import { defineRule, type ExampleReply, MODEL_APIS, type Rule, type RuleExample } from '../rule';
import { type Signs, tried } from '../streams/support/trial';

// What a fault of a reply is written with. `docs/replies.md` shows how.
export { type Signs, tried };

/** A list stands for the events of a stream. */
type Sample = (JsonObject | string)[] | (ExampleReply & Pick<NonNullable<CheckExample['reply']>, 'headers'>);

const replyOf = (sample: Sample): ExampleReply => (Array.isArray(sample) ? { events: sample } : sample);

export const whole = (body: Json): ExampleReply => ({ body });

type Usual = 'group' | 'apis' | 'safety' | 'examples';

/** Unless it says otherwise, it is safe, is for every model API, and has the examples that its checks give it. */
export const defineReplyRule = <Options extends JsonObject = JsonObject>(
  rule: Omit<Rule<Options>, Usual> & Partial<Pick<Rule<Options>, Usual>>,
): Rule => defineRule({ group: 'Streams', apis: MODEL_APIS, safety: 'safe', examples: [], ...rule });

/** An example of a rule that edits replies. With null for `becomes`, the reply must pass byte for byte. */
export function mends(
  title: string,
  api: Api,
  reply: Sample,
  becomes: Sample | null,
  more: Partial<RuleExample> = {},
): RuleExample {
  return { title, api, reply: replyOf(reply), becomes: becomes ? { reply: replyOf(becomes) } : {}, ...more };
}

/** With `becomes`, it is an example of the check's rule too. */
type Particulars = Partial<CheckExample> & { becomes?: Sample | null; options?: JsonObject };

interface ReplyCheck extends Omit<Check, 'apis' | 'examples' | 'run'> {
  /** What repairs it. */
  rule?: Rule;
  /** Those of its rule by default, or else every model API. An example is in the first, unless it names another. */
  apis?: readonly Api[];
  /** The check reports these where its rule notes them, unless it has a `run` of its own. */
  signs?: Signs;
  run?: Check['run'];
  /** No example has a fix. */
  unrepairable?: boolean;
  examples: [title: string, finds: Severity | null, reply: Sample, more?: Particulars][];
}

/** A check, and its rule with the examples that it gives that. */
type RuledCheck = Check & { rule?: Rule; ruleExamples: RuleExample[] };

export function defineReplyCheck({ rule, signs = {}, unrepairable, examples, ...check }: ReplyCheck): RuledCheck {
  const { apis = rule?.apis ?? MODEL_APIS } = check;
  const all = examples.map(([title, finds, sample, more]) => ({
    title,
    api: apis[0] ?? 'chat',
    finds,
    unrepairable,
    reply: replyOf(sample),
    ...more,
  }));
  return {
    run: (subject) => (rule ? tried(subject, rule).reports(signs) : []),
    ...check,
    apis,
    rule,
    examples: all,
    ruleExamples: all.flatMap(({ title, api, reply, becomes, request, url, options }) =>
      becomes === undefined ? [] : [mends(title, api, reply, becomes, { request, url, options })],
    ),
  };
}

/** The checks, and their rules in the same order. */
export function faultOf(...checks: RuledCheck[]): Fault {
  const rules = [...new Set(checks.flatMap(({ rule }) => rule ?? []))].map((rule) => {
    const given = checks.flatMap((check) => (check.rule === rule ? check.ruleExamples : []));
    return { ...rule, examples: [...given, ...rule.examples] };
  });
  return { checks, rules };
}
