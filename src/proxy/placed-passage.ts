import type { RequestHead } from '../model/capture';
import type { Recall } from '../model/decoded';
import { messageOf } from '../model/errors';
import type { Json } from '../model/json';
import { Passage, startPassage } from '../pipeline/passage';
import type { PassageSetup, Plan } from '../pipeline/plan';
import { startRewrite } from '../pipeline/rewrite';
import type { ProxyContext } from './context';
import type { ExchangeCopy, Head } from './exchange-copy';
import { type ReplyClient, type ReplyLeg, startReply } from './reply-leg';
import type { PassageLog, PassageOrder, RewriteCalls } from './rewrite-thread/protocol';

/** A passage in its place: this thread, or another if a user's module touches it. */
export class PlacedPassage {
  private readonly plans = new Map<string | null, Plan>();
  private readonly remembered = new Map<string, Json>();
  private readonly book: ProxyContext['setup']['book'];
  private here: Passage;
  private elsewhere: { calls: RewriteCalls; number: number; log: PassageLog } | null = null;

  /** Null when nothing can apply. */
  static of(context: ProxyContext, copy: ExchangeCopy, setup: PassageSetup, head: RequestHead): PlacedPassage | null {
    return startPassage(setup, head) && new PlacedPassage(context, copy, setup, head);
  }

  private constructor(
    private readonly context: ProxyContext,
    private readonly copy: ExchangeCopy,
    private readonly setup: PassageSetup,
    private readonly head: RequestHead,
  ) {
    this.book = context.setup.book;
    const planFor: PassageSetup['planFor'] = (model) => {
      const plan = setup.planFor(model);
      this.plans.set(model, plan);
      return plan;
    };
    const memory: PassageSetup['memory'] = {
      get: (key) => {
        const value = setup.memory.get(key);
        if (value !== undefined) this.remembered.set(key, value);
        return value;
      },
      set: (...entry) => setup.memory.set(...entry),
    };
    this.here = new Passage({ ...setup, planFor, memory }, head);
  }

  get log(): PassageLog {
    return this.elsewhere?.log ?? this.here;
  }

  /** Reads the body, so it comes before `request`. */
  recalls(body: Uint8Array): boolean {
    return this.here.recalls(body);
  }

  /** Looks up all that the request needs, so it comes before `request` too. */
  forgotten(body: Uint8Array): string[] {
    return this.here.forgotten(body);
  }

  unread(reason: string, status: number): ReturnType<Passage['unread']> {
    return this.here.unread(reason, status);
  }

  async request(body: Uint8Array, recall: Recall): Promise<ReturnType<Passage['request']>> {
    const modules = this.modulesAtWork();
    if (modules.length === 0) return this.here.request(body, recall);
    const { rewriting } = this.context;
    const [calls, number] = [rewriting.callsFor(modules), ++rewriting.lastPassage];
    void this.copy.ended.then(() => {
      rewriting.performers.delete(number);
      calls.forget(number).catch(() => {});
    });
    try {
      const { outcome, ...log } = await calls.request(number, this.orderWith(modules), body, recall);
      this.elsewhere = { calls, number, log };
      return outcome;
    } catch (error) {
      this.copy.note({ kind: 'rule-failed', message: `The request went on without your modules. ${messageOf(error)}` });
      const planFor: PassageSetup['planFor'] = (model) => {
        const plan = this.setup.planFor(model);
        return { ...plan, active: plan.active.filter(({ rule }) => !this.book.moduleOf(rule)) };
      };
      this.here = new Passage({ ...this.setup, planFor }, this.head);
      return this.here.request(body, recall);
    }
  }

  /** With `socket`, each write is one WebSocket message. */
  startReply(client: ReplyClient, head: Head, socket: boolean): ReplyLeg {
    const { elsewhere, copy } = this;
    if (!elsewhere) return startReply(client, copy, head, this.here.reply(head, socket));
    const { calls, number } = elsewhere;
    let ready = true;
    client.onDrain?.(() => {
      ready = true;
    });
    this.context.rewriting.performers.set(number, (on, method, args) => {
      const target = on === 'client' ? client : copy;
      const result = Reflect.apply(Reflect.get(target, method), target, args);
      if (method === 'write') ready = result === true;
    });
    const broken = (): void => client.cut();
    const end = async (trailers: Head['headers'] | null): Promise<void> => {
      elsewhere.log = (await calls.end(number, trailers).catch(broken)) ?? elsewhere.log;
    };
    calls.startReply(number, head, socket, copy.now()).catch(broken);
    return {
      write(bytes) {
        calls.write(number, new Uint8Array(bytes)).catch(broken);
        return ready;
      },
      end: (trailers = []) => end(trailers),
      cut: () => end(null),
    };
  }

  private modulesAtWork(): string[] {
    const paths = [...this.plans.values()].flatMap(({ active, api }) =>
      active.flatMap((each) => {
        const module = this.book.moduleOf(each.rule);
        return module && (api || startRewrite([each], this.head)) ? module.path : [];
      }),
    );
    return [...new Set(paths)];
  }

  private orderWith(ruleModules: string[]): PassageOrder {
    const { planFor, memory, parse, environment, ...setup } = this.setup;
    const plans = [...this.plans].map(([model, { active, ...plan }]) => {
      const rules = active.map(({ rule, options }) => ({ rule: rule.id, options }));
      return [model, { ...plan, rules }] as const;
    });
    const own = { formRules: this.context.setup.settings.formRules, ruleModules };
    const { head, remembered } = this;
    return { head, setup: { ...setup, environment: { ...environment } }, own, plans: new Map(plans), remembered };
  }
}
