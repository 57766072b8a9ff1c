import { editRequest, readPrompt } from '../../apis';
import type { Api } from '../../model/capture';
import type { JsonObject } from '../../model/json';
import type { Prompt } from '../../model/prompt';
import type { Edit } from '../../wire/edit';
import { conform } from '../conform';
import type { Examples } from '../examples/constraints';
import type { Fault } from '../fault';
import {
  type Breach,
  type Context,
  MODEL_APIS,
  type ReplyRewriter,
  type Rule,
  type RuleReply,
  type RuleRequest,
  type Safety,
} from '../rule';
import { withReplacements } from '../support/replace';
import { defineRequestRule, type RequestFault, type RuleFinding } from './request-rule';

/** One thing that some servers insist on, written once for every API. */
export interface ConstraintSpec<Options extends JsonObject, Found extends Breach = Breach>
  extends Pick<Rule<Options>, 'id' | 'title' | 'description' | 'group' | 'options' | 'recalls' | 'manual'> {
  /** By default, all. Name fewer only where the others cannot break it. */
  apis?: readonly Api[];
  /** What the repair loses at each place. With that it is lossy, and without it safe. */
  loses?: string | ((options: Options) => string | undefined);
  /** Only where each breach says for itself what it `loses`. */
  safety?: Rule<Options>['safety'];
  /** The places that break it. This runs on every request, so it should be one cheap pass. */
  find(prompt: Prompt, context: Context<Options>): Found[];
  /** Only where `replacing` cannot say it. It leaves no breach, and keeps every node that it does not change. */
  repair?(prompt: Prompt, breaches: Found[], context: Context<Options>): Prompt;
  /** Undoes the repair in the reply. `prompt` is as `find` saw it. */
  reply?(reply: RuleReply & { prompt: Prompt }, options: Options): ReplyRewriter | null;
  finding?: RuleFinding<Options>;
  examples: Examples;
}

export const isConstraint = (fault: Fault): fault is RequestFault => Boolean(fault.rules[0]?.constraint);

const safetyOf = (loss: string | undefined): Safety => (loss ? 'lossy' : 'safe');

/** The rule by itself, on a body. The pipeline runs constraints together, and does not come here. */
function editsFor(rule: Rule, request: RuleRequest, options: JsonObject): Edit[] {
  const before = readPrompt(request.api, request.body, request.url);
  if (!before) return [];
  const { prompt, failures } = conform(before, [{ rule, options }], request);
  if (failures[0]) throw failures[0].error;
  return editRequest(request, before, prompt);
}

/** Gives a constraint's rule and its check. */
export function defineConstraint<Options extends JsonObject = JsonObject, Found extends Breach = Breach>(
  spec: ConstraintSpec<Options, Found>,
): RequestFault {
  const { find, repair = withReplacements, reply, loses, ...described } = spec;
  const fault: RequestFault = defineRequestRule<Options>({
    apis: MODEL_APIS,
    safety: typeof loses === 'function' ? (options) => safetyOf(loses(options)) : safetyOf(loses),
    ...described,
    constraint: { find, repair, loses: typeof loses === 'function' ? loses : () => loses },
    request: (request, options) => editsFor(fault.rule, request, options),
    reply:
      reply &&
      ((replied, options) => {
        const { api, body, url } = replied.request;
        const prompt = replied.prompt ?? readPrompt(api, body, url);
        return prompt && reply({ ...replied, prompt }, options);
      }),
  });
  return fault;
}
