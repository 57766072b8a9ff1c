import { formOfRequest } from '../../apis/bedrock/read-request';
import { type Api, serverSaw } from '../../model/capture';
import { NO_RECALL, type Subject } from '../../model/decoded';
import { isObject } from '../../model/json';
import { oneOf } from '../../model/patterns';
import type { Check } from '../check';
import { checkExamples, type Examples, type TitledExample, titled } from '../examples/constraints';
import { NOT_THE_REQUEST, refusalOf } from '../refusals';
import { MODEL_APIS } from '../rule';
import { inNewTurns } from './new-turns';
import type { Found, Seen } from './repairs';

/** A fault of a request. It is an error when the request shows it and the server's error speaks of it. */
export interface RequestCheck extends Omit<CheckSpec, 'run'> {
  /** The words in which servers refuse. */
  wording: RegExp;
  /** Worth looking for when the server does not speak of it, since it breaks the API's rules or loses something. */
  unprompted?: boolean;
  /** It lies within a turn or between neighbouring ones, so of a growing history only the new turns are searched. */
  local?: boolean;
  find(seen: Seen): Found | null;
}

/** Local servers answer 500 when their template cannot render a request. */
export const BAD_REQUEST = [400, 422, 500];

/** Null when the body is not a JSON object. */
export function seenOf(subject: Subject, said: string): Seen | null {
  const { json: body, prompt } = subject.request;
  const { url, headers } = serverSaw(subject.capture);
  if (!isObject(body) || !prompt) return null;
  return { api: formOfRequest(subject.api, body, url), url, headers, body, recall: NO_RECALL, prompt, subject, said };
}

function runOf({ wording, unprompted, local, find }: RequestCheck): Check['run'] {
  const search = local ? inNewTurns(find) : find;
  return (subject) => {
    const refusal = refusalOf(subject);
    const isSpokenOf = refusal && !NOT_THE_REQUEST.includes(refusal.status) && wording.test(refusal.ownWords);
    const said = isSpokenOf ? refusal.ownWords : '';
    const seen = (said || unprompted) && seenOf(subject, said);
    const found = seen && search(seen);
    if (!found) return [];
    // A server stops at the first fault that it meets, so this one may be next.
    const suspect = refusal !== null && BAD_REQUEST.includes(refusal.status);
    const unconfirmed = found.lost || suspect ? 'warning' : 'info';
    const place = found.path && { leg: 'request' as const, path: found.path };
    return [{ severity: said ? 'error' : unconfirmed, message: found.message, place, fix: found.fix }];
  };
}

export interface CheckSpec extends Omit<Check, 'apis' | 'examples'> {
  /** By default, all. */
  apis?: readonly Api[];
  /** No example has a fix. */
  unrepairable?: boolean;
  examples?: Examples;
}

/** `shared` are the examples of its rule. Examples are written out only when they are tested. */
export function defineCheck(spec: CheckSpec, shared: TitledExample[] = []): Check {
  const { id, title, description, affects, apis = MODEL_APIS, translated, run, unrepairable, examples = {} } = spec;
  const check = { id, title, description, affects, apis, translated, run };
  return {
    ...check,
    get examples() {
      return checkExamples(shared, titled(examples, apis)).map((example) => ({ unrepairable, ...example }));
    },
  };
}

export const defineRequestCheck = (spec: RequestCheck, shared?: TitledExample[]): Check =>
  defineCheck({ ...spec, run: runOf(spec) }, shared);

/** One wording out of several, in any case. */
export const anyOf = (...wordings: RegExp[]): RegExp => new RegExp(oneOf(...wordings), 'im');
