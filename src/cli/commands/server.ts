import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { readUserText } from '../../fixtures/reading/user-file';
import { UsageError } from '../../model/errors';
import { escapeControls } from '../../model/escape-controls';
import { AUTO_MODES, type ChoicesPatch, SERVER_APIS } from '../../model/server';
import { parsePathCorrection } from '../../model/server-words';
import type { ChangeMade } from '../../service/servers';
import type { Service } from '../../service/service';
import { writeUserFile } from '../../store/user-file';
import { type CommonOptions, repeated, subcommand, withCommonOptions, withService } from '../command';
import { modelMapping } from '../engine-options';
import { note, print, printJson } from '../output';
import { printServer } from '../render-server';

type SetOptions = CommonOptions &
  Pick<ChoicesPatch, 'api' | 'auto' | 'keyVariable' | 'basePath'> & {
    model?: ChoicesPatch['models'];
    clear?: string[];
  };

const SERVER = 'a host:port, a URL, @route, or "everywhere"';
const FIELDS = {
  api: { api: null, modelApis: null },
  model: { models: null },
  auto: { auto: null },
  'key-variable': { keyVariable: null },
  'base-path': { basePath: null },
} satisfies Record<string, ChoicesPatch>;

function field(name: string): string {
  if (Object.hasOwn(FIELDS, name)) return name;
  throw new InvalidArgumentError(`It must be one of ${Object.keys(FIELDS).join(', ')}.`);
}

const change = (options: CommonOptions, make: (service: Service) => Promise<ChangeMade>): Promise<void> =>
  withService(options, async (service) => {
    const { said, undo } = await make(service);
    if (options.json) printJson({ said, changed: undo !== null });
    else print(escapeControls(`${said}.`));
  });

function registerSet(server: Command): void {
  subcommand(server, 'set', "change a server's settings, and remember them")
    .argument('<server>', SERVER)
    .addOption(
      new Option('--api <api>', 'the API that it speaks; "client" never translates').choices([
        ...SERVER_APIS,
        'client',
      ]),
    )
    .option('--model <name>', 'send every request to this model; FROM=TO maps names, with *', repeated(modelMapping))
    .addOption(new Option('--auto <mode>', 'which repairs to make when it refuses a request').choices(AUTO_MODES))
    .option('--key-variable <name>', 'the environment variable that holds its key')
    .option('--base-path <path>', 'put this before each path; FROM=TO replaces a prefix', parsePathCorrection)
    .option('--clear <setting>', `unset one of ${Object.keys(FIELDS).join(', ')}`, repeated(field))
    .action((typed: string, { api, model, auto, keyVariable, basePath, clear = [], ...common }: SetOptions) => {
      const given = Object.entries({ api, models: model, auto, keyVariable, basePath }).filter(([, value]) => value);
      const cleared = Object.entries(FIELDS).filter(([name]) => clear.includes(name));
      if (given.length + cleared.length === 0)
        throw new UsageError('Name a setting to change. `midstream server set --help` lists them.');
      const choices = Object.assign({}, ...cleared.map(([, patch]) => patch), Object.fromEntries(given));
      return change(common, (service) => service.changeServer({ upstream: typed, choices }));
    });
}

function registerFiles(server: Command): void {
  subcommand(server, 'export', "save a server's settings, and what was learned, as a server file")
    .argument('<server>', 'a host:port, a URL or @route')
    .argument('<file>')
    .action((upstream: string, file: string, common: CommonOptions) =>
      withService(common, async (service) => {
        await writeUserFile(file, (await service.exportServer({ upstream })).text);
        if (common.json) printJson({ path: resolve(file) });
        else print(`Saved. Load it with \`midstream server import ${file}\`.`);
      }),
    );
  subcommand(server, 'import', "add a server file's settings")
    .argument('<file>')
    .argument('[server]', 'the server to give them to (default: the one that the file names)')
    .action(async (file: string, upstream: string | undefined, common: CommonOptions) => {
      const text = await readUserText(file);
      await change(common, (service) => service.importServer({ text, upstream }));
    });
}

export function register(program: Command): void {
  const server = subcommand(program, 'server', 'show or change what Midstream does for each server', [
    'midstream server',
    'midstream server set localhost:8080 --api chat --model qwen3 --auto lossless',
    'midstream server export localhost:8080 llama.json',
  ]);
  const show = server.command('show', { isDefault: true }).description('print what is on, and why (the default)');
  withCommonOptions(show)
    .argument('[server]', `${SERVER} (default: each)`)
    .option('--model <name>', 'for requests that ask for this model')
    .action((typed: string | undefined, { model, ...own }: CommonOptions & { model?: string }) => {
      const options: CommonOptions = { ...program.opts(), ...server.opts(), ...own };
      return withService(options, async (service) => {
        const all = async (): Promise<(string | null)[]> => [
          null,
          ...(await service.listServers()).map(({ upstream }) => upstream),
        ];
        for (const upstream of typed ? [typed] : await all()) {
          const view = await service.getServer({ upstream, model });
          if (options.json) printJson(view);
          else printServer(view);
        }
        if (!options.json)
          note(
            'To change these: `midstream server set`, `midstream server forget`, `midstream rules disable RULE --upstream SERVER`.',
          );
      });
    });
  registerSet(server);
  subcommand(server, 'forget', 'undo what was learned from a refusal')
    .argument('<what>', "a lesson's id, or a server for all of its lessons")
    .action((what: string, common: CommonOptions) =>
      change(common, (service) => service.forgetLearned(/^[\da-f]{8}$/.test(what) ? { id: what } : { upstream: what })),
    );
  registerFiles(server);
}
