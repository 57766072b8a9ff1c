import { z } from 'zod';
import { PROBE_COST, probe } from '../probe';
import { markdownReport } from '../probe/markdown';
import type { ProbeService } from '../service/probe';
import type { ServiceContext } from './context';
import { serverNamed, wayOutNamed } from './settings/server-named';
import { StoppableWork } from './stoppable';
import { senderFor, TYPED_KEY } from './traffic/sender';
import { validate } from './validate';

const ORDER = z.object({ server: z.string(), model: z.string().optional(), key: TYPED_KEY });

export function createProbeService(context: ServiceContext): ProbeService {
  const onProgress = (done: number, total: number): void =>
    context.publish({ type: 'progress', task: 'probe', done, total });
  const probing = new StoppableWork<string>();
  return {
    probeCost: async () => PROBE_COST,

    async probe(order, signal) {
      const { server, model, key } = validate(ORDER, order, 'The probe');
      const base = serverNamed(server, context.settings());
      const way = { wayOut: wayOutNamed(server, context.settings()), credentialsOf: null };
      const work = (stopped: AbortSignal): ReturnType<typeof probe> =>
        probe(base.href, senderFor(context, way, stopped), { model, key, signal: stopped, onProgress });
      const { report, captures } = await probing.run(server, signal, work).finally(() => onProgress(1, 1));
      const session = captures.length > 0 ? context.createSession(`probe ${base.host}`, 'import').id : null;
      if (session) for (const capture of captures) context.ingest(capture, session);
      return { ...report, upstream: base.host, session, markdown: markdownReport(report) };
    },

    stopProbe: async (order) => probing.stop(validate(ORDER, order, 'The request').server),
  };
}
