import { basename } from 'node:path';
import { app, type BrowserWindow, dialog } from 'electron';
import { openFile } from '../src/cli/app/launch';
import { messageOf } from '../src/model/errors';
import type { Service } from '../src/service/service';
import { tellPage } from './window';

const PROBLEMS_SHOWN = 8;

/** Imports recordings from the menu, the command line and the file manager. Those that come early wait for the page. */
export class FileOpener {
  private target: { window: BrowserWindow; service: Service } | undefined;
  private readonly waiting: string[] = [];

  constructor() {
    app.on('open-file', (event, path) => {
      event.preventDefault();
      this.open([path]);
    });
  }

  connect(window: BrowserWindow, service: Service): void {
    this.target = { window, service };
    this.open([]);
  }

  open(paths: string[]): void {
    this.waiting.push(...paths);
    const { target } = this;
    if (target) for (const path of this.waiting.splice(0)) void importInto(target.window, target.service, path);
  }

  async choose(window: BrowserWindow): Promise<void> {
    const { filePaths } = await dialog.showOpenDialog(window, {
      properties: ['openFile', 'multiSelections'],
      filters: [
        { name: 'Recordings', extensions: ['midstream', 'json', 'har', 'yaml', 'yml', 'jsonl', 'sse', 'txt'] },
        { name: 'All files', extensions: ['*'] },
      ],
    });
    this.open(filePaths);
  }
}

async function importInto(window: BrowserWindow, service: Service, path: string): Promise<void> {
  try {
    const { ids, problems } = await openFile(service, path);
    app.addRecentDocument(path);
    if (ids[0] !== undefined) tellPage(window, 'select', ids[0]);
    if (problems.length === 0) return;
    const detail = problems.slice(0, PROBLEMS_SHOWN).map(({ place, message }) => `${place}: ${message}`);
    await dialog.showMessageBox(window, {
      type: 'warning',
      message: `Part of ${basename(path)} could not be read`,
      detail: detail.join('\n'),
    });
  } catch (error) {
    await dialog.showMessageBox(window, {
      type: 'error',
      message: `${basename(path)} could not be opened`,
      detail: messageOf(error),
    });
  }
}
