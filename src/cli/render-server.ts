import { escapeControls } from '../model/escape-controls';
import { formatModelMapping } from '../model/model-map';
import { describeScope } from '../model/rule-scope';
import type { Learned, Why } from '../model/server';
import { correctPathFix, describeServerFix } from '../model/server-fix';
import { describeLesson, describeWhy } from '../model/server-words';
import type { ServerView } from '../service/servers';
import { oneLine, paint, plural, print, printTable } from './output';

function printLesson(lesson: Learned): void {
  const { id, model, askedIn, refusal } = lesson;
  const whom = `${model ? ` for ${model}` : ''}${askedIn ? ` in ${askedIn}` : ''}`;
  const from = [refusal.exchange && `#${refusal.exchange}`, refusal.status].filter(Boolean).join(', ');
  print(escapeControls(`  learned ${id}${whom}: ${describeLesson(lesson).join(', ')}`));
  print(paint('dim', `    from ${from || 'a refusal'}: ${oneLine(refusal.words, 120)}`));
}

export function printServer({ upstream, name, via, own, now, rules, learned, keyIsSet }: ServerView): void {
  const because = (why?: Why): string => (why ? describeWhy(why, upstream) : '');
  const heldBack = own.keyHost && `none, since $${own.keyVariable} is for ${own.keyHost}`;
  const key = now.keyVariable ? `$${now.keyVariable}${keyIsSet ? '' : ' (not set)'}` : heldBack;
  const rows = [
    ['API', now.lacking ? `${now.api}, in place of ${now.lacking.join(', ')}` : (now.api ?? ''), because(now.why.api)],
    ...(own.modelApis ?? []).map(({ model, api }) => [`API of ${model}`, api, 'yours']),
    ['models', now.models.map(formatModelMapping).join(', '), because(now.why.models)],
    ['auto', now.why.auto ? now.auto : '', because(now.why.auto)],
    ['key', key ?? '', because(now.why.keyVariable)],
    ['path', now.paths.map((path) => describeServerFix(correctPathFix(path))).join(', '), because(now.why.basePath)],
    ...rules.map(({ rule, on, options, scope, why, hits, problem }) => [
      rule,
      problem
        ? `skipped: ${problem}`
        : [on ? 'on' : 'off', Object.keys(options).length > 0 && JSON.stringify(options), scope && describeScope(scope)]
            .filter(Boolean)
            .join(' '),
      [...new Set(why.map(because)), ...(hits ? [plural(hits, 'hit')] : [])].join('; '),
    ]),
  ].filter(([, value]) => value);
  print(paint('bold', escapeControls(via ? `${name} → ${via}` : name)));
  if (rows.length + learned.length === 0) print('  Nothing is on.');
  else
    printTable([
      ['  WHAT', 'IS', 'WHY'],
      ...rows.map(([what, ...cells]) => [`  ${escapeControls(what ?? '')}`, ...cells.map((cell) => oneLine(cell, 70))]),
    ]);
  for (const lesson of learned) printLesson(lesson);
}
