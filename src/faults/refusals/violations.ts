import type { JsonPath } from '../../model/json';
import { parsePath } from './paths';

/** One complaint of a schema validator. */
export interface Violation {
  /** In the validator's own terms, which include the names of union members. */
  path: JsonPath;
  message: string;
}

const FORMATS = [
  // Pydantic's errors as Python prints the list, which is what vLLM sends.
  /['"]loc['"]: ?[([](?<path>[^\n:]{0,2000}?)[)\]], ?['"]msg['"]: ?(?<quote>['"])(?<message>[^\n]{0,400}?)\k<quote>(?:, ?['"](?:input|type|ctx|url)['"]|\})/g,
  // Pydantic's own report.
  /^(?<path>\S+)\n {2}(?<message>[^\n]{1,400}?) \[type=/gm,
  // Fireworks.
  /(?<=^|[:;] |")(?<message>[A-Z][^\n:;]{1,200}), field: '(?<path>[^'\n]{1,400})'/gm,
  // A list of them in JSON, as `linesOf` spells it.
  /^(?<path>[^\s:]\S*): (?<message>[^\n]{1,400}?) \[type=\w+\]$/gm,
];

export function violationsIn(text: string): Violation[] {
  return FORMATS.flatMap((format) => [...text.matchAll(format)]).map(({ groups = {} }) => ({
    path: parsePath((groups.path ?? '').replace(/['"\s]/g, '').replace(/,/g, '.')),
    message: groups.message ?? '',
  }));
}

/** An error without the pieces of the request that a server echoes, which could say anything. */
export function withoutEchoes(text: string, violations: Violation[]): string {
  const lines = violations.map(({ path, message }) => `${path.join('.')}: ${message}`);
  // llama.cpp prints its template's source before a complaint, and the request after one.
  const raised = /Jinja Exception: .*/.exec(text)?.[0];
  return lines.length ? lines.join('\n') : (raised ?? text.replace(/; (messages|tools) = [\s\S]*/, ''));
}
