import { join } from 'node:path';
import { wholeBody } from '../model/capture';
import { messageOf } from '../model/errors';
import type { ProxyControl, RecorderLink } from '../model/proxy-control';
import { recallForgotten } from '../recorder/stored-responses';
import { startPageServer } from '../server/server';
import type { Call } from '../service/service';
import { deleteEmptySessions } from '../store/sessions';
import { receiveCopies } from '../threads/copy-receiver';
import { connectRpc } from '../threads/rpc';
import { onStrayError } from '../user-rules/thread/module-thread';
import { Core } from './core';
import { catchUp } from './dispatch';
import { startHousekeeping } from './housekeeping';
import { createService } from './service';
import { configureProxy } from './settings/configure-proxy';
import { learn, review } from './settings/learn';
import type { RecorderBoot, RecorderOrder, Supervisor } from './worker-types';

export interface Recorder {
  uiPort: number;
  call: Call;
  stop(forGood: boolean): Promise<void>;
}

const RECOVERY_MS = 300;

function dropEmptySessions({ db, notices }: Core): void {
  try {
    deleteEmptySessions(db);
  } catch (error) {
    notices.storeFailed(error);
  }
}

/** Everything that the recorder thread does. */
export async function startRecorder(
  boot: RecorderBoot,
  order: RecorderOrder,
  supervisor: Supervisor,
): Promise<Recorder> {
  const { token, sessionName, memory, after } = order;
  const link: RecorderLink = {
    async recall(request, body) {
      await catchUp(core);
      // The turns that it continues were stored with their credentials masked.
      const masked = core.masker.body({ headers: [], body: wholeBody(body) }, 'http/1.1');
      return core.archive.threader.recall(request, masked.body.bytes);
    },
    async recallRecorded(key, size) {
      const request = core.intake.requestOf(key, size);
      if (!request) return null;
      await catchUp(core);
      return core.archive.threader.recall(request, request.body.bytes);
    },
    async recallForgotten(keys) {
      await catchUp(core);
      return recallForgotten(core, keys);
    },
    review: (key) => review(core, key),
    learn: (lesson, refusal) => learn(core, lesson, refusal),
    async holding(requests) {
      core.held = requests;
      core.feed.stale('state');
    },
  };
  const control = connectRpc<ProxyControl>(boot.control, link);
  const core: Core = new Core({
    dataDir: boot.dataDir,
    proxy: { control, url: order.proxy, ca: order.ca },
    sessionName,
    memory,
    storeHealth: after === 'damage' ? 'damaged' : 'unknown',
    onNotice: (notice) => void supervisor.noticed(notice),
    onMemory: (changed) => void supervisor.remember(changed),
    onDamage: () => void supervisor.damaged(),
  });
  const { archive, intake, feed } = core;
  for (const { id, severity, message } of order.notices) core.notices.raise(id, severity, message);
  if (typeof after === 'object') {
    const effect = 'Traffic went on. Exchanges that were open then are marked as interrupted.';
    core.notices.raise(
      'recorder-restarted',
      'warning',
      `The recorder stopped (${after.crash}) and was restarted. ${effect}`,
    );
  }
  onStrayError((message) => core.notices.raise('stray-error', 'warning', message));
  // A promise that is left behind must not cost the open exchanges.
  process.on('unhandledRejection', (error) => {
    core.notices.raise('stray-error', 'warning', `The recorder went on after an error: ${messageOf(error)}`);
  });
  archive.recover();
  archive.refresh(RECOVERY_MS);
  receiveCopies(boot.feed, intake, () => {
    intake.afterBatch();
    const isWatched = feed.isWatching();
    if (isWatched) feed.wake();
    return isWatched;
  });

  const call = createService(core);
  const pageDir = join(__dirname, '..', 'renderer');
  const server = await startPageServer({ port: order.uiPort, token, pageDir, call, feed });
  await control.protect(server.port);
  await configureProxy(core, control, after !== undefined);
  const stopHousekeeping = startHousekeeping(core);
  return {
    uiPort: server.port,
    call,
    async stop(forGood) {
      stopHousekeeping();
      await server.close();
      boot.feed.close();
      if (forGood) dropEmptySessions(core);
      core.close();
    },
  };
}
