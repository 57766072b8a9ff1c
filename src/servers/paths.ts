import type { Api } from '../model/capture';
import type { PathCorrection } from '../model/server';

const isUnder = (path: string, prefix: string): boolean =>
  path.startsWith(prefix) && /^(?:[/?]|$)/.test(path.slice(prefix.length));

const ENDPOINT = /^\/(chat|completions|responses|messages|models|generate|tags|show)\b/;

/** One for an API was found from a refusal. It says nothing of the server's other prefixes, such as `/api/v0`. */
const fits = ({ api: only, from }: PathCorrection, path: string, api: Api): boolean =>
  isUnder(path, from) && (!only || (only === api && ENDPOINT.test(path.slice(from.length))));

/** The path, with its query, of a request that is sent in `api`. One that is already right stays as it is. */
export function correctedPath(path: string, api: Api, corrections: PathCorrection[]): string {
  const correction = corrections.find((each) => fits(each, path, api));
  if (!correction) return path;
  const { from, to } = correction;
  if (to.length > from.length && isUnder(path, to)) return path;
  const corrected = to + path.slice(from.length);
  return corrected.startsWith('/') ? corrected : `/${corrected}`;
}
