import { create } from 'zustand';
import { messageOf } from '../../src/model/errors';
import type { Session } from '../../src/service/captures';
import type { EngineState } from '../../src/service/engine';
import type { RuleCatalogue } from '../../src/service/rules';
import { coalesce } from './coalesce';
import { service } from './service';

interface Resources {
  state: EngineState | null;
  sessions: Session[] | null;
  rules: RuleCatalogue | null;
}

interface EngineStore extends Resources {
  /** Why a resource could not be fetched. */
  errors: Partial<Record<keyof Resources, string>>;
  connection: 'connecting' | 'live' | 'lost';
  /** Long work under way in the engine, by task. */
  progress: Record<string, { done: number; total: number }>;
}

/** What the engine last said of itself. Live patches keep it fresh. */
export const useEngine = create<EngineStore>(() => ({
  state: null,
  sessions: null,
  rules: null,
  errors: {},
  connection: 'connecting',
  progress: {},
}));

/** Whether a breakpoint holds the request of this exchange. */
export const useIsHeld = (id: number): boolean =>
  useEngine(({ state }) => state?.held.some(({ exchange }) => exchange === id) ?? false);

function refresher<Name extends keyof Resources>(
  name: Name,
  load: () => Promise<Resources[Name]>,
): () => Promise<void> {
  return coalesce(async () => {
    try {
      const value = await load();
      useEngine.setState(({ errors }) => ({ [name]: value, errors: { ...errors, [name]: undefined } }));
    } catch (error) {
      useEngine.setState(({ errors }) => ({ errors: { ...errors, [name]: messageOf(error) } }));
    }
  }, 100);
}

export const refresh = {
  state: refresher('state', () => service.getState()),
  sessions: refresher('sessions', () => service.listSessions()),
  rules: refresher('rules', () => service.listRules()),
};
