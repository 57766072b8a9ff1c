import { parseUrl } from './base-url';
import type { Leg } from './capture';
import type { Json } from './json';
import type { Destination, ServerLayers } from './server';

/** Reached at `<proxy>/@name`. */
export interface Route {
  name: string;
  url: string;
}

/** A rule made in the form. A path reads `messages[*].name`; in a stream it points into each event. */
export interface FormRule {
  id: string;
  title: string;
  leg: Leg;
  target: 'body' | 'header';
  at: string;
  action: 'set' | 'remove' | 'rename' | 'replace';
  /** The value to set, the new name, or the replacement for `find`. */
  value?: Json;
  /** `value` as it was typed, where that has an integer too long for a number to hold. */
  exact?: string;
  find?: string;
}

/** Holds a model request whose URL and body contain these texts. An empty text matches everything. */
export interface Breakpoint {
  id: string;
  enabled: boolean;
  url: string;
  body: string;
}

/** Credentials are always redacted. These add to them. */
export interface Redaction {
  homePaths: boolean;
  emails: boolean;
  patterns: string[];
}

export interface Settings extends ServerLayers {
  formRules: FormRule[];
  /** Absolute paths of the user's JavaScript rule modules. */
  ruleModules: string[];
  /** Where a plain path goes. */
  upstream: string | null;
  routes: Route[];
  /** Hosts to decrypt, besides known model hosts and loopback. */
  intercept: string[];
  upstreamProxy: string | null;
  /** Path of a PEM file with further roots to trust upstream. */
  upstreamCa: string | null;
  breakpoints: Breakpoint[];
  retention: { maxMegabytes: number | null; maxDays: number | null };
  redaction: Redaction;
}

export const DEFAULT_SETTINGS: Settings = {
  servers: [],
  profiles: [],
  learned: [],
  rules: [],
  formRules: [],
  ruleModules: [],
  upstream: null,
  routes: [],
  intercept: [],
  upstreamProxy: null,
  upstreamCa: null,
  breakpoints: [],
  retention: { maxMegabytes: 5000, maxDays: null },
  redaction: { homePaths: false, emails: false, patterns: [] },
};

/** The name by which a rule is tied to the server at `url`. */
export const upstreamOf = (url: string): string => parseUrl(url)?.host ?? '';

/** Where an exchange went. */
export const destinationOf = ({ url, route }: { url: string; route: string | null }): Destination => ({
  host: upstreamOf(url),
  route,
});

/** Where a server's name leads. Null is everywhere. */
export function destinationNamed(upstream: string | null, { routes }: Pick<Settings, 'routes'>): Destination {
  const route = routes.find(({ name }) => name === upstream);
  return route ? { host: upstreamOf(route.url), route: route.name } : { host: upstream, route: null };
}

/** A server as people write it: `@route`, `host:port` or `everywhere`. */
export const serverName = (upstream: string | null, { routes }: Pick<Settings, 'routes'>): string =>
  routes.some(({ name }) => name === upstream) ? `@${upstream}` : (upstream ?? 'everywhere');

/** Ends a sentence about a change. */
export const forWhom = (upstream: string | null, settings: Pick<Settings, 'routes'>): string =>
  upstream === null ? 'everywhere' : `for ${serverName(upstream, settings)}`;

/** What a form rule keeps of the JSON text of its value. */
export const exactOf = (text: string): Pick<FormRule, 'exact'> => (/\d{16}/.test(text) ? { exact: text.trim() } : {});
