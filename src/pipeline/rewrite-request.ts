import { editRequest, readPrompt } from '../apis';
import { formOfRequest } from '../apis/bedrock/read-request';
import { conform, type Shape, type Step } from '../faults/conform';
import type { ActiveRule, RuleReply, RuleRequest } from '../faults/rule';
import type { Api } from '../model/capture';
import type { Recall } from '../model/decoded';
import { asObject, formatPath, type JsonObject } from '../model/json';
import type { Prompt } from '../model/prompt';
import type { Edit } from '../wire/edit';
import { type BodyParser, jsonFault } from '../wire/parse';
import { applyEdits } from '../wire/splice';
import { utf8 } from '../wire/text';
import type { ChangeLog } from './change-log';
import { editHeaders } from './edit-headers';

const MOST_WRITES = 3;

const isLossy = ({ rule, options }: ActiveRule): boolean =>
  (typeof rule.safety === 'function' ? rule.safety(options) : rule.safety) === 'lossy';

/** One request on its way through the rules. A rule that throws leaves it as it was. */
export class RequestRewrite {
  /** The request as each rule saw it. A rule that failed is not here. */
  readonly seen = new Map<ActiveRule, Pick<RuleReply, 'request' | 'prompt'>>();
  /** The API of the body, where the path names another. A built-in rule writes what this one calls for. */
  private readonly form: Api;
  /** Read once, and again only after the body has changed. */
  private read: { body: JsonObject; prompt: Prompt | null } | null = null;

  constructor(
    public bytes: Uint8Array,
    public request: RuleRequest,
    private readonly parse: BodyParser,
    private readonly log: ChangeLog,
  ) {
    this.form = formOfRequest(request.api, request.body, request.url);
  }

  /** Constraints that follow each other are made to hold together, and written out once. */
  run(rules: ActiveRule[], recall: Recall): void {
    const shape: Shape = [];
    for (const active of rules) {
      if (active.rule.constraint) shape.push(active);
      else {
        if (active.rule.request) this.conformTo(shape.splice(0), recall);
        this.edit(active, recall);
      }
    }
    this.conformTo(shape, recall);
  }

  private edit(active: ActiveRule, recall: Recall): void {
    const { rule, options } = active;
    const request = rule.recalls ? { ...this.request, recall } : this.request;
    const isOwn = rule.group === 'Your rules';
    const api = isOwn ? request.api : this.form;
    this.log.attempt(rule.id, 'request', () => {
      const result = (rule.apis.includes(api) && rule.request?.({ ...request, api }, options)) || [];
      const { body: edits = [], headers: headerEdits } = Array.isArray(result) ? { body: result } : result;
      const { headers, names } = editHeaders(request.headers, headerEdits);
      if (this.apply(edits)) {
        this.log.edited(rule.id, 'request', edits);
        if (!isOwn && isLossy(active))
          for (const { path } of edits) this.log.lost(rule.id, 'request', formatPath(path), rule.title);
      }
      for (const name of names) this.log.changed(rule.id, 'request', `header ${name}`);
      if (names.length) this.request = { ...this.request, headers };
      this.seen.set(active, { request });
    });
  }

  /** Writing can join messages that a repair made neighbours, so what was written is read and judged again. */
  private conformTo(all: Shape, recall: Recall): void {
    let shape = all.filter(({ rule }) => rule.apis.includes(this.form));
    for (let writes = 0; shape.length > 0 && writes < MOST_WRITES; writes++) {
      const { bytes } = this;
      const failed = this.conformOnce(shape, recall);
      shape = this.bytes === bytes ? [] : shape.filter((active) => !failed.includes(active));
    }
  }

  /** Gives the constraints that failed. */
  private conformOnce(shape: Shape, recall: Recall): Shape {
    const before = this.prompt();
    if (!before) return [];
    const seen = { ...this.request, recall };
    const request = { ...seen, api: this.form };
    const { prompt, steps, failures } = conform(before, shape, request);
    try {
      if (prompt !== before && this.apply(editRequest(request, before, prompt))) steps.forEach(this.record, this);
    } catch (error) {
      for (const active of new Set(steps.map((step) => step.active))) failures.push({ active, error });
    }
    for (const active of shape.filter((each) => !this.seen.has(each))) {
      // One that had nothing to repair found nothing in the final prompt either.
      this.seen.set(active, { request: seen, prompt: steps.find((step) => step.active === active)?.before ?? prompt });
    }
    for (const { active, error } of failures) {
      this.log.failed(active.rule.id, 'request', error);
      this.seen.delete(active);
    }
    return failures.map(({ active }) => active);
  }

  private record({ active: { rule, options }, breaches }: Step): void {
    for (const { path, loses = rule.constraint?.loses?.(options) } of breaches) {
      this.log.changed(rule.id, 'request', formatPath(path));
      if (loses) this.log.lost(rule.id, 'request', formatPath(path), loses);
    }
  }

  private prompt(): Prompt | null {
    const { body, url } = this.request;
    if (this.read?.body !== body) this.read = { body, prompt: readPrompt(this.form, body, url) };
    return this.read.prompt;
  }

  /** Whether the edits changed a byte. */
  private apply(edits: Edit[]): boolean {
    const bytes = applyEdits(this.bytes, this.request.body, edits);
    if (bytes === this.bytes) return false;
    const body = this.parse(bytes);
    if (body === undefined) throw new Error(`Its edits left a body that ${jsonFault(utf8(bytes))}`);
    this.bytes = bytes;
    this.request = { ...this.request, body: asObject(body) };
    return true;
  }
}
