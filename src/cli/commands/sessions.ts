import type { Command } from 'commander';
import { type CommonOptions, subcommand, withService } from '../command';
import { note, oneLine, printJson, printTable } from '../output';

export function register(program: Command): void {
  subcommand(program, 'sessions', 'list sessions, oldest first').action((options: CommonOptions) =>
    withService(options, async (service) => {
      const sessions = await service.listSessions();
      const rows = sessions.map(({ id, name, kind, startedAt, exchanges, pinned }) => [
        String(id),
        new Date(startedAt).toLocaleString(),
        kind,
        String(exchanges),
        oneLine(name, 60) + (pinned ? ' (pinned)' : ''),
      ]);
      if (options.json) for (const session of sessions) printJson(session);
      else if (rows.length) printTable([['ID', 'STARTED', 'KIND', 'EXCHANGES', 'NAME'], ...rows]);
      else note('No sessions yet.');
    }),
  );
}
