import { type Block, wordsOf } from '../model/block';
import { escapeControls } from '../model/escape-controls';
import type { Finding, Fix, Place } from '../model/finding';
import { formatPath } from '../model/json';
import { describeScope, type ScopedChoice } from '../model/rule-scope';
import { describeServerFix, isServerFix } from '../model/server-fix';
import { paint, print } from './output';

const SEVERITY_STYLE = { error: 'red', warning: 'yellow', info: 'cyan' } as const;

const indented = (text: string): string => escapeControls(text).replace(/^/gm, '    ');

export function describeChoice({ rule, options = {}, scope }: ScopedChoice): string {
  const named = Object.keys(options).length ? `${rule} ${JSON.stringify(options)}` : rule;
  return escapeControls(scope ? `${named}, ${describeScope(scope)}` : named);
}

export const describeFix = (fix: Fix): string =>
  isServerFix(fix) ? escapeControls(describeServerFix(fix)) : describeChoice(fix) + (fix.lossy ? ' (lossy)' : '');

/** The command that switches an exchange's fixes on. */
export const fixCommand = (id: number, fixes: Fix[]): string =>
  `midstream fix ${id}${fixes.some(({ lossy }) => lossy) ? ' --lossy' : ''}`;

function describePlace(place: Place): string {
  if (place.leg === 'request') return `request, ${formatPath(place.path)}`;
  return `reply, event ${place.frame + 1}${place.path?.length ? `, ${formatPath(place.path)}` : ''}`;
}

export function printFindings(findings: Finding[]): void {
  for (const { id, severity, message, affects, place, fix } of findings) {
    print(`${paint(SEVERITY_STYLE[severity], severity)} ${paint('bold', id)}`);
    print(indented(message));
    if (place) print(paint('dim', indented(`where: ${describePlace(place)}`)));
    if (affects) print(paint('dim', indented(`affects: ${affects}`)));
    if (fix) print(`    fix: ${fix.map(describeFix).join(', ')}`);
  }
}

export function printBlocks(blocks: Block[]): void {
  for (const block of blocks) {
    const type = 'type' in block ? block.type : '';
    const label = block.kind === 'tool_call' ? block.name : type;
    const title = escapeControls(`[${block.index}] ${block.kind} ${label}`).trim();
    print(`${paint('bold', title)} ${paint('dim', escapeControls(block.sources.join(', ')))}`);
    const text = wordsOf(block);
    if (text) print(indented(text.replace(/^\n+|\n+$/g, '')));
  }
}
