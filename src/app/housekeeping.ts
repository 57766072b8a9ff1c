import { storeBytes } from '../store/open';
import { deleteExpired, isOverSize, releaseSpace } from '../store/retention';
import { SPARED_DAYS } from '../store/sessions';
import type { Core } from './core';

const IDLE_MS = 2000;
const REFRESH_SLICE_MS = 20;

/** Applies the limits of retention to one batch. Says whether more may be left to delete. */
export function applyRetention(core: Core): boolean {
  const { db, notices } = core;
  const { retention } = core.settings.current;
  if (deleteExpired(db, retention, Date.now())) {
    core.afterDeletion();
    releaseSpace(db);
    return true;
  }
  if (isOverSize(db, retention) && !core.intake.openCount) {
    const cause = `Sessions that are pinned, or were in the last ${SPARED_DAYS} days, are kept and do not count towards it.`;
    notices.raise('over-size', 'warning', `The store is over its limit of ${retention.maxMegabytes} MB. ${cause}`);
  } else if (!isOverSize(db, retention)) notices.dismiss('over-size');
  return false;
}

function refresh({ archive, feed, intake, lateMasking }: Core): boolean {
  // What waits to be derived is held as it was masked then, and would bring a key back.
  if (intake.isBehind) return false;
  if (!lateMasking.work(REFRESH_SLICE_MS) && !archive.refresh(REFRESH_SLICE_MS)) return false;
  feed.staleSoon('exchanges');
  return true;
}

/** Deletes and refreshes in small steps, between which traffic is recorded. Gives the way to stop. */
export function startHousekeeping(core: Core): () => void {
  let timer = setTimeout(step, IDLE_MS).unref();
  let diskBytes = 0;
  function step(): void {
    let busy = false;
    try {
      core.ensureStore();
      busy = applyRetention(core) || refresh(core);
      const before = diskBytes;
      diskBytes = storeBytes(core.options.dataDir);
      if (diskBytes !== before) core.feed.staleSoon('state');
    } catch (error) {
      core.notices.storeFailed(error);
    }
    timer = setTimeout(step, busy ? REFRESH_SLICE_MS : IDLE_MS).unref();
  }
  return () => clearTimeout(timer);
}
