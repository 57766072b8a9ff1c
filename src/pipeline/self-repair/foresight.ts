// What can be known before the first refusal. Some local servers drop tools without a word, so none would ever come.
import { findRule } from '../../faults/rules';
import { type CapturedResponse, wholeBody } from '../../model/capture';
import type { RuleChoice } from '../../model/finding';
import { asString } from '../../model/json';
import { findProfile } from '../../servers/profiles';
import { type GetJson, recogniseServer } from '../../servers/recognise';
import { asSteps, causesOf } from './proposals';
import { type Draft, judge } from './trial';

/** What a server has said of itself. */
export interface Acquaintance {
  profile: string;
  version?: string;
  /** The words with which its chat template can refuse, where it shows that template. */
  complaints: string[];
}

/** Lines of a profile that spare a cache, help the model, or depend on its template. The server itself takes the request. */
const NOT_THE_SERVERS =
  /^(drop-billing-header|restore-reasoning|rename-history-reasoning|attach-lone-reasoning|merge-system-messages|system-to-user|developer-to-system|move-tool-images)$/;
const RAISES = /raise_exception\(\s*(["'])(.{1,300}?)\1/g;
const MOST_COMPLAINTS = 20;

/** Until ollama/ollama#17686, it made a nameless function of a search tool, which then took the model's calls. */
const LAST_OLLAMA_WITHOUT_SEARCH = '0.32.8';
const WITHOUT_SEARCH = { rule: 'drop-hosted-tools', options: { only: ['web_search', 'tool_search'] } };

const needsOf = (profile: string): RuleChoice[] =>
  findProfile(profile).rules.filter(({ rule }) => findRule(rule).request && !NOT_THE_SERVERS.test(rule));

/** If none of these changes a request, there is no need to ask its server anything. */
export const worthAsking = (): RuleChoice[] => [
  ...needsOf('llama.cpp'),
  ...needsOf('ollama'),
  ...['merge-system-messages', 'system-to-user'].map((rule) => ({ rule })),
];

export async function meetServer(get: GetJson): Promise<Acquaintance | null> {
  const { profile, version } = (await recogniseServer(get)) ?? {};
  if (!profile) return null;
  const template = profile === 'llama.cpp' ? asString((await get('/props')).chat_template) : undefined;
  const raised = [...(template ?? '').matchAll(RAISES)].map(([, , words = '']) => words);
  return { profile, version, complaints: [...new Set(raised)].slice(0, MOST_COMPLAINTS) };
}

function raising(words: string): CapturedResponse {
  const body = wholeBody(Buffer.from(JSON.stringify({ error: { message: `Jinja Exception: ${words}` } })));
  return { status: 500, statusText: '', at: 0, headers: [['content-type', 'application/json']], body };
}

/** What this kind of server needs, and the fix of each complaint of its template that this request would earn. */
export function foreseenSteps({ profile, version, complaints }: Acquaintance, draft: Draft): RuleChoice[] {
  const causes = complaints.flatMap((words) => causesOf(judge(draft, raising(words)).subject));
  // Templates with and without tools complain in the same words, so only a real refusal may cost the calls their form.
  const earned = asSteps(causes.flatMap(({ fix }) => fix ?? [])).filter(({ rule }) => rule !== 'tool-turns-to-text');
  const isOldOllama =
    profile === 'ollama' && (version ?? '').localeCompare(LAST_OLLAMA_WITHOUT_SEARCH, 'en', { numeric: true }) <= 0;
  return [...needsOf(profile), ...(isOldOllama ? [WITHOUT_SEARCH] : []), ...earned];
}
