import type { ReactNode } from 'react';
import type { EngineState } from '../../src/service/engine';
import { refresh, useEngine } from '../state/engine';
import { Loaded } from '../ui/states';

/** What `children` makes of the engine's state, once it is known. */
export function WithState({ children }: { children(state: EngineState): ReactNode }): ReactNode {
  const state = useEngine((engine) => engine.state);
  const error = useEngine(({ errors }) => errors.state);
  return (
    <Loaded query={{ data: state ?? undefined, error: state ? null : (error ?? null), reload: refresh.state }}>
      {children}
    </Loaded>
  );
}
