import { type Call, type Service, serviceOver } from '../service/service';
import { createCaptureService } from './capture-service';
import { createConversationService } from './conversations/service';
import { Core } from './core';
import { dispatcher } from './dispatch';
import { createEngineService } from './engine-service';
import { createContext, runningProxy } from './service-context';
import { lookingUpModels } from './traffic/model-lists';

/** The whole service. Its parts load in this order, and only until one has the method that was called. */
export function createService(core: Core): Call {
  const captures = createCaptureService(core);
  const context = createContext(core, captures);
  const fixing = { ...context, captures: lookingUpModels(core, captures) };
  const traffic = { ca: () => runningProxy(core).ca, connections: (id: number) => core.intake.connections.list(id) };
  return dispatcher(core, [
    async () => captures,
    async () => createEngineService(core),
    async () => createConversationService(context, core.archive.threader),
    async () => (await import('./rules/service')).createRuleService(fixing, core.archive.threader.recall),
    async () => (await import('./servers/service')).createServerService(context),
    async () => (await import('./traffic/service')).createTrafficService(context, traffic),
    async () => (await import('./demo/service')).createDemoService(context),
    async () => (await import('./fixtures/service')).createFixtureService(context, core.db, openScratch),
    async () => (await import('./probe')).createProbeService(context),
    async () => (await import('./rendering')).createRenderingService(context),
  ]);
}

function openScratch(dataDir: string): { service: Service; core: Core } {
  const core = new Core({ dataDir });
  return { service: serviceOver(createService(core)), core };
}
