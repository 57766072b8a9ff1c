import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { completeUrl } from '../model/base-url';
import { UsageError, UserError } from '../model/errors';
import { isObject, type JsonObject, parseJson } from '../model/json';
import { unknownName } from '../model/suggest';
import type { Service } from '../service/service';

export interface CommonOptions {
  dataDir?: string;
  json?: boolean;
}

/** An empty one is a variable that was not set, and would mean the current folder. */
export function filePath(text: string): string {
  if (text) return text;
  throw new InvalidArgumentError('It must be a path.');
}

export function withCommonOptions(command: Command): Command {
  return command
    .option('--data-dir <dir>', 'the folder that holds captures and settings', filePath)
    .option('--json', 'print one JSON object a line');
}

/** A subcommand with the options that all have. An option typed before its name counts as its own. */
export function subcommand(parent: Command, usage: string, description: string, examples: string[] = []): Command {
  const command = withCommonOptions(parent.command(usage).description(description));
  if (examples.length) command.addHelpText('after', `\nExamples:\n${examples.map((line) => `  ${line}`).join('\n')}`);
  return command.hook('preAction', (_, action) => {
    for (const [key, value] of Object.entries(parent.opts())) {
      const own = action.options.find((option) => option.attributeName() === key);
      if (!own || action.getOptionValue(key) !== undefined) continue;
      if (Array.isArray(value) && !own.parseArg && !own.variadic)
        throw new UsageError(`Put ${own.long} after \`${action.name()}\`. Before it, that is another option.`);
      action.setOptionValue(key, value);
    }
  });
}

export async function dataDirOf(options: CommonOptions): Promise<string> {
  const { defaultDataDir } = await import('../connect');
  return resolve(options.dataDir ?? defaultDataDir());
}

/** Runs `work` against the running engine, or against the data folder when none runs. */
export async function withService<T>(
  options: CommonOptions,
  work: (service: Service, running: boolean) => Promise<T>,
): Promise<T> {
  const { openService } = await import('../connect');
  const { service, running, close } = await openService(await dataDirOf(options));
  try {
    return await work(service, running);
  } finally {
    await close();
  }
}

/** The same for work that sends requests. They go out through the proxy, so one is started for the while if none runs. */
export async function withEngine<T>(options: CommonOptions, work: (service: Service) => Promise<T>): Promise<T> {
  const dataDir = await dataDirOf(options);
  const [{ findEngine }, { startEngine }] = await Promise.all([import('../connect'), import('../engine')]);
  if (await findEngine(dataDir)) return withService(options, work);
  const engine = await startEngine({ dataDir, port: 0, uiPort: 0 });
  return work(engine.service).finally(() => engine.stop());
}

export const wholeNumber =
  (least = 0, most = Number.MAX_SAFE_INTEGER) =>
  (text: string): number => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`It must be a whole number ${range}.`);
  };

export const portNumber = wholeNumber(0, 65535);

/** For an option or argument that may be given several times. */
export const repeated =
  <T = string>(parse: (text: string) => T = (text) => text as T) =>
  (text: string, earlier: T[] = []): T[] => {
    earlier.push(parse(text));
    return earlier;
  };

export const exchangeId = (text: string): number => wholeNumber(1)(text.replace(/^#/, ''));

export function jsonObject(text: string): JsonObject {
  const value = parseJson(text);
  if (isObject(value)) return value;
  throw new InvalidArgumentError(`It must be a JSON object, such as '{"to":"reasoning"}'.`);
}

export function httpUrl(text: string): string {
  const url = completeUrl(text);
  if (url) return url;
  throw new InvalidArgumentError('It must be an http:// or https:// URL, or an address such as localhost:8080.');
}

/** The id of the session with that id, or of the latest with that name. */
export async function sessionId(service: Service, idOrName: string): Promise<number> {
  const sessions = (await service.listSessions()).sort((a, b) => b.id - a.id);
  const found = sessions.find(({ id }) => String(id) === idOrName) ?? sessions.find(({ name }) => name === idOrName);
  if (found) return found.id;
  const names = sessions.map(({ name }) => name);
  throw new UserError(unknownName('session', idOrName, names, '`midstream sessions` lists them.'));
}
