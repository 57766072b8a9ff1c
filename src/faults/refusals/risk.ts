import type { RuleChoice } from '../../model/finding';
import { formatPath, type JsonObject, type JsonPath } from '../../model/json';
import { blame, type Found, type Seen } from '../define';
import { findRule } from '../rules';
import { pathsMatching } from '../support/fields';
import { refusalOf } from './refusal';

/** Something that one server takes and another refuses. */
export interface Risk {
  /**
   * How many servers refuse it. A `common` one is mentioned even when a server takes it, and `of templates` is likely once a
   * chat template has failed. A `possible` one is blamed only when nothing likelier is left, and a `remote` one needs a hint.
   */
  odds: 'common' | 'likely' | 'of templates' | 'possible' | 'remote';
  /** What any refusal of it is about, however it is worded. */
  topic: RegExp;
  refusedBy?: string;
  find(seen: Seen): Found | false | null | undefined;
}

export const IMAGE = /image|vision|modal|\btext\W{1,3}(is|only)|only text|content\W+(\d+\W+)?type|图/i;
export const UNKNOWN = /(extra|unknown|unrecogni[sz]ed|additional) (field|param|key|propert|input|argument|name)/i;

export const breaks = (seen: Seen, rule: string, options: JsonObject = {}): Found | null =>
  blame(seen, [[findRule(rule), options]]);

export const has = (path: JsonPath, what: string, ...fix: RuleChoice[]): Found => ({
  path,
  message: `${formatPath(path)} ${what}.`,
  fix,
});

export function hasFields({ body }: Seen, names: string[], what: string): Found | undefined {
  const fields = names.filter((name) => pathsMatching(body, name).length > 0);
  const [path] = pathsMatching(body, fields[0] ?? '');
  const fix = [{ rule: 'drop-request-fields', options: { fields } }];
  return path && { path, message: `The request has ${fields.join(', ')}, ${what}.`, fix };
}

/** A template that fails says where in its own source, and not what in the request. */
export const templateFailed = ({ subject }: Seen): boolean =>
  /Jinja|TemplateError|While executing|Error rendering prompt|chat.?template/i.test(refusalOf(subject)?.text ?? '');

/** Chat Completions leaves the order of turns, and the fields beside them, to each server. */
export const isOpenEnded = (seen: Seen): boolean => findRule('rename-max-tokens').apis.includes(seen.api);
