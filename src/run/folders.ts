import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../threads/processes';

/** Each run keeps its CA bundles in a folder named by its process, which also tells other runs that it is alive. */
export class RunFolder {
  readonly path: string;
  private readonly parent: string;

  constructor(dataDir: string) {
    this.parent = join(dataDir, 'runs');
    this.path = join(this.parent, String(process.pid));
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(this.parent))
      if (!isAlive(Number(name))) rmSync(join(this.parent, name), { recursive: true, force: true });
  }

  otherRuns(): number {
    return readdirSync(this.parent).filter((name) => Number(name) !== process.pid && isAlive(Number(name))).length;
  }

  remove(): void {
    rmSync(this.path, { recursive: true, force: true });
  }
}
