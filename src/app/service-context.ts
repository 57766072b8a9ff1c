import { UserError } from '../model/errors';
import type { CaptureService } from '../service/captures';
import { countHits, listLabels } from '../store/labels';
import { createSession, findSession } from '../store/sessions';
import type { ServiceContext } from './context';
import type { Core, RunningProxy } from './core';

export function runningProxy({ options }: Core): RunningProxy {
  if (options.proxy) return options.proxy;
  throw new UserError('This needs a running Midstream. Start one with `midstream` or `midstream serve`.');
}

export function createContext(core: Core, captures: CaptureService): ServiceContext {
  const { db, archive, intake, feed } = core;
  return {
    captures,
    load: (id) => archive.load(id),
    inspect: (id) => archive.inspect(id),
    createSession(name, kind) {
      feed.stale('sessions');
      return createSession(db, name, kind);
    },
    kindOfSession: (id) => findSession(db, id)?.kind,
    ingest(capture, session, resendOf) {
      const summary = archive.ingest(core.masker.capture(capture), session, resendOf ?? null);
      feed.publish({ type: 'exchange', summary });
      feed.stale('sessions');
      return summary.id;
    },
    keyOf: (id) => intake.keyOf(id),
    idOf(key) {
      // The caller has just sent it, and may go on to read its findings.
      intake.describe();
      return intake.idOf(key);
    },
    ruleHits: (upstream = null) => countHits(db, upstream),
    modelHosts: () => listLabels(db, 'server').map(({ value }) => value),
    runs: new Map(),
    ruleFailures: () => intake.ruleFailures,
    settings: () => core.settings.current,
    changeSettings: (patchOf, named) => core.settings.change(patchOf, named),
    undoSettings: (ticket) => core.settings.undo(ticket),
    redaction: () => core.settings.redaction(),
    credentials: core.masker.known,
    proxy: () => runningProxy(core).control,
    publish: (patch) => feed.publish(patch),
  };
}
