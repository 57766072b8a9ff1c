import type { Command } from 'commander';
import { UserError } from '../../model/errors';
import { escapeControls } from '../../model/escape-controls';
import { lacksModels } from '../../model/server-fix';
import { describeLesson } from '../../model/server-words';
import type { Service } from '../../service/service';
import { type CommonOptions, exchangeId, subcommand, withEngine, withService } from '../command';
import { note, print, printJson } from '../output';
import { describeChoice, describeFix } from '../render';

type Options = CommonOptions & { lossy?: boolean; everywhere?: boolean; finding?: string; search?: boolean };

async function findRepair(service: Service, id: number, { lossy, json }: Options): Promise<void> {
  const found = await service.findRepair({ id, lossy });
  const steps = found.learned.flatMap(describeLesson);
  const see = `\`midstream show ${found.id}\` has every attempt.`;
  if (json) printJson(found);
  else for (const step of steps) print(`Learned: ${escapeControls(step)}`);
  if (!found.accepted)
    throw new UserError(`No repair was found${lossy ? '' : ' that loses nothing. Try --lossy'}. ${see}`);
  if (!json) note(`${steps.length ? 'Run the agent again.' : 'The server now takes the request as it is.'} ${see}`);
}

async function applyFix(service: Service, id: number, { lossy, everywhere, finding, json }: Options): Promise<void> {
  const { enabled, skipped } = await service.fix({ id, lossy, everywhere, finding });
  for (const rule of enabled) {
    if (json) printJson({ id: rule.rule, ...rule, enabled: true });
    else print(`On${rule.upstream ? ` for ${escapeControls(rule.upstream)}` : ''}: ${describeFix(rule)}`);
  }
  if (skipped.length)
    note(
      `Left off, since they lose information: ${skipped.map(describeChoice).join(', ')}. The fault may remain until you add --lossy.`,
    );
  else if (enabled.length === 0)
    note(
      `No finding of exchange ${id} names a rule. \`midstream show ${id}\` has the findings, and --search tries other repairs.`,
    );
  else if (!json) note('Run the agent again. `midstream server` shows what is on, and how to undo it.');
}

async function run(id: number, options: Options): Promise<void> {
  if (options.search) return withEngine(options, (service) => findRepair(service, id, options));
  const { findings } = await withService(options, (service) => service.getExchange({ id }));
  return (lacksModels(findings) ? withEngine : withService)(options, (service) => applyFix(service, id, options));
}

export function register(program: Command): void {
  subcommand(program, 'fix', "make the changes that an exchange's findings name", [
    'midstream fix 12',
    'midstream fix 12 --lossy',
    'midstream fix 12 --search',
  ])
    .argument('<id>', 'from `midstream list`', exchangeId)
    .option('--lossy', 'also those that lose information')
    .option('--everywhere', "for every server, not only this exchange's")
    .option('--finding <id>', 'only for this finding')
    .option('--search', 'send the request again in other forms until the server takes one, and remember it')
    .action(run);
}
