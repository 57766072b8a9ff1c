import { z } from 'zod';
import type { Check } from '../faults/check';
import { checks } from '../faults/diagnose';
import type { ExampleReply, Rule } from '../faults/rule';
import { asFix, builtInRules, safetyOf } from '../faults/rules';
import { asObject, type Json } from '../model/json';
import { describeScope, type ScopedChoice } from '../model/rule-scope';
import { isServerFix } from '../model/server-fix';
import { type Profile, profiles } from '../servers/profiles';

const GENERATED = '<!-- Generated from the metadata in src by `npm run docs`. -->';

/** Prose as Markdown: outside code spans, `<think>` would vanish as a tag and `|` would end a cell. */
const prose = (text: string): string =>
  text.replace(/`[^`]*`|[<>]/g, (found) => ({ '<': '&lt;', '>': '&gt;' })[found] ?? found);
const row = (cells: string[]): string => `| ${cells.map((cell) => prose(cell).replaceAll('|', '\\|')).join(' | ')} |`;
const table = (head: string[], rows: string[][]): string =>
  [row(head), `|${'---|'.repeat(head.length)}`, ...rows.map(row)].join('\n');
const ruleLink = (id: string): string =>
  `[\`${id}\`](${isServerFix({ rule: id }) ? 'servers.md' : `rules-reference.md#${id}`})`;
const page = (sections: string[]): string => `${sections.filter(Boolean).join('\n\n')}\n`;

function replyLines(reply: ExampleReply | undefined): string[] {
  if (!reply) return [];
  const events: Json[] = 'body' in reply ? [reply.body] : reply.events;
  return events.map((event) => (typeof event === 'string' ? event.trim() : JSON.stringify(event)));
}

function exampleOf({ examples: [example] }: Rule): string {
  if (!example) return '';
  const { title, request, reply, becomes, options } = example;
  const [before, after] = [replyLines(reply), replyLines(becomes.reply)];
  const lines = [
    ...(becomes.request ? [`- ${JSON.stringify(request)}`, `+ ${JSON.stringify(becomes.request)}`] : []),
    ...(becomes.reply
      ? [
          ...before.filter((line) => !after.includes(line)).map((line) => `- ${line}`),
          ...after.filter((line) => !before.includes(line)).map((line) => `+ ${line}`),
        ]
      : []),
  ];
  const heading = prose(`Example: ${title}${options ? `, with \`${JSON.stringify(options)}\`` : ''}`).replace(
    /`([^`]*)`/g,
    (_, code: string) => `<code>${code.replaceAll('<', '&lt;')}</code>`,
  );
  return lines.length
    ? `<details><summary>${heading}</summary>\n\n\`\`\`diff\n${lines.join('\n')}\n\`\`\`\n\n</details>`
    : '';
}

function optionsOf(rule: Rule): string {
  const schema = z.toJSONSchema(rule.options ?? z.object({}), { io: 'input' });
  const rows = Object.entries(schema.properties ?? {}).map(([name, property]) => {
    const { description, default: fallback, enum: values } = asObject(property);
    const choices = Array.isArray(values) ? ` One of ${values.map((value) => `\`${value}\``).join(', ')}.` : '';
    return [
      `\`${name}\``,
      fallback === undefined ? '' : `\`${JSON.stringify(fallback)}\``,
      `${description ?? ''}${choices}`,
    ];
  });
  return rows.length ? table(['Option', 'Default', 'Meaning'], rows) : '';
}

function ruleSection(rule: Rule): string[] {
  const safety = typeof rule.safety === 'function' ? `${safetyOf(rule)} with its defaults` : rule.safety;
  const facts = [
    safety,
    rule.apis.join(', '),
    rule.recalls && 'uses earlier replies',
    rule.manual && 'never switched on by a profile or `fix`',
  ];
  return [
    `### ${rule.id}`,
    prose(`**${rule.title}** (${facts.filter(Boolean).join('; ')})`),
    prose(rule.description),
    optionsOf(rule),
    exampleOf(rule),
  ];
}

function profileRule(choice: ScopedChoice): string {
  const options = choice.options ? ` \`${JSON.stringify(choice.options)}\`` : '';
  const scope = choice.scope ? `, ${describeScope(choice.scope)}` : '';
  return `${ruleLink(choice.rule)}${options}${scope}${asFix(choice).lossy ? ' (lossy)' : ''}`;
}

/** A source is an address, `owner/repo#12`, or `owner/repo:path`. */
function sourceLink(source: string): string {
  const onGitHub = `https://github.com/${source.replace('#', '/issues/').replace(':', '/blob/HEAD/')}`;
  return `[${source.replace('https://', '').replace(/:.*\//, ' ')}](${source.startsWith('https://') ? source : onGitHub})`;
}

function profileSection({ id, title, verified, lines }: Profile): string[] {
  return [
    `### Profile \`${id}\``,
    `${title}. It has ${verified ? '' : 'not '}been run against the server.`,
    table(
      ['Rule', 'Why', 'Source'],
      lines.map((line) => [profileRule(line), line.why, sourceLink(line.source)]),
    ),
  ];
}

export function rulesPage(): string {
  const groups = [...new Set(builtInRules.map(({ group }) => group))];
  return page([
    GENERATED,
    '# Rules and profiles',
    '[Rules and findings](rules.md) explains how they work. A safe rule loses no information; a lossy one does.',
    table(
      ['Rule', 'Does'],
      builtInRules.map(({ id, title }) => [ruleLink(id), title]),
    ),
    ...groups.flatMap((group) => [
      `## ${group}`,
      ...builtInRules.filter((rule) => rule.group === group).flatMap(ruleSection),
    ]),
    '## Profiles',
    "Each line has the source of its reason: the server's documentation or code, or a public report.",
    ...profiles.flatMap(profileSection),
  ]);
}

/** `fixesOf` gives the rules that a check's examples name. */
export function findingsPage(fixesOf: (check: Check) => string[]): string {
  const section = (check: Check): string[] => [
    `### ${check.id}`,
    prose(`**${check.title}** (${check.apis.join(', ')})`),
    prose(check.description),
    prose(
      `- Affects: ${check.affects}\n- Fix: ${fixesOf(check).map(ruleLink).join(', ') || 'none; this is a diagnosis only'}`,
    ),
  ];
  return page([
    GENERATED,
    '# Findings',
    '[Rules and findings](rules.md) explains severities and fixes.',
    ...checks.flatMap(section),
  ]);
}
