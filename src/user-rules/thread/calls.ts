import { z } from 'zod';
import type { Emit, StreamEvent } from '../../faults/events';
import { MODEL_APIS, type ReplyRewriter, type Rule } from '../../faults/rule';
import { orElse } from '../../model/errors';
import { asObject, type JsonObject } from '../../model/json';
import { packEdits } from './packing';
import type { ModuleCalls, RewriterHook, RuleDescription, SentEmit } from './protocol';

const REWRITER_HOOKS: RewriterHook[] = ['body', 'event', 'release', 'finish'];

export function asRule(value: unknown): Rule {
  const rule = asObject(value) as Partial<Rule>;
  if (typeof rule.id !== 'string' || !(typeof rule.request === 'function' || typeof rule.reply === 'function'))
    throw new Error(
      'Its default export must be a rule, a list of rules or a function that returns them. A rule has an `id`, and `request` or `reply`.',
    );
  return rule as Rule;
}

export function describeRule(rule: Rule): RuleDescription {
  const { id, title = id, description = '', apis = MODEL_APIS, safety = 'lossy', options } = rule;
  const { recalls, manual, refuseUpgrade } = rule;
  const schemaOf = (schema: z.ZodType): JsonObject =>
    orElse(() => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as JsonObject, {});
  return {
    id,
    title,
    description,
    apis,
    recalls,
    manual,
    refuseUpgrade,
    group: 'Your rules',
    safety: typeof safety === 'function' ? null : safety,
    optionsSchema: options ? schemaOf(options) : null,
    hooks: (['request', 'reply'] as const).filter((hook) => typeof rule[hook] === 'function'),
  };
}

function synchronous<Result>(result: Result): Result {
  if (!(result instanceof Promise)) return result;
  result.catch(() => {});
  throw new Error('It returned a promise. A rule returns its edits at once.');
}

/** What a module's thread does for each call. */
export function serveRules(rules: Rule[]): ModuleCalls & { forget(rewriter: number): void } {
  const rewriters = new Map<number, ReplyRewriter>();
  const numbers = new WeakMap<StreamEvent, number>();

  function ruleWith(id: string, given: JsonObject): [Rule, JsonObject] {
    const rule = rules.find((candidate) => candidate.id === id);
    if (!rule) throw new Error('Its module no longer has it.');
    return [rule, rule.options?.parse(given) ?? given];
  }

  const packEmits = (emits: Emit[] | undefined): SentEmit[] | undefined =>
    synchronous(emits)?.map((emit) => {
      if (emit.kind !== 'event') return emit;
      const edits = packEdits(emit.edits, emit.from?.json) as typeof emit.edits;
      return { ...emit, from: numbers.get(emit.from) ?? -1, edits };
    });

  return {
    safety(id, given) {
      const [{ safety }, options] = ruleWith(id, given);
      return typeof safety === 'function' ? safety(options) : safety;
    },
    request(id, request, given) {
      const [rule, options] = ruleWith(id, given);
      return packEdits(synchronous(rule.request?.(request, options)), request.body);
    },
    reply(id, number, reply, given) {
      const [rule, options] = ruleWith(id, given);
      const rewriter = synchronous(rule.reply?.(reply, options));
      if (!rewriter) return null;
      rewriters.set(number, rewriter);
      // A `release` that fails is how the caller learns that held events went with the thread.
      const hooks = REWRITER_HOOKS.filter((hook) => rewriter[hook] || (hook === 'release' && rewriter.event));
      return { headers: rewriter.headers, hooks };
    },
    body: (number, json) => packEdits(synchronous(rewriters.get(number)?.body?.(json)), json),
    event(number, { number: eventNumber, ...event }) {
      numbers.set(event, eventNumber);
      return packEmits(rewriters.get(number)?.event?.(event));
    },
    release: (number) => packEmits(rewriters.get(number)?.release?.()),
    finish: (number, ending) => packEmits(rewriters.get(number)?.finish?.(ending)),
    forget: (number) => void rewriters.delete(number),
  };
}
