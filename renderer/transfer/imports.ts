import { create } from 'zustand';
import { messageOf } from '../../src/model/errors';
import type { ImportResult } from '../../src/service/fixtures';
import { setFilter } from '../state/list';
import { selectExchange } from '../state/selection';
import { service } from '../state/service';
import { isDialogOpen } from '../ui/dialog';
import { formatBytes, plural } from '../ui/format';
import { toast } from '../ui/toast';

/** A file travels as base64 in one string, and V8's longest is 512 MiB. */
const LARGEST_FILE = 350e6;

export type ImportJob = { key: number; name: string } & (
  | { state: 'waiting' | 'running' }
  | { state: 'done'; result: ImportResult }
  | { state: 'failed'; error: string }
);

/** Newest first. They go on when the dialog is closed. */
export const useImports = create<ImportJob[]>(() => []);

let nextKey = 0;
let queue = Promise.resolve();

export const pastedFile = (text: string): File => new File([text], 'Pasted text');

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^data:[^,]*,?/, ''));
    reader.onerror = () => reject(new Error('It could not be read. If it is a folder, drop the files in it.'));
    reader.readAsDataURL(file);
  });
}

function update(job: ImportJob): void {
  useImports.setState((jobs) => jobs.map((each) => (each.key === job.key ? job : each)), true);
}

function warnIfUnseen(message: string): void {
  if (!isDialogOpen()) toast(`${message} Import has the details.`, 'warning');
}

async function run(key: number, file: File): Promise<void> {
  const { name, size } = file;
  update({ key, name, state: 'running' });
  try {
    if (size > LARGEST_FILE)
      throw new Error(`The window takes files of up to ${formatBytes(LARGEST_FILE)}. Use \`midstream import\`.`);
    const result = await service.importFile({ name, base64: await base64Of(file) });
    update({ key, name, state: 'done', result });
    if (result.problems.length > 0) warnIfUnseen(`${name} has ${plural(result.problems.length, 'problem')}.`);
    setFilter({});
    selectExchange(result.ids[0] ?? null, { tab: 'blocks' });
  } catch (error) {
    update({ key, name, state: 'failed', error: messageOf(error) });
    warnIfUnseen(`${name} was not imported.`);
  }
}

/** One at a time, since the engine reports the progress of one. */
export function importFiles(files: File[]): void {
  for (const file of files) {
    const key = nextKey++;
    useImports.setState((jobs) => [{ key, name: file.name, state: 'waiting' }, ...jobs], true);
    queue = queue.then(() => run(key, file));
  }
}

export function forgetFinished(): void {
  useImports.setState((jobs) => jobs.filter(({ state }) => state === 'waiting' || state === 'running'), true);
}
