import { type ComponentType, type ReactNode, useEffect } from 'react';
import { create } from 'zustand';
import { ErrorState, LoadingState } from './states';

const NOT_LOADED = 'This part of the window could not be fetched. Reload the page while Midstream runs.';

/**
 * A component whose code is fetched when it is first shown. `plain` stands in for it until then, and if that fails.
 * React's own `lazy` would keep a fallback up for 300 ms, which is longer than any of these takes.
 */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  plain?: (props: Props) => ReactNode,
): ComponentType<Props> & { fetchCode(): Promise<void> } {
  const useCode = create<{ Loaded?: ComponentType<Props>; failed?: boolean }>(() => ({}));
  const fetchCode = (): Promise<void> =>
    load().then(
      (Loaded) => useCode.setState({ Loaded }),
      () => useCode.setState({ failed: true }),
    );
  function OnDemand(props: Props): ReactNode {
    const { Loaded, failed } = useCode();
    useEffect(() => {
      if (!Loaded) void fetchCode();
    }, [Loaded]);
    if (Loaded) return <Loaded {...props} />;
    if (plain) return plain(props);
    return failed ? <ErrorState message={NOT_LOADED} /> : <LoadingState />;
  }
  return Object.assign(OnDemand, { fetchCode });
}
